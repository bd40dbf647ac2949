"""Several machines, on Ray. Only this package imports it."""
