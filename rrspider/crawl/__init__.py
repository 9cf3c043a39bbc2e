"""The logic of our own crawl, without Scrapy: options, seeds, what to fetch next, what to follow, the summary."""
