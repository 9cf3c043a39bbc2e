"""A main list that the template cuts into sections, under headings of its own, is one list."""

from __future__ import annotations

from dataclasses import replace

from rrspider.fields.candidates import Column, Table, distance
from rrspider.fields.plan import Source

SAME_SHAPE = 0.75  # of two lists' usual columns stand at the same place in their records
MAX_DISTANCE = 6  # steps through the tree from one section to the next

Shape = tuple[tuple[tuple[str, tuple[str, ...], int], ...], str, int]


def join_sections(above: Table, main: Table) -> None:
    sections = [one for one in above.live_tables if one is main or _is_section(one, main)]
    if len(sections) < 2:
        return
    sections.sort(key=lambda table: table.place.position)
    headings = [
        Source(_fullest(one).sources[0].key, constant=one.place.heading) for one in sections if one.place.heading
    ]
    columns = {_shape(column, main): column for column in main.live}
    named = _by_name(main)
    for section in sections:
        if section is not main:
            for column in section.live:
                name = column.names[0].text
                namesake = named.get(name) if _by_name(section).get(name) is column else None
                if twin := columns.get(_shape(column, section)) or namesake:
                    twin.sources = twin.sources + column.sources
                else:
                    main.columns.append(columns.setdefault(_shape(column, section), column))
            main.tables += section.live_tables
            above.tables.remove(section)
    main.paths = [path for section in sections for path in section.paths]
    if len({source.constant for source in headings}) > 1:
        main.columns.append(Column(headings, [], _fullest(main).place, label="section", label_strength="header"))
    main.label, main.place = "", replace(main.place, heading="")
    main.load(above)


def _fullest(table: Table) -> Column:
    return max(table.live, key=lambda column: column.fill)


def _shape(column: Column, table: Table) -> Shape:
    steps = column.place.steps[len(table.place.steps) :]
    way = tuple((step.tag, step.names, step.order * (depth > 0)) for depth, step in enumerate(steps))
    return way, column.place.attribute, column.part


def _by_name(table: Table) -> dict[str, Column]:
    """Return the fullest usual column of each name."""
    usual = (one for one in table.live if one.fill > 0.5 and not one.whole and one.names[0].source != "none")
    return {column.names[0].text: column for column in sorted(usual, key=lambda one: one.fill)}


def _is_continuation(table: Table, main: Table) -> bool:
    """Return whether a list has the main one's parent and fields, as results after a box of pictures do."""
    mine, theirs = _by_name(table).keys(), _by_name(main).keys()
    is_beside = bool(table.place.steps) and table.place.steps == main.place.steps
    return is_beside and len(mine & theirs) >= max(3, SAME_SHAPE * len(mine | theirs))


def _is_section(table: Table, main: Table) -> bool:
    if table.place.embedded or main.place.embedded or distance(table.place, main.place) > MAX_DISTANCE:
        return False
    if _is_continuation(table, main):
        return True
    shapes = [
        [_shape(column, one) for column in one.live if column.fill > 0.5 and not column.whole] for one in (table, main)
    ]
    mine, theirs = map(set, shapes)
    distinct = len(mine) == len(shapes[0]) and len(theirs) == len(shapes[1])
    return distinct and len(mine & theirs) >= max(2, SAME_SHAPE * len(mine | theirs))
