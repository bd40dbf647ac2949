"""A focused web crawler with a link-analysis backend."""
