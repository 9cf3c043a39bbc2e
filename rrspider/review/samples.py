"""The stored pages that a template's tables show, and the elements that each cell came from.

They are read once, and each fix is then applied to what they gave.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TypedDict

from rrspider.errors import ArgumentError
from rrspider.export.report.collect import Surveyor
from rrspider.export.report.templates import sample_of
from rrspider.extraction import Template
from rrspider.extraction.data_paths import Data, records_at, texts_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.fixing import CHECKED_PAGES, teaching_page
from rrspider.extraction.fixes.rule_induction import ExamplePage
from rrspider.extraction.fixes.selectors import Element, element_of
from rrspider.extraction.postprocessing import Fixed, page_under
from rrspider.extraction.ungrouped import model_of
from rrspider.fields.field import Origin, Value, values_in
from rrspider.parsing.documents import Document, Node, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.parsing.values.kinds import essence
from rrspider.state import PageRow, Verdict

CACHED_PAGES = 64


@dataclass(eq=False)
class SamplePage:
    row: PageRow
    template: Template
    document: Document
    unfixed: Fixed

    @cached_property
    def nodes(self) -> list[Node]:
        """The page's elements. The browser names one by its place here."""
        return list(self.document.body.elements())

    @cached_property
    def to_teach_on(self) -> ExamplePage:
        return teaching_page(self.document, self.template, self.unfixed)

    def element(self, node: int | None) -> Element | None:
        """Return the element that selectors see for a clicked one, if it can be told."""
        if node is None or not 0 <= node < len(self.nodes):
            return None
        return element_of(self.document, self.nodes[node])

    def fixed(self, fixes: Fixes) -> Fixed:
        """Return what the page gives under these fixes."""
        return page_under(fixes, self.template, self.document, self.unfixed)


class TemplateSample:
    """The same pages of a template that the report looks at, and any other when it is asked for."""

    def __init__(self, surveyor: Surveyor, template: Template) -> None:
        self.surveyor = surveyor
        self.template = template
        self.total = surveyor.pages[template.site][template.name]
        self._unfixed = surveyor.stored_crawl.under(Fixes())
        self.page = lru_cache(CACHED_PAGES)(self._page)
        rows = surveyor.state.pages.rows(Verdict.KEPT, template=template.name)
        sample = sample_of(self._unfixed, template, rows, self.total)
        self.pages = {row.id: self._read(row, document) for row, document in sample}

    def read(self, row: PageRow, fixes: Fixes) -> Fixed | None:
        """Return what any of the template's pages gives under these fixes, or None if it is unreadable."""
        try:
            return (self.pages.get(row.id) or self._read(row, self._unfixed.document(row))).fixed(fixes)
        except Unreadable:
            return None

    def to_teach_on(self, urls: Sequence[str]) -> list[ExamplePage]:
        """Return the template's pages that have these URLs, then as many others as `rrspider fix` checks."""
        rows = filter(None, (self.surveyor.state.pages.get(key_of(url)) for url in urls))
        shown = [self.page(row.id) for row in rows if self._has(row)]
        others = [page for page in self.pages.values() if page not in shown]
        return [page.to_teach_on for page in shown + others[:: max(len(others) // CHECKED_PAGES, 1)][:CHECKED_PAGES]]

    def _has(self, row: PageRow) -> bool:
        return (row.template, row.verdict) == (self.template.name, Verdict.KEPT)

    def _page(self, number: int) -> SamplePage:
        """Return the sample page of this number. Raises `ArgumentError`."""
        row = self.surveyor.state.pages.numbered(number)
        if number not in self.pages and row and self._has(row):
            with suppress(Unreadable):
                return self._read(row, self._unfixed.document(row))
        if number not in self.pages:
            raise ArgumentError("That page is no longer in the table: reload it.")
        return self.pages[number]

    def _read(self, row: PageRow, document: Document) -> SamplePage:
        fixed = self._unfixed.postprocessor.read(document, self.template, row.layout)
        return SamplePage(row, self.template, document, fixed)


class Cell(TypedDict):
    text: str  # all of it
    places: list[int]  # of its elements in `SamplePage.nodes`
    is_embedded: bool


class Sources:
    """Each value knows its element. Only one from embedded data is looked for by its text."""

    def __init__(self, page: SamplePage, fixes: Fixes) -> None:
        self._page = page
        self._data, self._shown = (_traced(page, fixes, stated=stated) for stated in (True, False))
        self._places = {node: place for place, node in reversed(list(enumerate(page.nodes)))}
        self._by_text: dict[str, list[int]] = defaultdict(list)
        for place, node in enumerate(page.nodes):
            if any(isinstance(child, str) and child.strip() for child in node.children):
                self._by_text[essence(node.text())].append(place)

    def elements(self) -> dict[str, list[Node]]:
        """Return the elements of each field's values."""
        found: dict[str, list[Node]] = defaultdict(list)
        for path, value in values_in(self._data):
            found[path] += [self._page.nodes[place] for place in self._places_of(value, None)]
        return found

    def cells(self, path: str) -> list[dict[str, Cell]]:
        """Return the cells of each of the page's rows in the table of this list, by their columns' paths."""
        records, shown = records_at(self._data, path), records_at(self._shown, path)
        rows = []
        for record, visible in zip(records, shown if len(shown) == len(records) else records, strict=True):
            near = next((place for value in texts_of(visible) for place in self._own_places(value)), None)
            row = {}
            for name, value in record.items():
                texts = list(texts_of(value))
                sources = texts if any(map(self._own_places, texts)) else list(texts_of(visible.get(name))) or texts
                places = [place for text in sources for place in self._places_of(text, near, is_record=bool(path))]
                is_embedded = any(isinstance(text, Value) and text.origin is Origin.STATED for text in texts)
                row[f"{path}.{name}".lstrip(".")] = Cell(text="\n".join(texts), places=places, is_embedded=is_embedded)
            rows.append(row)
        return rows

    def _own_places(self, value: str) -> list[int]:
        return [self._places[value.node]] if isinstance(value, Value) and value.node in self._places else []

    def _places_of(self, value: str, near: int | None, *, is_record: bool = False) -> Iterator[int]:
        """Yield the places of a value on the page.

        A former price is read from the element of the price, so the nearest that says it is taken.
        """
        own, alike = self._own_places(value), self._by_text.get(essence(value), [])
        is_moved = isinstance(value, Value) and value.origin is Origin.ATTRIBUTE and alike and own
        if own and not (is_moved and value not in self._page.nodes[own[0]].attrs.values()):
            yield from own
        elif alike and (own or near is not None or not is_record or len(alike) == 1):
            yield min(alike, key=lambda place: abs(place - (own[0] if own else near or 0)))


def _traced(page: SamplePage, fixes: Fixes, *, stated: bool) -> Data:
    template, document = page.template, page.document
    model = model_of(document) if template.loose else template.layout(page.row.layout).model
    if model is None or document.kind != "html":
        return page.fixed(fixes).data
    data = model.keeping(fixes.kept(template.name)).trace(document, stated=stated)
    return fixes.apply(template.name, document, data, traced=True)
