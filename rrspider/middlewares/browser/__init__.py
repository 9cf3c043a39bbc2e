"""Pages that JavaScript draws. Chromium runs their scripts, and has no network: Scrapy makes every request."""
