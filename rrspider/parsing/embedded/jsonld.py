"""Reads entities from JSON-LD scripts, and turns a value of embedded data into the text of a field."""

from __future__ import annotations

import html
import re
from typing import Any, TypeAlias

from rrspider.parsing.documents import Document
from rrspider.parsing.embedded.lenient import values_in
from rrspider.parsing.urls import resolve
from rrspider.parsing.words import split_words

Data: TypeAlias = "dict[str, str | list[str] | list[Data] | None]"
Entity: TypeAlias = dict[str, Any]  # as in JSON-LD; microdata and RDFa are read into the same shape

MAX_NAME_LENGTH = 40  # a longer key is a sentence or a hash

_BREAK = re.compile(r"<(?:br|/p|/li|/div|/h\d|/tr)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s[^<>]*)?/?>")
_ENTITY = re.compile(r"&#?\w+;")  # html.unescape alone would also turn "&copy=1" in a URL into a sign
_SURROGATE = re.compile("[\ud800-\udfff\x00]")
_TERM = re.compile(r"https?://(?:www\.)?schema\.org/(\w+)")
_WORD = re.compile(r"[^\W_]+")

MAX_PROPERTIES = 100  # of an entity that references are joined with
MAX_JOINED_LIST = 8
MAX_DEPTH = 8  # nothing deeper becomes a field


def lines_of(text: str) -> list[str]:
    """Return the paragraphs of a text that may hold markup and entities, even twice encoded.

    >>> lines_of("<p>Salt &amp;amp; pepper</p><p>Stir.</p>")
    ['Salt & pepper', 'Stir.']
    """
    for _ in range(2):
        if "&" in text:
            text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    if "<" in text:
        text = _TAG.sub("", _BREAK.sub("\n", text))
    lines = (" ".join(line.split()) for line in _SURROGATE.sub("", text).splitlines())
    return [line for line in lines if line]


def tidy(text: str) -> str:
    """Return the text on one line; a schema.org term without its address."""
    term = _TERM.fullmatch(text)
    return term[1] if term else " ".join(lines_of(text))


def each(value: Any) -> list[Any]:
    """Return a property's values as a list. Any property may have one value or several."""
    if isinstance(value, list):
        return [one for inner in value for one in (inner if isinstance(inner, list) else [inner]) if one is not None]
    return [] if value is None else [value]


def scalar(value: Any) -> str:
    """Return the tidy text of a plain value; nothing for an object."""
    if isinstance(value, dict):
        value = value.get("@value")
    if isinstance(value, bool):
        return "true" if value else "false"
    return tidy(value) if isinstance(value, str) else ""


def first(entity: Entity, *keys: str) -> str:
    """Return the first plain value under any of the keys."""
    return next((text for key in keys for value in each(entity.get(key)) if (text := scalar(value))), "")


def absolute(base: str, href: str) -> str:
    return resolve(base, href) or ("" if base or href.startswith("data:") else href) if href else ""


def snake(key: str) -> str:
    """Return a key as a field's name; nothing if it would not make one.

    >>> snake("datePublished"), snake("Screen size (in)"), snake("123")
    ('date_published', 'screen_size_in', '')
    """
    name = "_".join(split_words(key, split_digits=False))
    return name if name[:1].isalpha() and len(name) <= MAX_NAME_LENGTH else ""


def folded(text: str) -> str:
    """Return letters and digits only, to compare two spellings of a title."""
    return "".join(_WORD.findall(text.casefold()))


def json_ld(document: Document) -> list[Entity]:
    """Return the top-level entities of all scripts and graphs.

    A reference by @id gains what the page says of that @id.
    """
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
    """Return a type or property without its vocabulary: "http://schema.org/name" and "schema:name" are "name"."""
    return term.rstrip("/").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2]


def _plain(value: Any, nodes: list[Entity], depth: int) -> Any:
    """Return a copy with short keys. Those of its objects that have an @id are added to `nodes`."""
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
