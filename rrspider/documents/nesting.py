"""How deeply a page nests, found in linear time before the parser takes quadratic time over it."""

from __future__ import annotations

import re
from collections import defaultdict

from rrspider.documents.tree import INLINE_TAGS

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
_KINDS = {"dt": "dd", "th": "td", "thead": "tbody", "tfoot": "tbody"}


def nests_deeper(html: str, limit: int) -> bool:
    """Whether more than `limit` elements are open at once, by a rough copy of HTML's rules for closing them.

    >>> nests_deeper("<div>" * 4, 3), nests_deeper("<div></div><br>" * 4, 3)
    (True, False)
    """
    if html.count("<") <= limit:
        return False
    stack, at = _Stack(), 0
    while found := _MARKUP.search(html, at):
        at, tag = found.end(), (found[2] or "").lower()
        if not tag or (tag in _RAW and not found[1] and not found[3]):
            end = _RAW.get(tag, _COMMENT_END).search(html, at)
            at = end.end() if end else at if tag == "title" else len(html)
        elif found[1]:
            stack.close(_KINDS.get(tag, tag))
        elif tag not in _VOID and not (found[3] and stack.top_of("svg", "math") >= 0):
            stack.open(_KINDS.get(tag, tag))
            if len(stack.tags) > limit:
                return True
    return False


class _Stack:
    def __init__(self) -> None:
        self.tags: list[str] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)  # under "": the blocks

    def open(self, tag: str) -> None:
        if tag in _SIBLINGS and self._places[tag]:
            self.close(tag, _SIBLINGS[tag])
        self._places[tag].append(len(self.tags))
        if tag not in INLINE_TAGS:
            self._places[""].append(len(self.tags))
        self.tags.append(tag)

    def close(self, tag: str, fences: tuple[str, ...] = ()) -> None:
        place = self.top_of(tag)
        if place < len(self.tags) - 1 and place < self.top_of(*_WALLS, *fences, "" if tag in INLINE_TAGS else tag):
            return
        while len(self.tags) > place >= 0:
            closed = self.tags.pop()
            self._places[closed].pop()
            if closed not in INLINE_TAGS:
                self._places[""].pop()

    def top_of(self, *tags: str) -> int:
        return max((self._places[tag][-1] for tag in tags if self._places[tag]), default=-1)
