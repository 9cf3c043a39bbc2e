"""Refuses, in linear time, a page that is so large, deep or crowded with attributes that the parser would stall."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from rrspider.parsing.documents.tree import INLINE_TAGS, VOID_TAGS

MEGABYTE = 2**20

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

TOO_MANY = "too many elements (RRSPIDER_MAX_HTML_SIZE)"
FEW_TAGS = 2000  # however these are nested, the tree fits in memory

_FORMATTING = ("b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u")
_FORMATTING_TAG = re.compile(rf"<(/?)(?:{'|'.join(_FORMATTING)})[\s>]", re.IGNORECASE)
_MARKUP = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)[^<>]*?(/?)(?:>|(?=<)|\Z)|<!--")
_VOID = VOID_TAGS | {"body", "head", "html"}  # these are never nested
_RAW = {tag: re.compile(f"</{tag}", re.IGNORECASE) for tag in ("script", "style", "textarea", "title")}
_COMMENT_END = re.compile("-->")
_WALLS = ("table", "object", "marquee", "applet", "template")  # no end tag reaches past one of these
# A start tag closes the open element of its own kind, unless one of these lies between them.
_SIBLINGS = {
    "a": ("td",),
    "dd": ("dl", "li", "td"),
    "li": ("ul", "ol", "dd", "td"),
    "option": ("select",),
    "p": ("td", "button", "div", "li"),
    "tbody": (),
    "td": (),
    "tr": (),
}
_CLEARING = ("td", "tr", "tbody", *_WALLS)  # formatting ends with these
_KINDS = {"dt": "dd", "th": "td", "thead": "tbody", "tfoot": "tbody"}


class Unreadable(ValueError):
    """Bytes that give no document. The message is a short reason without particulars, fit to be counted."""


@dataclass(frozen=True)
class Limits:
    html_bytes: int = 10 * MEGABYTE
    nesting: int = 10_000  # the parser takes quadratic time in the depth

    @property
    def elements(self) -> int:
        """An element takes some 600 bytes of memory, and even a bare table spends 16 bytes of HTML on one."""
        return self.html_bytes // 16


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


def check_markup(html: str, limits: Limits) -> None:
    """Raise `Unreadable` if the tree would be too deep or too large, by a rough copy of HTML's rules for closing."""
    tags = html.count("<")
    if tags > limits.elements and tags - html.count("</") > limits.elements:
        raise Unreadable(TOO_MANY)
    if tags <= limits.nesting and (tags <= FEW_TAGS or _unclosed(html) * tags <= limits.elements):
        return
    stack, at = _Stack(), 0
    while found := _MARKUP.search(html, at):
        at, tag = found.end(), (found[2] or "").lower()
        if not tag or (tag in _RAW and not found[1] and not found[3]):
            end = _RAW.get(tag, _COMMENT_END).search(html, at)
            at = end.end() if end else at if tag == "title" else len(html)
        elif found[1]:
            stack.close(_KINDS.get(tag, tag))
        elif tag not in _VOID and not (found[3] and stack.top_of("svg", "math") >= 0):
            stack.open(_KINDS.get(tag, tag), found[0])
            if len(stack.tags) > limits.nesting:
                raise Unreadable("nested too deeply (RRSPIDER_MAX_NESTING)")
            if stack.copies > limits.elements:
                raise Unreadable(TOO_MANY)


def _unclosed(html: str) -> int:
    return sum(-1 if slash else 1 for slash in _FORMATTING_TAG.findall(html))


class _Stack:
    def __init__(self) -> None:
        self.tags: list[str] = []
        self.copies = 0  # the parser opens formatting that a block's end cut off again in every later block
        self._sources: list[str] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # under "": the blocks
        self._cut_off: defaultdict[str, set[str]] = defaultdict(set)

    def open(self, tag: str, source: str) -> None:
        if tag in _SIBLINGS and self._places[tag]:
            self.close(tag, _SIBLINGS[tag])
        self._places[tag].append(len(self.tags))
        if tag not in INLINE_TAGS:
            self._places[""].append(len(self.tags))
            if self._cut_off:
                self.copies += sum(map(len, self._cut_off.values()))
        self.tags.append(tag)
        self._sources.append(source)

    def close(self, tag: str, fences: tuple[str, ...] = ()) -> None:
        place = self.top_of(tag)
        if place < 0 and self._cut_off.get(tag):
            self._cut_off[tag].pop()
        if place < len(self.tags) - 1 and place < self.top_of(*_WALLS, *fences, "" if tag in INLINE_TAGS else tag):
            return
        while len(self.tags) > place >= 0:
            closed, source = self.tags.pop(), self._sources.pop()
            self._places[closed].pop()
            if closed not in INLINE_TAGS:
                self._places[""].pop()
            elif closed != tag and closed in _FORMATTING and tag not in _CLEARING:
                self._cut_off[closed].add(source)

    def top_of(self, *tags: str) -> int:
        return max((self._places[tag][-1] for tag in tags if self._places[tag]), default=-1)
