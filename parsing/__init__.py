"""Bytes in; title, main text and links out. No I/O."""
