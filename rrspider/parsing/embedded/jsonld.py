"""Entities from JSON-LD scripts."""

from __future__ import annotations

from typing import Any

from rrspider.parsing.documents import Document
from rrspider.parsing.embedded.lenient import values_in
from rrspider.parsing.embedded.values import Entity, each

MAX_PROPERTIES = 100  # of an entity that references are joined with
MAX_JOINED_LIST = 8
MAX_DEPTH = 8  # nothing deeper becomes a field


def json_ld(document: Document) -> list[Entity]:
    """The top-level entities of all scripts and graphs. A reference by @id gains what the page says of that @id."""
    scripts = [script.text for script in document.scripts if "ld+json" in script.attrs.get("type", "").lower()]
    nodes: list[Entity] = []
    tops = [_plain(value, nodes, 0) for text in scripts for value in values_in(text)]
    _join_references(nodes)
    return [
        entity
        for top in each(tops)
        if isinstance(top, dict)
        for entity in [top, *each(top.get("@graph"))]
        if isinstance(entity, dict) and "@type" in entity
    ]


def short(term: str) -> str:
    """A type or property without its vocabulary: "http://schema.org/name" and "schema:name" are "name"."""
    return term.rstrip("/").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2]


def _plain(value: Any, nodes: list[Entity], depth: int) -> Any:
    """A copy with short keys. Those of its objects that have an @id are added to `nodes`."""
    if not isinstance(value, list | dict):
        return value
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, list):
        return [_plain(inner, nodes, depth + 1) for inner in value]
    node = {short(key): _plain(inner, nodes, depth + 1) for key, inner in value.items() if key != "@context"}
    if isinstance(node.get("@id"), str):
        nodes.append(node)
    return node.get("@list", node)


def _join_references(nodes: list[Entity]) -> None:
    """Fill in each reference. Long lists are not copied: references to lists of references would multiply."""
    fullest = {node["@id"]: node for node in sorted(nodes, key=len)}
    for node in nodes:
        known = fullest[node["@id"]]
        if known is not node and len(known) <= MAX_PROPERTIES and node.get("@type") in (None, known.get("@type")):
            single = {
                key: value
                for key, value in known.items()
                if not isinstance(value, list) or len(value) <= MAX_JOINED_LIST
            }
            node.update(single | node)
