"""How deep and large a page's tree would be, found in linear time before the parser takes quadratic time."""

from __future__ import annotations

import re
from collections import defaultdict

from rrspider.parsing.documents.limits import Limits, Unreadable
from rrspider.parsing.documents.tree import INLINE_TAGS

TOO_MANY = "too many elements (RRSPIDER_MAX_HTML_SIZE)"
FEW_TAGS = 2000  # however these are nested, the tree fits in memory

_FORMATTING = ("b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u")
_FORMATTING_TAG = re.compile(rf"<(/?)(?:{'|'.join(_FORMATTING)})[\s>]", re.IGNORECASE)
_MARKUP = re.compile(r"<(/?)([a-zA-Z][^\s/<>]*)[^<>]*?(/?)(?:>|(?=<)|\Z)|<!--")
_VOID = frozenset(
    "area base basefont body br col embed frame head hr html img input link meta param source track wbr".split()  # noqa: SIM905
)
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


def check_markup(html: str, limits: Limits) -> None:
    """Raises `Unreadable` if the tree would be too deep or too large, by a rough copy of HTML's rules for closing."""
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
