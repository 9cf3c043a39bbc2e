"""A page's main text is one field, however many pieces its markup has."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from rrspider.fields.blocks import roles_of
from rrspider.fields.candidates import Column, Table
from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.values.kinds import kind_of

MIN_TEXT = 500  # characters on a page
MOST = 0.75  # of a page's prose lies in the element that is its main text
WHOLE = 0.85  # of that element's prose in one column: then there is nothing to put together
STEADY = 0.8


class MainText(NamedTuple):
    number: int  # of its element in the wrapper
    in_pieces: bool


def find_main_text(root: Table) -> MainText | None:
    """The deepest element outside any list that holds most of the prose which is no record's."""
    masses = {
        column: mass for table in _without_records(root) for column in table.columns if (mass := _prose_in(column))
    }
    total = sum(masses.values())
    if total < (MIN_TEXT * len(root.rows) if len(root.rows) > 1 else MIN_TEXT / 2):
        return None
    held: Counter[int] = Counter()
    for column, mass in masses.items():
        held.update(dict.fromkeys((step.number for step in column.place.steps), mass))
    largest = max(masses, key=masses.__getitem__)
    listed = {
        column.place.steps[len(table.place.steps)].number
        for table in root.tables
        for inner in table.walk()
        for column in inner.columns
        if column.place.steps
    }
    number = 0
    for step in largest.place.steps:
        if held[step.number] < MOST * total or step.number in listed:
            break
        number = step.number
    if largest in root.columns and masses[largest] >= WHOLE * (held[number] or total):
        return MainText(largest.place.steps[-1].number, False)
    records = [
        column for table in root.walk() if holds_records(table) and table.place.steps for column in table.columns
    ]
    if (
        sum(
            len(text)
            for column in records
            if column.is_text and (not number or column.is_inside({number}))
            for text in column.present
        )
        > total
    ):
        return None
    named = sum(
        mass
        for column, mass in masses.items()
        if any(step.strength in ("strong", "weak") for step in column.place.steps[-3:])
    )
    return None if named > total / 2 and len(root.rows) > 1 else MainText(number, True)


def _without_records(table: Table) -> list[Table]:
    return [table, *(one for inner in table.tables if not holds_records(inner) for one in _without_records(inner))]


def holds_records(table: Table) -> bool:
    """Whether it has more to each record than sections of a text have, with their heading and paragraphs."""
    steady = [one for one in table.columns if one.fill >= STEADY and one.distinct > 1]
    words = [one for one in steady if one.is_text]
    linked = any(one.place.attribute == "href" for one in steady)
    titled = len(words) == 2 and all(one.place.tags.isdisjoint({"h2", "h3", "h4"}) for one in words)
    return bool(table.place.embedded) or len(words) >= 3 or titled or (linked and bool(words))


def _prose_in(column: Column) -> int:
    if not column.is_text or not column.place.steps or (column.distinct == 1 < len(column.present)):
        return 0
    if any(step.tag in BOILERPLATE_TAGS or "cookie" in "".join(step.names) for step in column.place.steps):
        return 0
    mass = sum(len(text) for text in column.present if kind_of(text) == "prose")
    return mass // 4 if any(roles_of(step) - {"main"} for step in column.place.steps[-4:]) else mass
