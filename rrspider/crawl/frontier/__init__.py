"""What to fetch next, and what not to fetch at all."""
