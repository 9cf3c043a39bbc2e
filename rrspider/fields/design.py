"""From all candidates to the fields of an item: weed, split, merge, rank, choose and name."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rrspider.fields.boilerplate_filter import drop_echoes, drop_first_record, flatten, hoist_facts, weed
from rrspider.fields.candidates import Column, Table
from rrspider.fields.field import Data, Field
from rrspider.fields.groups import join_sections
from rrspider.fields.merging import drop_repeated_lists, merge_alternatives, merge_duplicates, merge_lists
from rrspider.fields.name_stability import carry_over, fields_in
from rrspider.fields.naming import Namer, class_prefixes
from rrspider.fields.ordering import in_reading_order
from rrspider.fields.plan import Plan
from rrspider.fields.prose import drop_pieces
from rrspider.fields.ranking import Ranker, discount_crowds
from rrspider.fields.selection import choose, main_list
from rrspider.fields.settling import hints_of, unique_name
from rrspider.fields.splitting import split_columns
from rrspider.fields.titles import find_record_title
from rrspider.fields.units import join_units


class Design(NamedTuple):
    plans: list[Plan]
    main_list: str | None


def design(root: Table, earlier: Sequence[Data | None] = (), reserved: Sequence[Field] = ()) -> Design:
    join_units(root)
    weed(root)
    flatten(root)
    hoist_facts(root)
    for table in root.walk():
        split_columns(table)
    ranker, prefixes = Ranker(root), class_prefixes(root)
    for table in reversed(list(root.walk())):
        _tidy(table, ranker, prefixes)
    drop_pieces(root)
    main = main_list(root, ranker)
    discount_crowds(root)
    if main:
        join_sections([root, *main][-2], main[-1])
        drop_first_record(root, main[-1])
    records = [(page, data) for page, data in enumerate(earlier) if data]
    bent = carry_over(root, records, fields_in([data for _, data in records], reserved)) if records else {}
    choose(root, bool(main))
    names: dict[Table, str] = {}
    plans = _plans(root, reserved, bent, names)
    return Design(plans, ".".join(names[table] for table in main) if main and main[-1] in names else None)


def _tidy(table: Table, ranker: Ranker, prefixes: frozenset[str]) -> None:
    """Merging needs names and ranks, and they in turn gain from what was merged."""
    _judge(table, ranker, prefixes)
    merge_duplicates(table)
    merge_alternatives(table)
    merge_duplicates(table)
    merge_lists(table)
    drop_echoes(table)
    if table.paths:
        find_record_title(table)
    _judge(table, ranker, prefixes)
    drop_repeated_lists(table)


def _judge(table: Table, ranker: Ranker, prefixes: frozenset[str]) -> None:
    Namer(table, prefixes).propose()
    for column in table.live:
        column.score = ranker.score_column(column, table)
    for inner in table.live_tables:
        inner.score = ranker.score_list(inner, table)


def _plans(
    table: Table, reserved: Sequence[Field], bent: dict[Table, list[Plan]], names: dict[Table, str]
) -> list[Plan]:
    members: list[Column | Table] = [*table.live, *table.live_tables]
    members.sort(key=lambda member: (-round(member.score), member.place.position))
    plans: dict[Column | Table, Plan] = {}
    taken = {field.name for field in reserved} | {plan.field.name for plan in bent.get(table, ())}
    taken |= {member.heir_of.name for member in members if member.heir_of}
    for member in members:
        heir_of = member.heir_of
        name, origin = (heir_of.name, heir_of.origin) if heir_of else unique_name(member, taken)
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
    return [plans[member] for member in in_reading_order(table)] + bent.get(table, [])


def _list_plan(
    table: Table, field: Field, reserved: Sequence[Field], bent: dict[Table, list[Plan]], names: dict[Table, str]
) -> Plan:
    names[table] = field.name
    hints = hints_of(table.names, [table.place])
    if len(table.live) == 1 and not table.live_tables and not table.heir_of:
        column = table.live[0]
        return Plan(
            replace(field, hints=tuple(dict.fromkeys(hints + hints_of(column.names, column.places)))),
            column.sources,
            table.paths,
        )
    children = _plans(table, reserved, bent, names)
    return Plan(replace(field, hints=hints, children=[child.field for child in children]), [], table.paths, children)
