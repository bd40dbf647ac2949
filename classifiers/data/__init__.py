"""The word lists and the built-in word vectors. NOTICE.txt gives their sources."""
