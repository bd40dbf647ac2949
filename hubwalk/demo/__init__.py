"""The built-in web, and the whole job run on it."""
