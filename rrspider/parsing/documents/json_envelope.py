"""Reads what stands around the records of a JSON list: its page, its totals, its errors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from rrspider.parsing.documents.json_documents import JsonPage
from rrspider.parsing.words import split_words

MAX_DEPTH = 4
MAX_ERROR_KEYS = 4

# These match keys as words in lower case.
PAGE = re.compile(r"(?:current )?(?:page|pagina|seite|pg)(?: ?(?:no|nr|num|number|index))?|p|number")
PAGES = re.compile(r"(?:(?:total|num|nb|number of) )?pages|page count|last page")
_TOTAL = re.compile(r"count|total|total (?!pages)\w+|\w+ total|nb hits|num found|(?:result|item|record)s? count")


class Leaf(NamedTuple):
    key: str  # as it is written
    words: str
    value: Any


def words_of_key(key: str) -> str:
    return " ".join(split_words(key))


def leaves_of(value: Any, parent: str = "", depth: int = 0) -> Iterator[Leaf]:
    """Yield the envelope's plain values. Those inside `next`, or beside `"rel": "next"`, are named "next ..."."""
    if depth > MAX_DEPTH:
        return
    if isinstance(value, list):
        for one in value:
            yield from leaves_of(one, str(one.get("rel", "")) if isinstance(one, dict) else "", depth + 1)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if isinstance(inner, dict | list):
                yield from leaves_of(inner, words_of_key(key), depth + 1)
            elif not parent.startswith("prev") and key != "rel":
                yield Leaf(key, ("next " if parent in ("next", "next page") else "") + words_of_key(key), inner)


def number_in(leaves: list[Leaf], name: re.Pattern[str]) -> tuple[str, int] | None:
    found = (one for one in leaves if name.fullmatch(one.words) and re.fullmatch(r"[0-9]{1,15}", str(one.value)))
    return next(((leaf.key, int(leaf.value)) for leaf in found), None)


def total_in(leaves: list[Leaf]) -> int:
    return max((found[1] for leaf in leaves if (found := number_in([leaf], _TOTAL))), default=0)


def error_in(page: JsonPage) -> bool:
    """Return whether it has an error in place of its records, as a rate limit gives with status 200."""
    envelope = page.envelope if isinstance(page.envelope, dict) else {}
    has_error = any(envelope.get(key) not in (None, False, "", "0", [], {}) for key in ("error", "errors"))
    has_failed = has_error or envelope.get("success") is False or envelope.get("status") in ("error", "fail")
    return has_failed and (page.records == [] or (page.records is None and len(envelope) <= MAX_ERROR_KEYS))
