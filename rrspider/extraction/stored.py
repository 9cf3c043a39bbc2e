"""Reads stored templates and pages, for the commands that look at a crawl."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace

from rrspider.extraction.data_paths import Data
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.editing import Editor
from rrspider.extraction.history import ReadingHistory
from rrspider.extraction.items import Extracted, Options
from rrspider.extraction.postprocessing import Fixed, Postprocessor
from rrspider.extraction.registry import load_templates
from rrspider.extraction.template import Template
from rrspider.extraction.ungrouped import model_of
from rrspider.parsing.documents import Document, Node, Reader, Unreadable
from rrspider.state import PageRow, State, Verdict
from rrspider.wrapper import Field


class StoredCrawl:
    """It learns nothing and writes nothing, so it may look on while a crawl runs.

    A `Template` has the wrapper's names. What these methods return has the user's: those after fixes.
    """

    def __init__(self, state: State, options: Options | None = None, reader: Reader | None = None) -> None:
        self._state = state
        self._reader = reader or Reader()
        self.postprocessor = Postprocessor(state, options or Options(), self._reader)
        self._templates = {
            name: template
            for site in state.templates.sites()
            for name, template in load_templates(state, site)[0].items()
        }
        self.postprocessor.peers.extend(template.choices for template in self.templates() if template.choices.page)

    def under(self, fixes: Fixes, asked: Sequence[str] = ()) -> StoredCrawl:
        """Return a view of the same templates with other fixes and asked fields."""
        view = copy(self)
        view.postprocessor = Postprocessor(self._state, Options(fields=tuple(asked)), self._reader)
        view.postprocessor.fixes = fixes
        view.postprocessor.peers.extend(self.postprocessor.peers)
        return view

    def templates(self) -> list[Template]:
        return list(self._templates.values())

    def template(self, template: Template | str) -> Template:
        """Return the template of this name. Raises `KeyError`."""
        return self._templates[template] if isinstance(template, str) else template

    def fields(self, template: Template | str) -> list[Field]:
        return self.postprocessor.fields(self.template(template))

    def left_out(self, template: Template | str) -> list[Field]:
        """Return the columns that were found and are not taken in, each under the dotted path that it would have."""
        known = self.template(template)
        names = {path: name for name, path in Editor(self.postprocessor.fixes, known).absent.items()}
        return [replace(one, name=names[one.name]) for one in known.left_out if one.name in names]

    def lost(self, template: Template | str) -> list[str]:
        return self.postprocessor.lost(self.template(template))

    def read(self, document: Document, template: Template | str, layout: int | None = None) -> Extracted:
        return self.present(self.postprocessor.read(document, self.template(template), layout))

    def present(self, fixed: Fixed) -> Extracted:
        """Return the page under the names that were asked for, if any."""
        return self.postprocessor.present(self.template(fixed.template), fixed)

    def locate(self, document: Document, template: Template | str, layout: int | None = None) -> dict[str, list[Node]]:
        """Return the elements that hold each field's values. A field that a fix supplies has none."""
        known, fixes = self.template(template), self.postprocessor.fixes
        model = model_of(document) if known.loose else known.layout(layout).model
        found = model.keeping(fixes.kept(known.name)).locate(document) if model else {}
        supplied = {path for path, rule in fixes.rules(known.name).items() if rule.supplies}
        shown = {fixes.path(known.name, path): nodes for path, nodes in found.items() if path not in supplied}
        return {path: nodes for path, nodes in shown.items() if path}

    def last_good(self, row: PageRow) -> Data:
        """Return what this page last had in each top-level field that its template has lost, wholly or in part."""
        template = self._templates.get(row.template or "")
        if template is None or not template.lost or not (past := ReadingHistory(self._state).recall(row)):
            return {}
        fixes = self.postprocessor.fixes
        rules = fixes.rules(template.name)
        open_losses = (path for path in template.lost if path not in rules or not rules[path].supplies)
        names = {path.partition(".")[0] for path in open_losses if fixes.path(template.name, path)}
        return {fixes.path(template.name, name) or name: old for name, old in past.last_good.items() if name in names}

    def document(self, row: PageRow) -> Document:
        """Return the parsed page. Raises `Unreadable`."""
        return self._state.pages.document(row, self._reader)

    def pages(self, template: Template | str) -> Iterator[tuple[PageRow, Extracted]]:
        """Yield each kept page, read by the latest wrapper of its own layout."""
        known = self.template(template)
        for row in self._state.pages.rows(Verdict.KEPT, template=known.name):
            try:
                document = self.document(row)
            except Unreadable:
                continue
            yield row, self.read(document, known, row.layout)
