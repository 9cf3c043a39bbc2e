"""A choice of columns as it is stored, and how it turns a page's data into the asked fields."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias, TypedDict

from rrspider.fields.value_kinds import KINDS, is_link, segments_of
from rrspider.fields.vocabulary import Concept, vocabulary

PAGE_URL = "@url"  # a path that no field can have


class Cut(TypedDict, total=False):
    """Which part of a column is meant."""

    pattern: str  # its first group
    segment: str  # of the values that share a line, the first that this concept knows
    kind: str  # the first value of this kind
    index: int  # one text of a list; below zero, from its end


class Pick(TypedDict):
    paths: list[str]  # the first that has a value gives it
    cuts: dict[str, Cut]
    many: bool
    confidence: float
    examples: list[str]  # for other templates to compare their columns with


Choice: TypeAlias = dict[str, Pick | None]


def project(data: Mapping[str, Any], choice: Mapping[str, Pick | None], url: str = "") -> dict[str, Any]:
    """Exactly the asked keys, each with a text, a list of texts or None."""
    return {name: _value(data, pick, url) if pick else None for name, pick in choice.items()}


def texts_at(data: Mapping[str, Any], path: str, url: str = "") -> list[str]:
    """A record is read as one text, without its links."""
    values: list[Any] = [url] if path == PAGE_URL else [data]
    for step in path.split(".") if path != PAGE_URL else ():
        inner = (holder.get(step) for holder in values if isinstance(holder, Mapping))
        values = [one for value in inner for one in (value if isinstance(value, list) else [value])]
    parts = [[value] if isinstance(value, str) else list(dict.fromkeys(_prose(value))) for value in values]
    return [text for words in _unnumbered(parts) if (text := " ".join(words))]


def trimmed(texts: list[str], cut: Cut) -> list[str]:
    if pattern := cut.get("pattern"):
        texts = [found[1].strip() for text in texts if (found := re.search(pattern, text))]
    if concept := vocabulary().concepts.get(cut.get("segment", "")):
        texts = [part for text in texts if (part := _segment(text, concept))]
    if kind := KINDS.get(cut.get("kind") or "-"):
        texts = [value for text in texts if (value := kind.find(text) or (text if kind.allows(text) == 1 else ""))]
    return texts[cut["index"] :][:1] if "index" in cut else texts


def _segment(text: str, concept: Concept) -> str:
    kind = KINDS[concept.kind]
    return next(
        (one for one in segments_of(text) if concept.has_value(one) or (kind.proof and kind.proves(one) == 1)), ""
    )


def _value(data: Mapping[str, Any], pick: Pick, url: str) -> str | list[str] | None:
    for path in pick["paths"]:
        if texts := trimmed(texts_at(data, path, url), pick["cuts"].get(path, {})):
            return texts if pick["many"] else ", ".join(dict.fromkeys(texts))
    return [] if pick["many"] else None


def _unnumbered(records: list[list[str]]) -> list[list[str]]:
    """
    >>> _unnumbered([["1.", "Chop"], ["2.", "Fry"]]), _unnumbered([["1", "egg"], ["1", "leek"]])
    ([['Chop'], ['Fry']], [['1', 'egg'], ['1', 'leek']])
    """
    numbered = (len(parts) > 1 and parts[0].strip(".)") == str(place) for place, parts in enumerate(records, 1))
    return [parts[1:] for parts in records] if len(records) > 1 and all(numbered) else records


def _prose(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from [] if is_link(value) else [value]
    elif value:
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _prose(inner)
