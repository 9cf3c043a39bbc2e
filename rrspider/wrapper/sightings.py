"""Where each string of a page stands, and whether the markup there makes it look like a label."""

from __future__ import annotations

import re
from typing import NamedTuple

from rrspider.documents import Node
from rrspider.wrapper.tokens import CONTROLS, INLINE, UNWRAPPED, first_texts

MAX_LABEL_LENGTH = 48
MAX_LABEL_WORDS = 6
MAX_TEXTS = 6000  # of one sample: a longer page only repeats itself
MAX_CHILDREN = 400
PREFIX = re.compile(r"([^\W\d_][^:：.,;!?\"]{0,38}\.?)\s?(?::\s+|：\s*|:(?=[^\W\d]|[$£€]))(?=\S)")
DIGITS = re.compile(r"\d+")
_LETTER = re.compile(r"[^\W\d_]")
_LABEL_CLASS = re.compile(r"(?:^|[\s_-])(?:label|lbl|key|term)(?:$|\s)|[a-z]Label\b")
_HEADINGS = frozenset({"a", "h1", "h2", "h3", "title"})
CAPTIONS = frozenset({"h2", "h3", "h4", "h5", "h6", "th", "dt", "b", "strong", "label"})  # may be a label in pieces
BOLD = frozenset({"b", "strong"})


class Sighting(NamedTuple):
    text: str
    page: int
    place: tuple[str, ...]  # the nearest elements around it
    marked: bool  # the markup says that it is a label: <th>, <dt>, a class, or a colon in the next string
    leads: bool  # it is the first of the two parts of a row, or bold at the start of one
    linked: bool  # in a link or a main heading


def could_be_label(text: str) -> bool:
    """
    >>> could_be_label("ISBN-13:"), could_be_label("12:"), could_be_label("It was the best of times, it was:")
    (True, False, False)
    """
    return len(text) <= MAX_LABEL_LENGTH and text.count(" ") < MAX_LABEL_WORDS and _LETTER.search(text) is not None


class Walk:
    def __init__(self, page: int) -> None:
        self.page = page
        self.sightings: list[Sighting] = []
        self.ids: set[str] = set()

    def visit(self, node: Node, place: tuple[str, ...], marked: bool, leads: bool, linked: bool) -> None:
        if "id" in node.attrs:
            self.ids.add(DIGITS.sub("", node.attrs["id"]))
        children = [child for child in node.children[:MAX_CHILDREN] if not isinstance(child, str) or child.strip()]
        if len(children) > 1 and node.tag in CAPTIONS and could_be_label(text := " ".join(first_texts(node, 6))):
            self._see(
                text,
                place,
                marked and node.tag == "th",
                False,
                linked or (node.find("a") is not None and node.tag == "dt"),
            )
        if len(children) > 1 and not (marked and len(children) == 2):
            marked = leads = False
        for index, child in enumerate(children):
            if len(self.sightings) >= MAX_TEXTS:
                return
            after = children[index + 1] if index + 1 < len(children) else None
            if isinstance(child, str):
                self._see(" ".join(child.split()), place, marked and index == 0, leads, linked)
            elif child.tag in UNWRAPPED:
                self.visit(child, place, (marked and index == 0) or _marks_label(child, after, children), leads, linked)
            elif child.tag not in CONTROLS:
                column = index if child.tag == "td" else min(index, 1) if len(children) == 2 else ""
                step = f"{child.tag}.{DIGITS.sub('', child.attrs.get('class', ''))}:{column}"
                first = index == 0 and after is not None and _may_lead(child, after, children)
                is_marked = (marked and index == 0) or _marks_label(child, after, children)
                self.visit(child, (*place[-3:], step), is_marked, leads or first, linked or child.tag in _HEADINGS)

    def _see(self, text: str, place: tuple[str, ...], marked: bool, leads: bool, linked: bool) -> None:
        self.sightings.append(Sighting(text, self.page, place, marked or text[-1] in ":：", leads, linked))


def _may_lead(node: Node, after: Node | str, row: list[Node | str]) -> bool:
    """The first of two cells, or bold words with more after them on their line."""
    return (node.tag == "td" and len(row) == 2) or (
        node.tag in BOLD and (isinstance(after, str) or after.tag in INLINE)
    )


def _marks_label(node: Node, after: Node | str | None, row: list[Node | str]) -> bool:
    if after is None:
        return False
    following = (
        [after.lstrip()] if isinstance(after, str) else first_texts(after, 1) if after.tag in ("td", "span") else []
    )
    if following and following[0][0] in ":：":
        return True
    if node.tag == "th":  # not a row's heading before several cells, and not a column's
        tags = [cell.tag for cell in row if isinstance(cell, Node)]
        return isinstance(after, Node) and after.tag == "td" and tags.count("td") <= tags.count("th")
    return node.tag == "dt" or _LABEL_CLASS.search(node.attrs.get("class", "")) is not None
