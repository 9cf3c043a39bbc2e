"""The exporters behind `-o`: Scrapy's, adapted to items whose fields are inside `data`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from io import BytesIO, TextIOWrapper
from typing import Any
from xml.etree import ElementTree

from itemadapter import ItemAdapter
from scrapy.exporters import BaseItemExporter, CsvItemExporter, JsonItemExporter, JsonLinesItemExporter, XmlItemExporter

from rrspider.export.flat_csv import FlatWriter

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # XML 1.0, section 2.2
_ABSENT = object()


class DataFieldsExporter(BaseItemExporter):
    """Lets `FEED_EXPORT_FIELDS` name the fields inside `data`, as `price`, `data.price` or `reviews.author`."""

    def selected(self, item: Any) -> Any:
        """Return the item with each wanted field as a key of its own."""
        if not self.fields_to_export or not isinstance(item, dict):
            return item
        found = {name: _at(item, name) for name in self.fields_to_export if name not in item}
        found = {name: _at(item, f"data.{name}") if value is _ABSENT else value for name, value in found.items()}
        return item | {name: value for name, value in found.items() if value is not _ABSENT}

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        """Pass `data` on as it is. It is plain, and Scrapy would wrap each of its records in an adapter."""
        is_plain = name == "data" and type(value) is dict and not field
        return value if is_plain else super().serialize_field(field, name, value)


class JsonLinesExporter(DataFieldsExporter, JsonLinesItemExporter):
    def export_item(self, item: Any) -> None:
        super().export_item(self.selected(item))


class JsonExporter(DataFieldsExporter, JsonItemExporter):
    def export_item(self, item: Any) -> None:
        super().export_item(self.selected(item))


class XmlExporter(DataFieldsExporter, XmlItemExporter):
    """Always well-formed: a character that XML forbids becomes U+FFFD, and a name is made a valid one."""

    def export_item(self, item: Any) -> None:
        super().export_item(self.selected(item))

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return _for_xml(super().serialize_field(field, name, value))


def _at(value: object, path: str) -> object:
    """Return the value at a dotted path. Below a list of records it is a list."""
    name, _, rest = path.partition(".")
    if isinstance(value, list):
        return [None if (found := _at(record, path)) is _ABSENT else found for record in value]
    if not isinstance(value, Mapping) or name not in value:
        return _ABSENT
    return _at(value[name], rest) if rest else value[name]


def _for_xml(value: object) -> object:
    if isinstance(value, str):
        return _NOT_XML.sub("\ufffd", value)
    if isinstance(value, Mapping):
        return {_element_name(str(name)): _for_xml(part) for name, part in value.items()}
    return [_for_xml(part) for part in value] if isinstance(value, list | tuple) else value


@lru_cache(4096)
def _element_name(name: str) -> str:
    """Return a name that XML parsers accept. Another character is written as SQL/XML does.

    >>> _element_name("größe"), _element_name("2nd"), _element_name("m²")
    ('größe', '_2nd', 'm_x00B2_')
    """
    name = "".join(letter if _is_name(f"a{letter}a") else f"_x{ord(letter):04X}_" for letter in name)
    return name if _is_name(name) else f"_{name}"


def _is_name(text: str) -> bool:
    try:
        return ElementTree.fromstring(f"<{text}/>").tag == text
    except (ElementTree.ParseError, UnicodeError):
        return False


class ProjectCsvExporter(BaseItemExporter):
    """Flat rows for a feed that starts with a page's data. Any other feed of a project stays as Scrapy writes it."""

    def __init__(self, file: BytesIO, **kwargs: Any) -> None:
        super().__init__(dont_fail=True, **kwargs)
        self._file, self._options = file, kwargs
        self._chosen: BaseItemExporter | None = None

    def export_item(self, item: Any) -> None:
        if self._chosen is None:
            adapter = ItemAdapter(item)
            is_ours = "template" in adapter and isinstance(adapter.get("data"), Mapping)
            options = {name: one for name, one in self._options.items() if name != "join_multivalued" or not is_ours}
            self._chosen = (FlatCsvExporter if is_ours else CsvItemExporter)(self._file, **options)
            self._chosen.start_exporting()
        self._chosen.export_item(item)

    def finish_exporting(self) -> None:
        if self._chosen is not None:
            self._chosen.finish_exporting()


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
