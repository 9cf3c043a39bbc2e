"""Reaches the rest of a list whose pages have no URLs of their own."""
