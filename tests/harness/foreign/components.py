import copy
import json
import sqlite3
from pathlib import Path

from itemadapter import ItemAdapter
from scrapy import signals
from scrapy.exceptions import DropItem
from scrapy.pipelines import ItemPipelineManager


class Probe:
    """Writes down the item signals and the stats."""

    @classmethod
    def from_crawler(cls, crawler):
        probe = cls()
        probe.crawler, probe.seen = crawler, {"scraped": [], "dropped": []}
        crawler.signals.connect(probe.scraped, signals.item_scraped)
        crawler.signals.connect(probe.dropped, signals.item_dropped)
        crawler.signals.connect(probe.closed, signals.spider_closed)
        return probe

    def scraped(self, item, response):
        self.seen["scraped"].append([type(item).__name__, ItemAdapter(item).get("url"), getattr(response, "url", None)])

    def dropped(self, item, response):
        self.seen["dropped"].append([item["url"], response.url])

    def closed(self, spider, reason):
        facts = {**self.seen, "reason": reason, "stats": self.crawler.stats.get_stats()}
        Path(f"{spider.name}.probe").write_text(json.dumps(facts, default=str))


class Counting:
    def __init__(self, crawler):
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def open_spider(self):
        self.open = True

    def close_spider(self):
        self.open = False

    def process_item(self, item):
        assert self.open
        self.crawler.stats.inc_value(type(self).__name__)
        return self.changed(item)

    def changed(self, item):
        return item


class Earlier(Counting):
    def changed(self, item):
        assert "data" not in item
        if item["url"].endswith("/p/1"):
            raise DropItem("not this one")
        if item["url"].endswith("/p/2"):
            item["html"] = item["html"].replace("£", "$")
        return {"3": dict, "4": copy.deepcopy}.get(item["url"][-1], copy.copy)(item)


class Later(Counting):
    def changed(self, item):
        assert "html" not in item
        if item["url"].endswith("/p/5"):
            raise DropItem("nor this one")
        item["data"]["added"] = "later"
        return item


class Pictures(Counting):
    def changed(self, item):
        return item | {"image_urls": [f"{item['url']}?picture"]}


class FullDisk(Counting):
    """The state folder can take two pages."""

    def changed(self, item):
        def put(*args, **kwargs):
            raise sqlite3.OperationalError("database or disk is full")

        if self.crawler.stats.get_value("FullDisk") == 3:
            self.crawler._rrspider_context.state.pages.put = put
        return item


class OwnProcessor(ItemPipelineManager):
    pass
