"""Finds where on a page an example stands, and the regular expressions that cut it out of its text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from itertools import product, takewhile
from typing import NamedTuple

from rrspider.extraction.fixes.selectors import UNSEEN_TAGS, Element, attribute_of, root_of, text_of, tidy
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import resolve

MAX_LOCATIONS = 12  # a value that stands in more places is told by its first ones
MAX_SURROUNDINGS = 300  # characters around a value that is part of a text; more is prose that merely mentions it
SHOWN_LENGTH = 100

_ELLIPSIS = re.compile(r"(?<=\S) ?(?:\.\.\.|…)$")
_STYLING = frozenset({"style", "class", "srcset", "width", "height"})
_QUOTES = str.maketrans("‘’“”–—\n", "''\"\"-- ")

MAX_ANCHOR_TOKENS = 4
NUMBER = r"\d+(?:[.,]\d+)*"
PER_ANCHOR_WORD = 0.04  # "Colour: " is a label and ": " is not; a word that varies shows in the share of pages
CUT = -0.1  # a whole text is the likelier meaning
SHAPED = 0.02
VAGUE = -0.9  # so it wins only if the label or unit is on hardly any other page, and so was none

_TOKEN = re.compile(rf"{NUMBER}|[^\W\d_]+|\s+|.")
_LABEL = re.compile(r"[^\W\d_] ?[:：]\s*$")
_UNIT = re.compile(r" ?[^\W\d_]")
_SEPARATOR = re.compile(r"[,;|/·•]|\s[-–—]\s")


class Location(NamedTuple):
    element: Element
    attribute: str  # or none, for its text
    text: str  # all of it
    span: tuple[int, int]  # the example's part
    after: Element | None = None  # the child whose tail the text is, if it is only one of the element's texts

    @property
    def whole(self) -> bool:
        return self.span == (0, len(self.text))

    @property
    def visible(self) -> bool:
        return not self.attribute and not self.element.xpath("ancestor::head")

    def spells(self, example: str) -> bool:
        """Return whether the page has the example in the very case in which it was given."""
        return _plain_quotes(self.text[slice(*self.span)]).split() == _plain_quotes(example).split()


def finder(example: str, whole_words: bool = True) -> re.Pattern[str]:
    """Return a pattern that finds the example in any case and spacing. An ending "..." stands for the rest."""
    start = _ELLIPSIS.sub("", _plain_quotes(example))
    body = r"\s*".join(map(re.escape, start.split()))
    if not whole_words:
        return re.compile(body, re.IGNORECASE)
    before = r"(?<!\d)(?<!\d[.,])" if start[:1].isdigit() else r"(?<![a-zà-ɏ])" if start[:1].isalpha() else ""
    after = r"(?!\d)(?![.,]\d)" if start[-1:].isdigit() else r"(?![a-zà-ɏ])" if start[-1:].isalpha() else ""
    return re.compile(before + body + (".*" if _ELLIPSIS.search(example) else after), re.IGNORECASE)


def is_example(text: str, example: str, base: str) -> bool:
    """Return whether the text is the example. A link may be given as the page's source has it."""
    return bool(finder(example).fullmatch(_plain_quotes(text))) or ("://" in text and text == resolve(base, example))


def _plain_quotes(text: str) -> str:
    """Return the text with quotes as typed on a keyboard, at the same length."""
    return text.translate(_QUOTES)


def locations_of(document: Document, example: str, within: Element | None = None) -> list[Location]:
    """Return where the example stands: whole texts before parts of texts, and what is visible before attributes."""
    pattern, root = finder(example), root_of(document) if within is None else within
    found = [*_in_texts(root, example), *_in_attributes(root, pattern, document.base)]
    near = [
        location for location in found if len(location.text) - location.span[1] + location.span[0] <= MAX_SURROUNDINGS
    ]
    return sorted(near, key=_unlikeliness)[:MAX_LOCATIONS]


def widened(location: Location) -> Iterator[Location]:
    """Yield the location, and the elements around it that hold nothing else. A list's other items may hold more."""
    yield location
    if location.whole and not location.attribute and location.after is None:
        for element in takewhile(lambda one: text_of(one) == location.text, location.element.iterancestors()):
            yield location._replace(element=element)


def nearest_text(document: Document, example: str) -> str:
    """Return the line of the page, or the run of words in one, that is most like the example."""
    lines = set(text_of(root_of(document)).splitlines())
    length = len(example.split())
    words = [line.split() for line in lines]
    runs = {" ".join(line[start : start + length]) for line in words for start in range(len(line) - length + 1)}
    texts = {text.lower()[:SHOWN_LENGTH]: text for text in sorted(lines | runs)}
    wanted = example.lower()[:SHOWN_LENGTH]
    matcher = SequenceMatcher(b=wanted)

    def rough(text: str) -> float:
        matcher.set_seq1(text)
        return matcher.quick_ratio()

    close = get_close_matches(wanted, sorted(texts, key=rough)[-200:], 1, 0)
    return texts[close[0]][:SHOWN_LENGTH] if close else ""


def _unlikeliness(location: Location) -> tuple[bool, bool, bool]:
    return not location.element.xpath("ancestor-or-self::h1"), not location.whole, bool(location.attribute)


def _in_texts(root: Element, example: str) -> Iterator[Location]:
    """Yield the smallest elements that hold the example. In the text of a larger one it may run into its label."""
    pattern, letters = finder(example), finder(example, whole_words=False)
    stack = [(root, text_of(root))]
    while stack:
        element, text = stack.pop()
        children = [(child, text_of(child)) for child in element.iterchildren("*") if child.tag not in UNSEEN_TAGS]
        stack += [(child, inner) for child, inner in reversed(children) if letters.search(_plain_quotes(inner))]
        holding = any(pattern.search(_plain_quotes(inner)) for _, inner in children)
        for child, _ in children:
            if found := pattern.search(_plain_quotes(tail := tidy(child.tail))):
                yield Location(element, "", tail, found.span(), child)
        if (not holding or pattern.search(tidy(element.text))) and (found := pattern.search(_plain_quotes(text))):
            yield Location(element, "", text, found.span())


def _in_attributes(root: Element, pattern: re.Pattern[str], base: str) -> Iterator[Location]:
    for element in root.iter("*"):
        for name in element.attrib:
            if name not in _STYLING and re.fullmatch(r"[a-z][a-z0-9_-]*", name):
                written = tidy(element.get(name))
                resolved = attribute_of(element, name, base)
                if written != resolved and pattern.fullmatch(written):
                    yield Location(element, name, resolved, (0, len(resolved)))
                elif found := pattern.search(_plain_quotes(resolved)):
                    yield Location(element, name, resolved, found.span())
        if found := pattern.search(classes := tidy(element.get("class"))):  # a rating is often only a class
            yield Location(element, "class", classes, found.span())


def patterns_for(location: Location) -> dict[str, float]:
    """Return each pattern with what it is worth. The empty one keeps the whole text."""
    start, end = location.span
    before, value, after = location.text[:start], location.text[start:end], location.text[end:]
    shapes = {_generalised(value): SHAPED} if re.search(r"\d", value) and len(_TOKEN.findall(value)) <= 9 else {}
    if location.whole:  # "2 baths" is told from "3 beds" by its unit
        return {"": 0.0} | {f"^({shape})$": CUT for shape in shapes if shape != NUMBER}
    lefts, rights = dict(_lefts(before)), dict(_rights(after))
    if _LABEL.search(before):
        lefts = _insisting(lefts)
    elif re.fullmatch(NUMBER, value) and _UNIT.match(after):
        rights = _insisting(rights)
    anything = {"(?s:.+?)" if "\n" in value else ".+?": 0.0}
    return {
        f"{left}({body}){right}": CUT + lefts[left] + worth + rights[right]
        for left, right in product(lefts, rights)
        for body, worth in (shapes | anything if left and right else shapes).items()
    }


def _insisting(anchors: dict[str, float]) -> dict[str, float]:
    """Return the anchors, with all but the most telling rated as vague.

    Only the most telling anchors are safe: where the value is missing, a vaguer one finds its neighbour.
    """
    best = max(anchors.values())
    return {anchor: worth if worth == best else VAGUE for anchor, worth in anchors.items()}


def _lefts(before: str) -> Iterator[tuple[str, float]]:
    yield "", 0.0
    line = before.rpartition("\n")[2] if before.rpartition("\n")[2].strip() else before
    if not before:
        yield "^", 0.0
    tokens = _TOKEN.findall(line.replace("\n", " ").rstrip())
    for count in range(1, min(len(tokens), MAX_ANCHOR_TOKENS) + 1):
        if not tokens[-count].isspace():
            anchor = "".join(tokens[-count:])
            opening = r"(?<!\w )\b" if count == len(tokens) and anchor[0].isalpha() else ""  # not "Frame Colour:"
            yield opening + _generalised(anchor) + r"\s*", _worth(anchor) + (SHAPED if opening else 0.0)
    if len(marks := _SEPARATOR.findall(line)) > 1 and line.rstrip().endswith(marks[-1].strip()):
        yield rf"^(?:.*?{_generalised(marks[-1])}){{{marks.count(marks[-1])}}}\s*", -SHAPED


def _rights(after: str) -> Iterator[tuple[str, float]]:
    yield "", 0.0
    line = after.partition("\n")[0].lstrip()
    if not line:
        yield r"(?:\n|$)", 0.0
    tokens = _TOKEN.findall(line)
    for count in range(1, min(len(tokens), MAX_ANCHOR_TOKENS - 1) + 1):
        if not tokens[count - 1].isspace():
            anchor = "".join(tokens[:count])
            yield r"\s*" + _generalised(anchor), _worth(anchor) / 2
    if tokens and not tokens[0][0].isalnum():
        yield rf"\s*(?:{_generalised(tokens[0])}|\n|$)", 0.0


def _worth(anchor: str) -> float:
    return PER_ANCHOR_WORD if re.search(r"[^\W\d_]", anchor) else 0.0


def _generalised(text: str) -> str:
    r"""Return a pattern for texts like this one.

    >>> print(_generalised("(3 beds)"))
    \(\d+(?:[.,]\d+)*\s*beds?\)
    """
    return "".join(map(_any_like, _TOKEN.findall(text)))


def _any_like(token: str) -> str:
    if token[0].isdecimal():
        return NUMBER
    if token.isspace():
        return r"\s*"
    return f"{token}?" if len(token) > 3 and token.endswith("s") else re.escape(token)
