"""One crawl on many machines. Redis holds the frontier, budgets and wrappers; docs/reference.md has the keys."""
