"""The interface through which the pipeline and the downloader ask whoever runs the crawl."""

from __future__ import annotations

from typing import Any

from scrapy.http import Response

from rrspider.extraction import Extracted
from rrspider.parsing.redaction import Redactor
from rrspider.state.site_stats import SiteRecord

Item = dict[str, Any]


class CrawlOwner:
    """Decides what a crawl may request and emit. It is one of our spiders, or the add-on in another project."""

    shares = False  # whether it is one worker of a shared crawl, which may lose its hosts at any moment
    redactor = Redactor(())  # takes the keys in its seeds out of the items

    def outgoing(self, extracted: Extracted, page: int, items: list[Item]) -> list[Item]:
        """Return what a page's items become on their way out. A refresh turns them into changes."""
        return items

    def fetched_nothing(self, records: list[SiteRecord]) -> bool:
        """Return whether the run, whose sites have these records, has reached no page."""
        return not any(record.pages for record in records)

    def has_kept(self, response: Response) -> bool:
        """Return whether this very page is stored and kept, so that nothing will be made of the response."""
        return False

    def may_request(self) -> bool:
        return True

    def may_emit(self, page: int) -> bool:
        return True
