"""Finds the elements of a stored page that each cell of a table came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import TypedDict

from rrspider.extraction.data_paths import Data, records_at, texts_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.ungrouped import model_of
from rrspider.fields.records import values_in
from rrspider.fields.value import Origin, Value
from rrspider.parsing.documents import Node
from rrspider.parsing.values.kinds import essence
from rrspider.review.samples import SamplePage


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
        """A former price is read from the element of the price, so the nearest that says it is taken."""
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
