"""Which blocks of a page are its main text: what the network sees, and what it makes of it."""
