"""What is too large or too deep to read."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

MEGABYTE = 2**20

_TAG = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)")
# These are empty, or the next one closes them: they don't pile up.
_FLAT = frozenset(
    "area base basefont body br col colgroup dd dt embed frame head hr html img input li link meta option p param "  # noqa: SIM905
    "source tbody td tfoot th thead tr track wbr".split()
)


class Unreadable(ValueError):
    """Bytes that give no document. The message is a short reason without particulars, fit to be counted."""


@dataclass(frozen=True)
class Limits:
    html_bytes: int = 10 * MEGABYTE
    nesting: int = 10_000  # the parser takes quadratic time in the depth


def nests_deeper(html: str, limit: int) -> bool:
    """Whether more than `limit` elements are open at once, found in linear time.

    >>> nests_deeper("<div>" * 4, 3), nests_deeper("<div></div><br>" * 4, 3)
    (True, False)
    """
    if html.count("<") <= limit:
        return False
    stack: list[str] = []
    opened: Counter[str] = Counter()
    for found in _TAG.finditer(html):
        tag = found[2].lower()
        if tag in _FLAT:
            continue
        if not found[1]:
            stack.append(tag)
            opened[tag] += 1
            if len(stack) > limit:
                return True
        elif opened[tag]:
            while (closed := stack.pop()) != tag:
                opened[closed] -= 1
            opened[tag] -= 1
    return False
