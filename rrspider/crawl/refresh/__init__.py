"""How fast pages go stale, which to revisit first, and what has changed in them."""
