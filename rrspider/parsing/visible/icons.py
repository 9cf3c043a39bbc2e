"""Turns what icons show into text: a row of stars, a widget's label, a tick in a cell, an icon before a number."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import groupby

from rrspider.parsing.documents import Node
from rrspider.parsing.visible.nodes import Child, Copy, class_words, content_of, has_text, short_texts, words_in

MAX_LABEL = 60  # characters
MAX_FIGURE = 20
FULL_ROW = 5  # stars
MAX_ROW = 10

_RATING_CLASS = re.compile(r"(?:(?<![a-z])(?:stars?|rating)|Stars?|Rating)(?![a-z])")
ICON_TAGS = frozenset({"i", "span", "svg", "img", "li", "div", "em", "b", "p"})
_FILLED = frozenset({"on", "full", "filled", "fill", "active", "checked", "selected", "fas", "solid"})
_EMPTY = frozenset({"off", "empty", "o", "outline", "far", "inactive", "blank", "grey", "gray", "border"})
_POSITIONS = frozenset({"first", "last", "odd", "even", "one", "two", "three", "four", "five"})
_GRADED = re.compile(r"\d ?(?:stars?|out of|/ ?(?:5|10)\b|von|sur|étoiles?|Sterne|estrellas)", re.IGNORECASE)
_EXACT = re.compile(r"(?<![\d(])\d(?:[.,]\d\d?\b| (?:from|of|out of)\b|/)")  # the rating is written beside the stars
_NAME = re.compile(r"[^\W\d_]+(?: [^\W\d_]+){0,2}")

Look = frozenset[str]  # the words in an icon's classes and file name


def label_as_text(node: Node, parent: Node) -> Node | None:
    """Return a copy with its aria-label or title as its text, if that is all that a widget or an icon says."""
    label = " ".join((node.attrs.get("aria-label") or node.attrs.get("title") or "").split())
    if not label or len(label) > MAX_LABEL or node.tag not in ICON_TAGS or node.tag == "img":
        return None
    if (texts := short_texts(node, MAX_ROW)) is None or any(map(str.isalnum, "".join(texts))):
        return None
    attrs = {name: value for name, value in node.attrs.items() if name not in ("aria-label", "title")}
    tag = "span" if node.tag == "svg" else node.tag
    is_widget = node.attrs.get("role") in ("meter", "progressbar") or is_rating(node)
    if _GRADED.search(label) or (is_widget and any(map(str.isdigit, label))):
        return Copy(node, [label], attrs, tag)
    if len(parent.children) > FULL_ROW or node.find("img") or node.find("a"):
        return None
    siblings = content_of(parent)
    if len(siblings) == 1 and parent.tag in ("td", "dd", "th", "dt"):
        return Copy(node, [label], attrs, tag)
    if len(siblings) == 2 and siblings[0] is node and _NAME.fullmatch(label) and _is_figure(siblings[1]):
        return Copy(node, [f"{label}:"], {"class": "label"}, "span")
    return None


def is_rating(node: Node) -> bool:
    return _names_rating(node.attrs.get("class", ""))


def is_star(node: Node) -> bool:
    return is_rating(node) and _is_icon(node)


class StarCounter:
    """Counts the filled icons in the ratings of one page.

    Five icons that look alike may be all filled or all empty. They are counted at the end, if another rating of the
    page has shown that icons of that look are filled.
    """

    def __init__(self) -> None:
        self.rows = 0
        self._filled: set[tuple[str, Look]] = set()  # with their parent's class
        self._undecided: list[tuple[tuple[str, Look], Copy, list[Child]]] = []

    def count(self, node: Node) -> Node | None:
        """Return a copy of `node` with a number in place of its row of stars, or None if it has no such row."""
        children = content_of(node) if short_texts(node, MAX_LABEL) is not None else []
        icons = next((list(run) for is_icon, run in groupby(children, _is_icon) if is_icon), [])
        stars = [icon for icon in icons if isinstance(icon, Node)]
        if not stars or len(stars) > MAX_ROW or (len(stars) < 3 and len(stars) < len(children)):
            return None
        looks = [_look(star) for star in stars]
        is_named = is_rating(node)
        if not all(not look.isdisjoint(("star", "rating")) for look in looks) and not (is_named and len(stars) >= 5):
            return None
        if _is_drawn_by_style(node, stars) or _EXACT.search(node.text()):
            return None
        self.rows += 1
        key = node.attrs.get("class", ""), looks[0]
        if (score := _score(looks)) is None:
            copy = Copy(node, node.children)
            self._undecided.append((key, copy, _with_score(node, stars, len(stars), is_named)))
            return copy
        if looks[0].isdisjoint(_EMPTY | {"half"}):
            self._filled.add(key)
        return Copy(node, _with_score(node, stars, score, is_named))

    def finish(self) -> None:
        for key, copy, children in self._undecided:
            if key in self._filled:
                copy.children = children


@lru_cache(8192)
def _names_rating(classes: str) -> bool:
    return _RATING_CLASS.search(classes) is not None


def _is_figure(child: Child) -> bool:
    text = "".join(short_texts(child, MAX_FIGURE) or ())
    return text[:1].isdigit()


def _is_icon(child: Child) -> bool:
    return isinstance(child, Node) and child.tag in ICON_TAGS and not has_text(child)


def _look(icon: Node) -> Look:
    words: set[str] = set()
    for one in icon.elements():
        words |= class_words(one) | words_in(one.attrs.get("src", "")[-MAX_LABEL:].rpartition("/")[2])
    return frozenset(word for word in words if not word.isdigit()) - _POSITIONS


def _is_drawn_by_style(row: Node, stars: list[Node]) -> bool:
    """Return whether a width says how much is filled, or each icon is a row of stars itself."""
    return any("width" in one.attrs.get("style", "") and "%" in one.attrs["style"] for one in (row, *stars)) or any(
        len(content_of(star)) > 2 for star in stars
    )


def _score(looks: list[Look]) -> float | None:
    """Return how many icons are filled, or None if their looks don't say."""
    whole = [look for look in looks if "half" not in look]
    halves = (len(looks) - len(whole)) / 2
    runs = [(look, len(list(run))) for look, run in groupby(whole)]
    if len(runs) == 2 and len(looks) in (FULL_ROW, MAX_ROW):
        is_reversed = len(runs[0][0] & _EMPTY) > len(runs[1][0] & _EMPTY)
        return runs[1 if is_reversed else 0][1] + halves
    if len(runs) != 1 or len(looks) < 3 or not runs[0][0].isdisjoint(_EMPTY):
        return None
    return len(whole) + halves if halves or len(looks) < FULL_ROW or not runs[0][0].isdisjoint(_FILLED) else None


def _with_score(row: Node, stars: list[Node], score: float, is_named: bool) -> list[Child]:
    start, end = row.children.index(stars[0]), row.children.index(stars[-1]) + 1
    if is_named and len(stars) == len(content_of(row)):
        return [f"{score:g}"]
    return [*row.children[:start], Copy(row, [f"{score:g}"], {"class": "rating"}, "span"), *row.children[end:]]
