"""Parses what a site sends: documents, URLs, embedded data, values and words."""
