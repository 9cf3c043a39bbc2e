"""The stored templates and pages, for the commands that look at a crawl."""

from __future__ import annotations

from collections.abc import Iterator

from rrspider.documents import Document, Reader, Unreadable
from rrspider.extraction.finishing import Finisher
from rrspider.extraction.items import Extracted
from rrspider.extraction.options import Options
from rrspider.extraction.template import Template
from rrspider.state import PageRow, State, Verdict


class Library:
    """It learns nothing and writes nothing, so it may look on while a crawl runs."""

    def __init__(self, state: State, options: Options | None = None, reader: Reader | None = None) -> None:
        self._state = state
        self._finisher = Finisher(options or Options())
        self._reader = reader or Reader()
        self._templates = {
            name: Template.from_json(name, stored)
            for site in state.templates.sites()
            for name, stored in state.templates.load(site).items()
        }

    def templates(self) -> list[Template]:
        return list(self._templates.values())

    def read(self, document: Document, template: Template | str, layout: int | None = None) -> Extracted:
        known = self._templates[template if isinstance(template, str) else template.name]
        return self._finisher.read(document, known, layout)

    def document(self, row: PageRow) -> Document:
        """Raises `Unreadable`."""
        return self._reader.read(self._state.pages.body(row.id), row.url, row.headers.get("content-type"))

    def pages(self, template: Template | str) -> Iterator[tuple[PageRow, Extracted]]:
        name = template if isinstance(template, str) else template.name
        for row in self._state.pages.rows(Verdict.KEPT, template=name):
            try:
                document = self.document(row)
            except Unreadable:
                continue
            yield row, self.read(document, name, row.layout)
