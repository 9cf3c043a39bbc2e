"""`rrspider extract`: items from saved files or from the stored pages, on all cores and without the network."""
