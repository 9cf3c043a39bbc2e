"""The extensions of our own crawl: its feeds, its progress display and its summary."""
