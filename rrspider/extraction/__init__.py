"""From parsed pages to items: grouping, holding, learning and remembering, without Scrapy."""

from rrspider.extraction.extractor import Extractor
from rrspider.extraction.items import Extracted, Options, items_of
from rrspider.extraction.stored import StoredCrawl
from rrspider.extraction.template import Template

__all__ = ["Extracted", "Extractor", "Options", "StoredCrawl", "Template", "items_of"]
