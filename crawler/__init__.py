"""The crawl: frontier, politeness, scope, fetcher and the engine that drives them."""
