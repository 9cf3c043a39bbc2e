"""Reads what a page offers to do: its links that act, its login and consent gates, its forms and its pagers."""
