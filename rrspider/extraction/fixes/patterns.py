"""The regular expressions that cut an example out of its text, and might do the same on other pages."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product

from rrspider.extraction.fixes.locations import Location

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


def patterns_for(location: Location) -> dict[str, float]:
    """Each pattern with what it is worth. The empty one keeps the whole text."""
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
    """Only the most telling anchors are safe: where the value is missing, a vaguer one finds its neighbour."""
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
    return PER_ANCHOR_WORD * bool(re.search(r"[^\W\d_]", anchor))


def _generalised(text: str) -> str:
    r"""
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
