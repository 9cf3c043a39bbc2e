"""A unit stays with its number, also where the page gives each an element of its own."""

from __future__ import annotations

import re
from itertools import pairwise

from rrspider.fields.candidates import Column, Table, distance
from rrspider.fields.plan import Source
from rrspider.parsing.values.kinds import find_currency

_UNIT = re.compile(r"[^\W\d_]{1,9}\.?(?:/[^\W\d_]{1,4})?|[%°€£$\"']|°[CF]")
_NOT_UNITS = frozenset("and at by for from in of on or the to x".split())  # noqa: SIM905
_INLINE = frozenset({"#text", "span", "b", "strong", "i", "em", "small", "sup", "sub", "abbr", "bdi", "data"})
MAX_UNITS = 6  # different ones in a column


def join_units(table: Table) -> None:
    texts = table.shown_texts
    for first, second in pairwise(texts):
        if {first.kind, second.kind} & {"number", "year"} and first in table.columns and _share_a_line(first, second):
            if second.kind in ("number", "year") and all(
                text.rstrip(".") == find_currency(text) for text in first.present
            ):
                _join(table, second, first, second.sources[0]._replace(before=first.sources[0].key))
            elif first.kind == "number" and _all_match(second, _UNIT) and not _is_label(second):
                _join(table, first, second, first.sources[0]._replace(after=second.sources[0].key))
    for inner in table.tables:
        join_units(inner)


def _share_a_line(one: Column, other: Column) -> bool:
    apart = [
        step
        for step in (*one.place.steps, *other.place.steps)
        if (step in one.place.steps) != (step in other.place.steps)
    ]
    together = sum(bool(a and b) for a, b in zip(one.values, other.values, strict=True))
    inline = distance(one.place, other.place) <= 4 and all(step.tag in _INLINE for step in apart)
    return inline and together >= 0.8 * min(len(one.present), len(other.present))


def _all_match(column: Column, pattern: re.Pattern[str]) -> bool:
    return column.distinct <= MAX_UNITS and all(
        pattern.fullmatch(text) and text not in _NOT_UNITS for text in set(column.present)
    )


def _is_label(word: Column) -> bool:
    """As "Weight" is in "Age <b>35</b> Weight <b>80</b>". Units are written in lower case, or are short."""
    return word.present[0].istitle() and len(word.present[0]) > 2


def _join(table: Table, number: Column, unit: Column, source: Source) -> None:
    number.sources = [source]
    number.set_values([source.read(row) for row in table.rows])
    table.columns.remove(unit)
