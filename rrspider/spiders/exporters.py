"""The exporter behind `-o items.csv`."""

from __future__ import annotations

from collections.abc import Mapping
from io import BytesIO, TextIOWrapper
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter

from rrspider.export.flat_csv import FlatWriter


class FlatCsvExporter(BaseItemExporter):
    """Flat rows, every column that any item had, and no cell that a spreadsheet would run.

    The file is written when the crawl ends. `FEED_EXPORT_FIELDS`, `FEED_EXPORT_ENCODING` and the options of
    `csv.writer` mean what they do for Scrapy's own exporter.
    """

    def __init__(
        self, file: BytesIO, include_headers_line: bool = True, errors: str = "xmlcharrefreplace", **kwargs: Any
    ) -> None:
        super().__init__(dont_fail=True, **kwargs)
        self._file = file
        self._header = include_headers_line
        self._errors = errors
        self._rows = FlatWriter()

    def export_item(self, item: Any) -> None:
        adapter = ItemAdapter(item)
        plain = adapter.asdict()
        self._rows.add({name: self.serialize_field(adapter.get_field_meta(name), name, plain[name]) for name in plain})

    def finish_exporting(self) -> None:
        fields = self.fields_to_export or {}
        wanted = fields if isinstance(fields, Mapping) else {name: name for name in fields}
        stream = TextIOWrapper(self._file, self.encoding or "utf-8", self._errors, newline="")
        try:
            self._rows.write(stream, wanted, header=self._header, **self._kwargs)
        finally:
            stream.detach()  # flushes, and leaves the file open for Scrapy to store
