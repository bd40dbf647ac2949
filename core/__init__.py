"""What every package shares: URLs and sites, words, records, errors and the Graph type."""

VERSION = "0.1.0"
