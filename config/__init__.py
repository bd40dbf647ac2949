"""Typed settings, and the TOML files and presets that they are read from."""
