"""Reads many stored pages with the latest wrappers and fixes: from the cache where it can, and on all cores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from rrspider.extraction.offline.pool import PageTask, Pool
from rrspider.extraction.options import Options
from rrspider.extraction.postprocessing import Fixed
from rrspider.extraction.stored import StoredCrawl
from rrspider.extraction.stored_page import StoredPage
from rrspider.parsing.documents import Limits, Reader, Unreadable
from rrspider.state import PageRow, State
from rrspider.state.cache import PageCache, code_stamp, stamp_of
from rrspider.state.compression import pack_json, unpack_json
from rrspider.wrapper import Field, Reading

SOLO_SECONDS = 2.0  # of reading in this process, before it is worth starting others


class _Lookup(NamedTuple):
    row: PageRow
    stamp: bytes = b""
    cached: bytes | None = None


class Rereader:
    """Reads a page again only if it, its template, that template's fixes, the limits or rrspider have changed."""

    def __init__(self, state: State, options: Options, limits: Limits, workers: int = 1) -> None:
        self.stored_crawl = StoredCrawl(state, options, Reader(limits))
        self._state = state
        self._options = options
        self._limits = limits
        self._workers = workers
        self._templates = {template.name: template for template in self.stored_crawl.templates()}
        self._template_stamps: dict[str, bytes] = {}

    def read(self, rows: Iterable[PageRow]) -> Iterator[tuple[PageRow, Fixed | Unreadable | None]]:
        """Yield each row, in order, with what its page gives. That is None for a page that has no template yet."""
        with (
            closing(PageCache(self._state.folder)) as page_cache,
            closing(Pool(self._state, self._options, self._limits, self._workers, SOLO_SECONDS)) as pool,
        ):
            for (row, stamp, cached), report in pool.reports(self._task(row, page_cache) for row in rows):
                if isinstance(report, Fixed):
                    page_cache.put(row.id, stamp, _packed(report))
                yield row, _unpacked(cached) if cached else report

    def _task(self, row: PageRow, page_cache: PageCache) -> tuple[_Lookup, PageTask | None]:
        if row.template is None or row.template not in self._templates:
            return _Lookup(row), None
        page = (row.digest, row.url, row.headers.get("content-type"), row.layout)
        stamp = stamp_of(self._template_stamp(row.template), page)
        if cached := page_cache.get(row.id, stamp):
            return _Lookup(row, stamp, cached), None
        site = self._templates[row.template].site
        return _Lookup(row, stamp), PageTask(StoredPage.of(row, self._state), site, row.template, row.layout)

    def _template_stamp(self, name: str) -> bytes:
        if name not in self._template_stamps:
            template = self._templates[name]
            wrappers = [layout.model.to_json() for layout in template.layouts]
            rules = list(self.stored_crawl.postprocessor.fixes.rules(name).items())
            fields = [one.to_json() for one in template.fields]
            self._template_stamps[name] = stamp_of(code_stamp(), self._limits, name, wrappers, fields, rules)
        return self._template_stamps[name]


def _packed(fixed: Fixed) -> bytes:
    """Return the page's values as stored. What no fix has changed is stored once."""
    stored = vars(fixed) | {"reading": vars(fixed.reading)}
    if fixed.own_fields is not None:
        stored["own_fields"] = [one.to_json() for one in fixed.own_fields]
    for name in ("data", "records"):
        if stored[name] is stored["reading"][name]:
            del stored[name]
    return pack_json(stored)


def _unpacked(packed: bytes) -> Fixed:
    stored = unpack_json(packed)
    reading = stored["reading"] = Reading(**stored["reading"])
    if stored["own_fields"] is not None:
        stored["own_fields"] = [Field.from_json(one) for one in stored["own_fields"]]
    return Fixed(**{"data": reading.data, "records": reading.records} | stored)
