"""`rrspider review`: a local web page on which a crawl's tables are checked, and fixed with a click."""
