"""Keeps what each page gave, so that an export need not read again what a crawl or an earlier export has read."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path

from rrspider.extraction.fixes import Fixes
from rrspider.extraction.postprocessing import Fixed, page_under
from rrspider.extraction.template import Template
from rrspider.parsing.documents import Document, Node
from rrspider.state import PageRow
from rrspider.state.cache import PageCache, code_stamp, stamp_of
from rrspider.state.compression import pack_json, unpack_json
from rrspider.state.pages import digest_of
from rrspider.wrapper import Field, Reading

MAX_TEMPLATES = 200  # whose stamps are remembered
_NO_PAGE = Document("", "", Node("head", {}, []), Node("body", {}, []), [], [])


class ReadingCache:
    """An entry holds until its page, the template's wrappers, rrspider or a fix that needs the page change."""

    def __init__(self, folder: Path, fixes: Fixes) -> None:
        self._cache = PageCache(folder)
        self._fixes = fixes
        self._stamps: dict[str, tuple[list[object], bytes]] = {}  # by template, with the objects that it was made from

    def get(self, row: PageRow, template: Template) -> Fixed | None:
        packed = self._cache.get(row.id, self._stamp(row, template, row.layout))
        if packed is None:
            return None
        fixed = _unpacked(packed)
        return fixed if self._fixes.need_pages(template.name) else page_under(self._fixes, template, _NO_PAGE, fixed)

    def put(self, row: PageRow, template: Template, fixed: Fixed) -> None:
        if not self._fixes.need_pages(template.name):
            fixed = replace(fixed, data=fixed.reading.data, records=fixed.reading.records)
        self._cache.put(row.id, self._stamp(row, template, fixed.layout), _packed(fixed))

    def close(self) -> None:
        self._cache.close()

    def _stamp(self, row: PageRow, template: Template, layout: int | None) -> bytes:
        rules = self._fixes.rules(template.name) if self._fixes.need_pages(template.name) else {}
        fields = template.fields if rules or len(template.layouts) > 1 else ()  # else the wrapper's own are read
        parts: list[object] = [fields, *(one.model for one in template.layouts)]
        known, stamp = self._stamps.get(template.name, ([], b""))
        if [*map(id, known)] != [*map(id, parts)]:
            models = [one.model if rules else replace(one.model, spare=None) for one in template.layouts]
            stored = json.dumps([[one.to_json() for one in models], [one.to_json() for one in fields]])
            stamp = stamp_of(code_stamp(), template.name, digest_of(stored.encode()), [*rules.items()])
            if len(self._stamps) >= MAX_TEMPLATES:
                self._stamps.clear()
            self._stamps[template.name] = parts, stamp
        return stamp_of(stamp, row.digest, row.url, row.headers.get("content-type"), layout)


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
