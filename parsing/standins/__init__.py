"""Pages that only stand in for one."""
