"""The stored pages that a template's tables show. They are read once, and each fix is then tried on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rrspider.errors import ArgumentError
from rrspider.export.report.collect import Surveyor
from rrspider.export.report.templates import sample_of
from rrspider.extraction import Template
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.fixing import CHECKED_PAGES
from rrspider.extraction.fixes.rule_induction import Page
from rrspider.extraction.fixes.selectors import Element, element_of
from rrspider.extraction.postprocessing import Fixed, page_under
from rrspider.parsing.documents import Document, Node
from rrspider.review.draft import Example
from rrspider.state import PageRow, Verdict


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

    def element(self, node: int | None) -> Element | None:
        """Return the element that selectors see for a clicked one, if it can be told."""
        if node is None or not 0 <= node < len(self.nodes):
            return None
        return element_of(self.document, self.nodes[node])

    def fixed(self, fixes: Fixes) -> Fixed:
        """Return what the page gives under these fixes."""
        return page_under(fixes, self.template, self.document, self.unfixed)


class Sample:
    """The same pages of a template that the report looks at."""

    def __init__(self, surveyor: Surveyor, template: Template) -> None:
        self.surveyor = surveyor
        self.template = template
        self.total = surveyor.pages[template.site][template.name]
        unfixed = surveyor.stored_crawl.under(Fixes())
        rows = surveyor.state.pages.rows(Verdict.KEPT, template=template.name)
        self.pages = {
            row.id: SamplePage(row, template, document, unfixed.postprocessor.read(document, template, row.layout))
            for row, document in sample_of(unfixed, template, rows, self.total)
        }

    def page(self, number: int) -> SamplePage:
        """Raises `ArgumentError`."""
        if number not in self.pages:
            raise ArgumentError("That page is no longer in the sample: reload the table.")
        return self.pages[number]

    def to_teach_on(self, examples: Sequence[Example]) -> list[Page]:
        """Return the examples' pages, then as many others as `rrspider fix` checks."""
        shown = [self.page(number) for number in dict.fromkeys(example.page for example in examples)]
        others = [page for page in self.pages.values() if page not in shown]
        pages = []
        for page in shown + others[:: max(len(others) // CHECKED_PAGES, 1)][:CHECKED_PAGES]:
            own = [example for example in examples if example.page == page.row.id]
            clicked = {one.value: element for one in own if (element := page.element(one.node)) is not None}
            pages.append(Page(page.document, page.unfixed.reading.data, tuple(one.value for one in own), clicked))
        return pages
