"""Finds the elements of a stored page that each cell of a table came from."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from rrspider.extraction import StoredCrawl, Template
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.fixes.selectors import LINK_ATTRIBUTES, node_of, select
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.urls import resolve
from rrspider.review.samples import SamplePage
from rrspider.review.sheets import records_at


def sources_of(
    page: SamplePage, stored_crawl: StoredCrawl, template: Template, path: str
) -> list[dict[str, list[int]]]:
    """Return, for each of the page's rows in this table and each column, the places of its elements in `page.nodes`.

    A value that the page does not show, such as one from embedded data, has none.
    """
    places = {node: place for place, node in reversed(list(enumerate(page.nodes)))}
    located = _located(page, stored_crawl, template)
    by_text: dict[str, list[Node]] = defaultdict(list)
    for node in page.nodes:
        for text in _own_texts(node, page.document):
            by_text[text].append(node)
    records = records_at(page.fixed(stored_crawl.postprocessor.fixes).data, path)
    rows: list[dict[str, list[int]]] = [{} for _ in records]
    for name in {name for record in records for name in record}:
        column = f"{path}.{name}" if path else name
        waiting = sorted(set(located.get(column, ())) & places.keys(), key=places.__getitem__)
        for row, record in zip(rows, records, strict=True):
            texts = [_squeezed(text) for text in texts_of(record.get(name))]
            nodes = [node for text in texts for node in _take(waiting, text, page.document) or by_text[text][:1]]
            row[column] = [places[node] for node in nodes]
    return rows


def _located(page: SamplePage, stored_crawl: StoredCrawl, template: Template) -> Mapping[str, Sequence[Node]]:
    """Return the elements of each field, be it the wrapper's or a fix's."""
    fixes, document = stored_crawl.postprocessor.fixes, page.document
    located = stored_crawl.locate(document, template, page.row.layout)
    for path, rule in fixes.rules(template.name).items():
        if (shown := fixes.path(template.name, path)) and rule.selects and not rule.records:
            elements = [hit.element for hit in select(document, rule.query) if hit.element is not None]
            located[shown] = [node for element in elements if (node := node_of(document, element))]
    return located


def _take(waiting: list[Node], text: str, document: Document) -> list[Node]:
    """Return the next element that holds the value, or the run of elements that make it up, and pass over them."""
    for start, node in enumerate(waiting):
        if text in _squeezed(node.text()) or any(text in own for own in _own_texts(node, document)):
            del waiting[: start + 1]
            return [node]
        run, rest = [], text
        for part in waiting[start:]:
            if not (piece := _squeezed(part.text())) or piece not in rest:
                break
            run.append(part)
            rest = rest.replace(piece, "", 1)
        if 2 * len(rest) < len(text):
            del waiting[: start + len(run)]
            return run
    return []


def _own_texts(node: Node, document: Document) -> set[str]:
    """Return what the element itself says: its text if it has any of its own, and its attributes."""
    texts = {
        resolve(document.base, value) or value if name in LINK_ATTRIBUTES else value
        for name, value in node.attrs.items()
        if name not in ("class", "id", "style")
    }
    if any(isinstance(child, str) and child.strip() for child in node.children):
        texts.add(node.text())
    return set(map(_squeezed, texts))


def _squeezed(text: str) -> str:
    return "".join(text.split())
