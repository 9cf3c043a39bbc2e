"""Tells whether two values say the same, and whether two records with one key are the same record."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from rrspider.parsing.values.kinds import is_relative_time

# Columns that say where in a list a record stood, and so differ between two lists that both have it.
PLACEMENT = frozenset({"group", "position", "rank"})

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_ELLIPSIS = re.compile(r"[^\W\d_]* ?\[?(?:\.\.\.|…)\]?$")


def same_value(one: str, other: str) -> bool:
    """Return whether one text has all the words of the other, in a row: a list may shorten or embellish a value.

    >>> same_value("A Light in the at...", "A light in the attic"), same_value("from £5.00", "£5.00")
    (True, True)
    >>> same_value("£5", "£55"), same_value("1 March 2027", "11 March 2027"), same_value("£5", "")
    (False, False, False)
    """
    shorter, longer = sorted((" ".join(_WORD.findall(_ELLIPSIS.sub("", x.casefold()))) for x in (one, other)), key=len)
    return one == other or (bool(shorter) and f" {shorter} " in f" {longer} ")


def disagreements(one: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
    """Return the fields in which two records say different things. Without any, and with one key, they are one.

    >>> disagreements({"title": "Aida", "date": "1 May", "rank": "1"}, {"title": "Aida", "date": "2 May", "rank": "7"})
    ['date']
    """
    pairs = ((name, text, other.get(name)) for name, text in one.items() if name not in PLACEMENT)
    return [name for name, a, b in pairs if is_comparable(a) and is_comparable(b) and not same_value(a, str(b))]


def is_comparable(value: object) -> bool:
    """A link may have a list's tracking parameters or an image's size, and "2 hours ago" moves while we crawl."""
    return isinstance(value, str) and bool(value) and not value.startswith("http") and not is_relative_time(value)
