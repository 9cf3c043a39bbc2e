from urllib.parse import urlsplit

from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

import rrspider


class Products(CrawlSpider):
    """The spider says which pages matter. rrspider finds their fields."""

    name = "products"
    rules = [Rule(LinkExtractor(allow="/product/"), callback="product"), Rule(LinkExtractor())]

    def __init__(self, url, **arguments):
        super().__init__(start_urls=[url], allowed_domains=[urlsplit(url).hostname], **arguments)

    def product(self, response):
        yield rrspider.Page.from_response(response, found_on=response.request.headers.get("Referer", b"").decode())
