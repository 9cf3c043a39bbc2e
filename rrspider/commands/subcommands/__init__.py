"""The commands of `rrspider`. Scrapy imports every module here at start-up, so each imports its work inside `act`."""
