"""Feed components as a user may have them, and as a changed Scrapy may behave."""

import io
from pathlib import Path

from scrapy.exporters import JsonItemExporter
from scrapy.extensions.feedexport import FeedExporter, ItemFilter


class DeafFeeds(FeedExporter):
    def item_scraped(self, item, spider):
        pass


class PickyExporter(JsonItemExporter):
    def export_item(self, item):
        if item["url"].endswith("/p/2"):
            raise TypeError("not this one")
        super().export_item(item)


class Products(ItemFilter):
    def accepts(self, item):
        return "/p/" in item["url"]


class Shelf:
    """A remote storage, which uploads to the working directory."""

    supported_modes = frozenset({"overwrite"})

    def __init__(self, uri, *, feed_options=None):
        self._path = Path(uri.partition("://")[2])

    def open(self, spider):
        return io.BytesIO()

    def store(self, file):
        self._path.write_bytes(file.getvalue())
