"""One crawl on many machines. Redis holds the frontier, the budgets and the wrappers; docs/cluster.md has the keys."""
