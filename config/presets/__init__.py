"""Commented settings files that `--config` accepts by name."""
