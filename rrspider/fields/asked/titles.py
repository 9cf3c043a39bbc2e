"""Which column is the page's title. No kind of value shows that, but its place and its echoes do."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from statistics import mean

from rrspider.fields.asked.columns import Column
from rrspider.fields.asked.kinds import KINDS

HEADING = 0.6
LEADING = 0.62  # the first text of a record, where nothing is a heading
CORE = 0.9
MIN_VARIETY = 0.6
MIN_AGREEMENT = 0.8
MIN_PAGES = 3
MIN_CORE = 0.15  # of the heading's length
MAX_BRAND_WORDS = 3


def title_signs(columns: Sequence[Column]) -> dict[Column, float]:
    texts = [column for column in columns if _could_be_title(column)]
    headings = [column for column in texts if column.field.origin == "heading" or column.name == ("title",)]
    signs = dict.fromkeys(headings, HEADING) or {column: LEADING for column in texts[:1] if not column.labelled}
    for heading in headings:
        for column in texts:
            if column is not heading and _is_core(column, heading):
                signs[column], signs[heading] = CORE, -CORE
    return signs


def opens_title(column: Column, signs: Mapping[Column, float]) -> float:
    """The share of pages whose title starts with the column's few words, as a product's does with its brand."""
    title = max(signs, key=signs.__getitem__, default=None)
    if title is None or column in signs or not (pairs := _pairs(column, title)):
        return 0.0
    return mean(
        own[0].isalpha() and len(own.split()) <= MAX_BRAND_WORDS and other.lower().startswith(f"{own.lower()} ")
        for own, other in pairs
    )


def _could_be_title(column: Column) -> bool:
    if column.many or column.label or not column.texts or column.variety < MIN_VARIETY:
        return False
    return mean(map(KINDS["title"].allows, column.texts)) >= MIN_AGREEMENT


def _is_core(column: Column, heading: Column) -> bool:
    """The heading is this column's text within words that never change, or within words for search engines."""
    pairs = [(own, other) for own, other in _pairs(column, heading) if MIN_CORE * len(other) <= len(own) < len(other)]
    frames = [other.replace(own, "\0") for own, other in pairs if own in other]
    if len(frames) < max(MIN_AGREEMENT * len(heading.texts), 1):
        return False
    if heading.unseen and {"title", "name", "h"} & column.context:
        return True
    return len(frames) >= MIN_PAGES and len(set(frames)) == 1


def _pairs(column: Column, other: Column) -> list[tuple[str, str]]:
    return [(own[0], theirs[0]) for own, theirs in zip(column.pages, other.pages, strict=True) if own and theirs]
