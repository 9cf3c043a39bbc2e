"""From all candidates to the fields of an item: weed, split, merge, rank, choose and name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rrspider.fields.candidates import Column, Table
from rrspider.fields.carrying import carry_over, fields_in
from rrspider.fields.field import Data, Field
from rrspider.fields.merging import drop_repeated_lists, merge_alternatives, merge_duplicates, merge_lists
from rrspider.fields.naming import Namer, hints_of, unique_name
from rrspider.fields.plan import Plan
from rrspider.fields.ranking import Ranker, find_record_title
from rrspider.fields.selection import choose, main_list
from rrspider.fields.splitting import split_columns
from rrspider.fields.weeding import drop_echoes, flatten, weed


class Design(NamedTuple):
    plans: list[Plan]
    main_list: str | None


def design(root: Table, earlier: Sequence[Data | None] = (), reserved: Sequence[Field] = ()) -> Design:
    weed(root, len(root.rows))
    flatten(root)
    for table in root.walk():
        split_columns(table)
    ranker, namer = Ranker(root), Namer(root)
    if ranker.title:
        drop_echoes(root, ranker.title)
    for table in reversed(list(root.walk())):
        _tidy(table, ranker, namer)
    main = main_list(root, ranker)
    records = [(page, data) for page, data in enumerate(earlier) if data]
    bent = carry_over(root, records, fields_in([data for _, data in records], reserved)) if records else {}
    choose(root, ranker)
    names: dict[Table, str] = {}
    plans = _plans(root, reserved, bent, names)
    return Design(plans, ".".join(names[table] for table in main) if main and main[-1] in names else None)


def _tidy(table: Table, ranker: Ranker, namer: Namer) -> None:
    """Merging needs names and ranks, and they in turn gain from what was merged."""
    _judge(table, ranker, namer)
    merge_alternatives(table)
    merge_duplicates(table)
    merge_lists(table)
    if table.paths:
        find_record_title(table)
    _judge(table, ranker, namer)
    drop_repeated_lists(table)


def _judge(table: Table, ranker: Ranker, namer: Namer) -> None:
    namer.propose(table)
    for column in table.live:
        column.score = ranker.score_column(column, table)
    for inner in table.live_tables:
        inner.score = ranker.score_list(inner, table)


def _plans(
    table: Table, reserved: Sequence[Field], bent: dict[Table, list[Plan]], names: dict[Table, str]
) -> list[Plan]:
    members: list[Column | Table] = [*table.live, *table.live_tables]
    members.sort(key=lambda member: -member.score)
    plans: dict[Column | Table, Plan] = {}
    taken = {field.name for field in reserved} | {plan.field.name for plan in bent.get(table, ())}
    taken |= {member.heir_of.name for member in members if member.heir_of}
    for member in sorted(members, key=lambda one: _naming_order(one, table)):
        heir_of = member.heir_of
        name, origin = (
            (heir_of.name, heir_of.origin) if heir_of else unique_name(member.names or [("items", "position")], taken)
        )
        taken.add(name)
        if isinstance(member, Column):
            field = Field(name, origin, hints=hints_of(member.names, member.places), fill=round(member.fill, 2))
            plans[member] = Plan(field, member.sources)
        else:
            known = next((field.children for field in reserved if field.name == name), [])
            plans[member] = _list_plan(
                member,
                Field(name, origin, True, fill=round(len(set(member.owners)) / len(table.rows), 2)),
                known,
                bent,
                names,
            )
    if table.paths:
        members.sort(key=lambda member: (not _leads(member), member.place.position))
    return [plans[member] for member in members] + bent.get(table, [])


def _naming_order(member: Column | Table, table: Table) -> tuple[bool, float]:
    is_part = (
        isinstance(member, Column)
        and member.whole is not None
        and member.names[:1] != []
        and member.names[0][1] == "position"
    )
    return is_part, member.place.position if is_part else -member.score


def _leads(member: Column | Table) -> bool:
    """A record's title comes first, except in a table, whose columns keep their order."""
    return isinstance(member, Column) and member.is_title and "td" not in {step.tag for step in member.place.steps[-3:]}


def _list_plan(
    table: Table, field: Field, reserved: Sequence[Field], bent: dict[Table, list[Plan]], names: dict[Table, str]
) -> Plan:
    hints = hints_of(table.names, [table.place])
    if len(table.live) == 1 and not table.live_tables and not table.heir_of and not table.is_main:
        column = table.live[0]
        return Plan(
            replace(field, hints=tuple(dict.fromkeys(hints + hints_of(column.names, column.places)))),
            column.sources,
            table.paths,
        )
    names[table] = field.name
    children = _plans(table, reserved, bent, names)
    return Plan(replace(field, hints=hints, children=[child.field for child in children]), [], table.paths, children)
