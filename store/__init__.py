"""Files: the catalogue, WARC, lists that users bring, and exports."""
