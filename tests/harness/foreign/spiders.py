from dataclasses import dataclass
from itertools import count

import attrs
import pydantic
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule, SitemapSpider

from rrspider import Page
from tests.harness.pages import product


class ScrapyItem(scrapy.Item):
    url, html, template, data, note = (scrapy.Field() for _ in range(5))


@dataclass
class DataItem:
    url: str
    html: str
    note: str
    template: str | None = None
    data: dict | None = None


@attrs.frozen
class FrozenItem:
    url: str
    html: str
    note: str
    template: str = ""
    data: dict = attrs.Factory(dict)


class ModelItem(pydantic.BaseModel, validate_assignment=True):
    url: str
    html: str
    note: str
    template: str | None = None
    data: dict | None = None


@dataclass
class Cramped:
    url: str
    html: str
    note: str


CLASSES = [dict, ScrapyItem, DataItem, FrozenItem, ModelItem]


class Plain(scrapy.Spider):
    """Follows every link, and yields dicts."""

    name = "plain"

    async def start(self):
        yield scrapy.Request(self.url)

    def parse(self, response):
        yield from self.items(response)
        yield from response.follow_all(css="main a")

    def items(self, response):
        yield {"url": response.url, "html": response.text, "note": "mine"}


class Pages(Plain):
    name = "pages"

    def items(self, response):
        yield Page.from_response(response, note="mine")


class Classes(Plain):
    name = "classes"

    def items(self, response):
        for kind in CLASSES:
            yield kind(url=response.url, html=response.text, note=kind.__name__)


class Odd(Plain):
    name = "odd"

    def parse(self, response):
        url, html = response.url, response.text
        yield {"note": "no page", "url": url}
        yield {"note": "own data", "url": url, "html": html, "data": "mine"}
        yield {"note": "own template", "url": url, "html": html, "template": "mine"}
        yield {"note": "empty", "url": url, "html": ""}
        yield {"note": "bytes", "url": url, "html": response.body}
        yield {"note": "loader", "url": [url], "html": [html]}
        yield {"note": "file", "url": "file:///saved/7.html", "html": product(7)}
        yield {"note": "same url", "url": url, "html": product(8)}
        yield Cramped(url, html, "cramped")
        yield Cramped(url, html, "cramped again")


class Renamed(Plain):
    name = "renamed"

    def items(self, response):
        yield {"link": response.url, "source": response.text, "data": "mine"}


class Unusual(scrapy.Spider):
    """Pages that pass no callback: from start(), and from the errback of a download that failed."""

    name = "unusual"

    async def start(self):
        for number in range(1, 4):
            yield Page(url=f"{self.url}p/{number}", html=product(number), note="start")
        yield scrapy.Request(f"{self.url}forbidden", errback=self.failed)

    def failed(self, failure):
        yield Page(url=self.url, html=self.html, note="errback")
        yield scrapy.Request(f"{self.url}p/4")

    def parse(self, response):
        yield {"note": "went on"}


class Endless(scrapy.Spider):
    name = "endless"

    async def start(self):
        for number in count(1) if self.settings["ADDONS"] else range(1, 26):
            yield {"url": f"{self.url}p/{number}", "html": product(number)}


class Ruled(CrawlSpider):
    name = "ruled"
    rules = [Rule(LinkExtractor("/p/"), callback="page")]

    async def start(self):
        yield scrapy.Request(self.url)

    def page(self, response):
        return Page.from_response(response)


class Mapped(SitemapSpider):
    name = "mapped"

    def __init__(self, url):
        super().__init__(sitemap_urls=[f"{url}sitemap.xml"])

    def parse(self, response):
        yield Page.from_response(response)
