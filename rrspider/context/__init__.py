"""What the Scrapy components of one crawler share."""

from rrspider.context.crawl_context import Context

__all__ = ["Context"]
