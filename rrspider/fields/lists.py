"""Gives lists the shape that a reader sees, where the markup has another."""

from __future__ import annotations

from collections import defaultdict

from rrspider.fields.candidates import Column, Table
from rrspider.fields.facts import merge_alternatives
from rrspider.parsing.documents.tree import HEADING_TAGS

STEADY = 0.7  # of a true list's records share some field
MAX_BOXES = 12  # on a page: more are records


def flatten(table: Table) -> None:
    """Replace each list whose records hold nothing but a list, such as a grid's rows, by that list."""
    for index, inner in enumerate(table.tables):
        flatten(inner)
        if not inner.junk and not inner.live and len(inner.live_tables) == 1:
            table.tables[index] = _lift_only_list(inner)
        elif not inner.junk and len(inner.live_tables) == 1 and _only_has_subheadings(inner):
            table.tables.append(_lift_only_list(inner))
            inner.label = f"{inner.label} headings"


def _lift_only_list(holder: Table) -> Table:
    """Take the one list out of `holder`, and return it as a list of the table above."""
    only = holder.live_tables[0]
    holder.tables.remove(only)
    only.paths = [outer + path for outer in holder.paths for path in only.paths]
    only.owners = [holder.owners[owner] for owner in only.owners]
    only.label, only.is_main = only.label or holder.label, only.is_main or holder.is_main
    return only


def _only_has_subheadings(groups: Table) -> bool:
    """Return whether a list is plain lines, with a heading over some runs of them on some pages."""
    is_heading = all(not one.place.tags.isdisjoint(HEADING_TAGS) and one.fill < 1 for one in groups.live)
    return is_heading and not groups.is_main and groups.live_tables[0].value is not None


def hoist_facts(table: Table) -> None:
    """Move labelled values out of boxes that were taken for a list: one that a single box has is the page's."""
    for inner in table.live_tables:
        hoist_facts(inner)
        if len(inner.paths) > 1 or inner.is_main:
            continue
        has_records = any(column.fill > STEADY for column in inner.texts)
        single = [
            column
            for column in inner.texts
            if column.label_strength == "strong"
            and len({owner for owner, text in zip(inner.owners, column.values, strict=True) if text})
            == len(column.present)
        ]
        if has_records and (len(single) < 3 or len(inner.rows) > MAX_BOXES * len(table.rows)):
            continue
        for column in single:
            source = column.sources[0]._replace(within=inner.paths[0] + column.sources[0].within)
            column.sources = [source]
            column.set_values([source.read(row) for row in table.rows])
            inner.columns.remove(column)
            table.columns.append(column)
        inner.junk = not inner.live and not inner.live_tables


def merge_lists(table: Table) -> None:
    """Join lists of one name that never occur together, and a lone value of that name where the list is absent."""
    lone: dict[str, list[Column]] = defaultdict(list)
    for column in table.texts:
        if column.label and not column.is_embedded:
            lone[column.label].append(column)
    for main in (one for one in table.live_tables if one.is_main and not one.place.embedded):
        for inner in table.live_tables:
            if set(inner.owners).isdisjoint(main.owners) and _look_alike(inner, main):
                _join_lists(main, inner, table)
    groups: dict[str, list[Table]] = defaultdict(list)
    for inner in table.live_tables:
        if inner.names[0].source == "none" or inner.place.embedded or inner.is_main:
            continue
        group = groups[inner.names[0].text]
        if first := next((one for one in group if set(inner.owners).isdisjoint(one.owners)), None):
            _join_lists(first, inner, table)
        else:
            group.append(inner)
    for inner in (one for group in groups.values() for one in group if one.texts):
        for column in lone.pop(inner.label, ()):
            if () not in inner.paths and not any(column.values[row] for row in inner.owners):
                _add_entry(inner, max(inner.texts, key=lambda one: one.fill), column, table)


def _look_alike(one: Table, other: Table) -> bool:
    mine, theirs = (
        {(step.tag, step.names, column.place.attribute) for column in table.live for step in column.place.steps[-1:]}
        for table in (one, other)
    )
    return len(mine & theirs) >= max(2, STEADY * len(mine | theirs))


def _join_lists(first: Table, second: Table, above: Table) -> None:
    first.paths += second.paths
    first.columns += second.columns
    first.tables += second.tables
    above.tables.remove(second)
    first.load(above)
    merge_alternatives(first)


def join_replies(above: Table) -> None:
    """Make the replies that stand inside comments, and look like them, records of the same list."""
    for table in above.live_tables:
        join_replies(table)
        roles = {column.role: column for column in table.live if column.role}
        for replies in table.live_tables:
            if table.holds_opinions and replies.holds_opinions and _look_alike(table, replies):
                for column in replies.live:
                    if twin := roles.get(column.role):
                        twin.sources = twin.sources + column.sources
                table.paths = [*table.paths, *(outer + inner for outer in table.paths for inner in replies.paths)]
                table.tables.remove(replies)
                table.load(above)


def _add_entry(inner: Table, entries: Column, entry: Column, table: Table) -> None:
    inner.paths.insert(0, ())
    entries.sources = entries.sources + entry.sources
    table.columns.remove(entry)
    inner.load(table)
    filled = [n for n, value in enumerate(entries.values) if value]
    inner.rows = [inner.rows[n] for n in filled]
    inner.pages, inner.owners = [inner.pages[n] for n in filled], [inner.owners[n] for n in filled]
    for column in (*inner.columns, *inner.wholes):
        column.set_values([column.values[n] for n in filled])
    for below in inner.tables:
        below.load(inner)
