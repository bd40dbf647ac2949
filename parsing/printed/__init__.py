"""Documents that come as lines, without a tree: PDF and plain text."""
