"""Refuses tags with so many attributes that the parser, which compares each with all the others, would stall."""

from __future__ import annotations

import re

from rrspider.parsing.documents.limits import Unreadable

MAX_ATTRIBUTES = 10_000  # in one tag; several crowded tags may together cost as much as one such
CROWDED = 200  # attributes; tags with fewer are not counted
STRETCH = MAX_ATTRIBUTES  # characters; a tag at the limit is at least twice as long
LARGE_PAGE = 2**18  # characters; a smaller page that has ">" in its values can cost a second or two at most

# HTML, section 13.2.5: the tokenizer's states from "before attribute name" to "after attribute value".
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?+"""
_RAW_TEXT = r"<(?P<raw>script|style|textarea|title)(?=[\s/>])"
_MERGED = r"<(?P<merged>html|body)(?=[\s/>])"  # all such tags add their attributes to one element
_FEW_ATTRIBUTES = rf"(?:{_ATTRIBUTE}){{0,{CROWDED}}}+[\s/]*+(?:>|\Z)"
_FLAGS = re.ASCII | re.IGNORECASE | re.DOTALL
_ORDINARY = re.compile(
    rf"(?:[^<]++|<!--.*?(?:-->|\Z)|<(?!/?[a-z])|(?!{_RAW_TEXT}|{_MERGED})</?[a-z][^\s/>]*+{_FEW_ATTRIBUTES})*+", _FLAGS
)
_TAG_NAME = re.compile(rf"{_RAW_TEXT}|{_MERGED}|</?[a-z][^\s/>]*+", _FLAGS)
_NEXT_ATTRIBUTE = re.compile(_ATTRIBUTE, _FLAGS)


def check_attributes(html: str) -> None:
    """Raise `Unreadable` for a page past the limit. It takes linear time, and next to none for most pages."""
    if len(html) < LARGE_PAGE and not _has_long_stretch(html):
        return
    at = cost = merged = 0
    while (ordinary := _ORDINARY.match(html, at)) and (tag := _TAG_NAME.match(html, ordinary.end())):
        at, count = tag.end(), merged if tag["merged"] else 0
        while attribute := _NEXT_ATTRIBUTE.match(html, at):
            at, count = attribute.end(), count + 1
            if cost + count**2 > MAX_ATTRIBUTES**2:
                raise Unreadable(f"too many attributes (the limit is {MAX_ATTRIBUTES:,} in a tag)")
        if tag["merged"]:
            merged = count
        else:
            cost += count**2
        if tag["raw"]:
            end = re.compile(f"</{tag['raw']}", re.IGNORECASE).search(html, at)
            at = end.start() if end else len(html)


def _has_long_stretch(html: str) -> bool:
    """Return whether some long part of the page has no ">", as inside a tag that reaches the limit."""
    return any(html.find(">", at, at + STRETCH) < 0 for at in range(0, len(html) - STRETCH, STRETCH))
