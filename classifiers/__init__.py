"""Features, relevance models and the steering built on them."""
