"""A choice of columns as it is stored, and how it turns a page's data into the asked fields."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias, TypedDict

from rrspider.schema.kinds import KINDS, is_link

PAGE_URL = "@url"  # a path that no field can have


class Cut(TypedDict, total=False):
    """Which part of a column is meant."""

    pattern: str  # its first group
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
    texts = (value if isinstance(value, str) else " ".join(dict.fromkeys(_prose(value))) for value in values)
    return [text for text in texts if text]


def trimmed(texts: list[str], cut: Cut) -> list[str]:
    if pattern := cut.get("pattern"):
        texts = [found[1].strip() for text in texts if (found := re.search(pattern, text))]
    if kind := KINDS.get(cut.get("kind") or "-"):
        texts = [value for text in texts if (value := kind.find(text) or (text if kind.allows(text) == 1 else ""))]
    return texts[cut["index"] :][:1] if "index" in cut else texts


def _value(data: Mapping[str, Any], pick: Pick, url: str) -> str | list[str] | None:
    for path in pick["paths"]:
        if texts := trimmed(texts_at(data, path, url), pick["cuts"].get(path, {})):
            return texts if pick["many"] else ", ".join(dict.fromkeys(texts))
    return [] if pick["many"] else None


def _prose(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield from [] if is_link(value) else [value]
    elif value:
        for inner in value.values() if isinstance(value, Mapping) else value:
            yield from _prose(inner)
