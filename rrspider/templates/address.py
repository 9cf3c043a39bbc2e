"""What an address says about the kind of its page."""

from __future__ import annotations

import re
from typing import NamedTuple

_SUFFIX = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|do)$", re.IGNORECASE)
_INDEX = frozenset({"index", "default", ""})
_TOKEN = re.compile(r"[A-Z]+[a-z]*|[^\W\d_A-Z]+|\d+")
_DIGITS = re.compile(r"\d+")


class Address(NamedTuple):
    folder: frozenset[str] = frozenset()
    depth: frozenset[str] = frozenset()
    prefix: frozenset[str] = frozenset()  # the first word of its name
    suffix: frozenset[str] = frozenset()  # the last word, or the names in its query
    series: frozenset[str] = frozenset()  # all of it with its numbers blanked, if it has any


def segments_of(url: str) -> list[str]:
    """
    >>> segments_of("https://a.example/lamps/desk-7/index.html?x=1"), segments_of("https://a.example/")
    (['lamps', 'desk-7'], [])
    """
    segments = _SUFFIX.sub("", url.partition("?")[0].partition("#")[0]).split("/")[3:]
    if segments and segments[-1].lower() in _INDEX:
        segments.pop()
    return segments


def address_of(url: str) -> Address:
    """
    >>> [sorted(marks) for marks in address_of("https://a.example/2024/docs/classLamp-members.html?v=2")]
    [['0/docs'], ['3'], ['class'], ['?v'], ['0/docs/classLamp-members?v=0']]
    """
    segments = [_DIGITS.sub("0", segment) for segment in segments_of(url)]
    query = _DIGITS.sub("0", url.partition("?")[2])
    words = _TOKEN.findall(segments[-1]) if segments else []
    names = sorted({pair.partition("=")[0] for pair in query.split("&") if "=" in pair})
    suffix = ["?" + "&".join(names)] if names else words[-1:]
    shape = "/".join(segments) + (query and f"?{query}")
    numbered = [shape] if "0" in shape else []
    folder = ["/".join(segments[:-1])] if len(segments) > 1 else []
    return Address(*map(frozenset, (folder, [str(len(segments))], words[:1], suffix, numbered)))
