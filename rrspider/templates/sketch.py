"""What grouping sees of a page."""

from __future__ import annotations

from dataclasses import dataclass

from rrspider.documents import Document, Node


@dataclass(frozen=True)
class Sketch:
    paths: frozenset[str]


def sketch_of(document: Document) -> Sketch:
    paths: set[str] = set()
    _walk(document.body, "", "body", paths)
    return Sketch(frozenset(paths))


def _walk(node: Node, above: str, step: str, paths: set[str]) -> None:
    for child in node.children:
        if isinstance(child, Node) and child.tag not in ("header", "footer", "nav"):
            below = ".".join([child.tag, *child.attrs.get("class", "").split()[:1]])
            paths.add(f"{above}/{step}/{below}")
            _walk(child, step, below, paths)
