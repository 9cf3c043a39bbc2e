"""A page as a few bags of words, one for each part of it."""

from __future__ import annotations

from bisect import bisect
from itertools import groupby, pairwise

from rrspider.junk.tokenizer import words_of
from rrspider.junk.visible_text import Outline
from rrspider.parsing.documents import Document

Features = dict[str, set[str]]  # part of the page -> its words and pairs of words, each counted once

# Those that a model counts. The whole "text" is for marks, and for the models of version 0.1.
PARTS = ("title", "heading", "lead", "lines", "links", "shape")

MAX_LINE = 200  # characters of a title, a heading or a block that is no prose
HEADINGS = 3
LEAD_CHARACTERS = 250
LINK_CHARACTERS = 600
_TEXT_STEPS = (40, 150, 400, 900, 1900)
_LINK_STEPS = (1, 30, 150, 600, 2000)
_ELEMENT_STEPS = (8, 25, 80, 250)


def features_of(document: Document) -> Features:
    outline = Outline(document)
    headings = sorted(outline.headings, key=lambda heading: heading[0])[:HEADINGS]
    start = headings[0][2] if headings else 0
    links = " ".join("".join(outline.links).split())
    lead = " ".join("".join(outline.text[start:]).split())
    text: list[str] = []
    lines: list[str] = []  # the text without its prose, which junk may have taken from anywhere
    for is_prose, blocks in groupby(outline.blocks(), lambda block: len(block) > MAX_LINE):
        words = words_of(" ".join(blocks))
        text += words
        lines += () if is_prose else words
    return {
        "title": _phrases(document.title[:MAX_LINE]),
        "heading": set().union(*(_phrases(text[:MAX_LINE]) for _, text, _ in headings)),
        "lead": _phrases(lead[:LEAD_CHARACTERS]),
        "text": _with_pairs(text),
        "lines": _with_pairs(lines),
        "links": set(words_of(links[:LINK_CHARACTERS])),
        "shape": _shape(outline, len(links)),
    }


def _phrases(text: str) -> set[str]:
    return _with_pairs(words_of(text))


def _with_pairs(words: list[str]) -> set[str]:
    return {*words, *map(" ".join, pairwise(words))}


def _shape(outline: Outline, linked: int) -> set[str]:
    return {
        _step("text", outline.length, _TEXT_STEPS),
        _step("link text", linked, _LINK_STEPS),
        _step("elements", len(outline.tags), _ELEMENT_STEPS),
    }


def _step(name: str, value: int, steps: tuple[int, ...]) -> str:
    place = bisect(steps, value)
    return f"{name} under {steps[place]}" if place < len(steps) else f"{name} from {steps[-1]}"
