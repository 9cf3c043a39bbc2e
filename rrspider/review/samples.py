"""The stored pages that a template's tables show. They are read once, and each fix is then tried on them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

from rrspider.errors import ArgumentError
from rrspider.export.report.collect import Surveyor
from rrspider.export.report.templates import sample_of
from rrspider.extraction import Template
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.fixing import CHECKED_PAGES, teaching_page
from rrspider.extraction.fixes.rule_induction import ExamplePage
from rrspider.extraction.fixes.selectors import Element, element_of
from rrspider.extraction.postprocessing import Fixed, page_under
from rrspider.parsing.documents import Document, Node, Unreadable
from rrspider.parsing.urls import key_of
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
        """Raises `ArgumentError`."""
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
