"""Which column is the page's title. No kind of value shows that, but its place and its echoes do."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import mean

from rrspider.schema.columns import Column
from rrspider.schema.kinds import KINDS

HEADING = 0.6
LEADING = 0.62  # the first text of a record, where nothing is a heading
CORE = 0.9
MIN_VARIETY = 0.6
MIN_AGREEMENT = 0.8
MIN_PAGES = 3


def title_signs(columns: Sequence[Column]) -> dict[Column, float]:
    texts = [column for column in columns if _could_be_title(column)]
    headings = [column for column in texts if column.field.origin == "heading" or column.name == ("title",)]
    signs = dict.fromkeys(headings, HEADING) or {column: LEADING for column in texts[:1] if not column.labelled}
    for heading in headings:
        for column in texts:
            if column is not heading and _is_core(column, heading):
                signs[column], signs[heading] = CORE, -CORE
    return signs


def _could_be_title(column: Column) -> bool:
    if column.many or column.label or not column.texts or column.variety < MIN_VARIETY:
        return False
    return mean(map(KINDS["title"].allows, column.texts)) >= MIN_AGREEMENT


def _is_core(column: Column, heading: Column) -> bool:
    """The heading is this column's text within words that never change, or within words for search engines."""
    pairs = [(own[0], other[0]) for own, other in zip(column.pages, heading.pages, strict=True) if own and other]
    frames = [other.replace(own, "\0") for own, other in pairs if own in other and own != other]
    if len(frames) < max(MIN_AGREEMENT * len(heading.texts), 1):
        return False
    if "h1" not in heading.field.hints and {"title", "name", "h"} & column.context:
        return True
    return len(frames) >= MIN_PAGES and len(set(frames)) == 1
