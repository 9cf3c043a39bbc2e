"""Finds the elements whose text may be one field, however many pieces their markup has."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from rrspider.fields.blocks import ASIDES, cues_of
from rrspider.fields.candidates import Column, Place, Step, Table
from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.values.kinds import kind_of

MIN_TEXT = 500  # characters on a page
MOST = 0.75  # of a page's prose lies in the element that is its main text
WHOLE = 0.85  # of that element's prose in one column: then there is nothing to put together
STEADY = 0.8
MAX_PIECES = 4  # of a short value, such as a price or a date
PROSE = 60  # characters


def whole_places(table: Table) -> Iterator[Place]:
    """Yield the elements of a table's rows in which several texts meet: a few short ones, or prose."""
    depth = len(table.place.steps)
    pieces: dict[tuple[Step, ...], list[Column]] = defaultdict(list)
    repeating = set()
    for inner in table.walk():
        repeating.add(inner.place.steps)
        for column in inner.columns:
            steps = column.place.steps if column.is_text else ()
            for end in range(depth + 1, len(steps) if inner is table else _own_depth(inner, table) + 1):
                pieces[steps[:end]] += [column] if steps else []
    for steps, columns in pieces.items():
        branches = {column.place.steps[len(steps)].number for column in columns}
        if (len(branches) > 1 or steps in repeating) and columns and _may_be_one_text(columns, table):
            yield Place(steps, min(column.place.position for column in columns), is_whole=True)


def _own_depth(inner: Table, table: Table) -> int:
    """Return how deep the elements around a nested list belong to the rows of `table`."""
    return next(len(one.place.steps) for one in table.live_tables if inner in one.walk())


def _may_be_one_text(pieces: list[Column], table: Table) -> bool:
    if table.is_main:
        return True
    if all("a" in one.place.tags for one in pieces) and not table.paths:
        return any(one.place.tags & {"h1", "h2"} for one in pieces) and len(pieces) <= MAX_PIECES
    prose = sum(len(text) for one in pieces if one.length > PROSE and one.distinct > 1 for text in one.present)
    is_prose = prose > MOST * sum(len(text) for one in pieces for text in one.present)
    is_alone = len(table.rows) == 1 and any(one.length > PROSE for one in pieces) and len(pieces) <= 4 * MAX_PIECES
    varies = len(table.rows) == 1 or any(one.distinct > 1 for one in pieces)
    return is_prose or is_alone or (varies and len(pieces) <= MAX_PIECES)


def find_main_text(root: Table) -> Place | None:
    """Return the deepest element outside any list that holds most of the prose which is no record's."""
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
        return largest.place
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
    if named > total / 2 and len(root.rows) > 1:
        return None
    if any(table.is_main and number in (0, *(step.number for step in table.place.steps)) for table in root.walk()):
        return None
    depth = next((n + 1 for n, step in enumerate(largest.place.steps) if step.number == number), 0)
    first = min(column.place.position for column in masses if not number or column.is_inside({number}))
    return Place(largest.place.steps[:depth] or (Step(0, "body"),), first, is_whole=True, heading=largest.place.heading)


def _without_records(table: Table) -> list[Table]:
    return [table, *(one for inner in table.tables if not holds_records(inner) for one in _without_records(inner))]


def holds_records(table: Table) -> bool:
    """Return whether it has more to each record than sections of a text have, with their heading and paragraphs."""
    steady = [one for one in table.columns if one.fill >= STEADY and one.distinct > 1]
    words = [one for one in steady if one.is_text]
    linked = any(one.place.attribute == "href" for one in steady)
    titled = len(words) == 2 and all(one.place.tags.isdisjoint({"h2", "h3", "h4"}) for one in words)
    return bool(table.place.embedded) or table.is_main or len(words) >= 3 or titled or (linked and bool(words))


def _prose_in(column: Column) -> int:
    if not column.is_text or not column.place.steps or (column.distinct == 1 < len(column.present)):
        return 0
    if any(step.tag in BOILERPLATE_TAGS or "cookie" in "".join(step.names) for step in column.place.steps):
        return 0
    mass = sum(len(text) for text in column.present if kind_of(text) == "prose")
    return mass // 4 if any(cues_of(step) & ASIDES for step in column.place.steps[-4:]) else mass
