"""Files of labelled pages: JSON Lines, plain or packed with gzip or xz."""

from __future__ import annotations

import gzip
import json
import lzma
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rrspider.documents import Unreadable, parse
from rrspider.errors import ArgumentError
from rrspider.spam import Kind, features_of
from rrspider.spam.training import Example
from rrspider.urls import site_of

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


def read_examples(path: Path) -> Iterator[Example]:
    """A page that cannot be read teaches nothing and is left out. Raises `ArgumentError`."""
    for place, page in _pages(path):
        try:
            features = features_of(parse(page["html"]))
        except Unreadable:
            continue
        yield Example(features, _kind(page), _site(page) or place)


def _pages(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        with _OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield f"{path}:{number}", _page(line, f"{path}, line {number}")
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as problem:
        raise ArgumentError(f"cannot read {path}: {getattr(problem, 'strerror', None) or problem}") from None


def _page(line: str, place: str) -> dict[str, Any]:
    try:
        page = json.loads(line)
    except (ValueError, RecursionError):
        raise ArgumentError(f"{place} is not JSON") from None
    if not isinstance(page, dict) or page.get("label") not in ("junk", "ok") or not isinstance(page.get("html"), str):
        raise ArgumentError(f'{place} needs "html", and a "label" of "junk" or "ok"')
    return page


def _kind(page: dict[str, Any]) -> Kind:
    if page["label"] == "ok":
        return Kind.OK
    return next((kind for kind in Kind if kind is not Kind.OK and kind == page.get("kind")), Kind.SPAM)


def _site(page: dict[str, Any]) -> str:
    """The host of its "url", or its "id" up to the hyphen."""
    return site_of(str(page["url"])) if page.get("url") else str(page.get("id", "")).partition("-")[0]
