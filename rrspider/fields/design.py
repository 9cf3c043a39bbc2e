"""From all candidates to the fields of an item."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rrspider.fields.blocks import Blocks
from rrspider.fields.breadcrumbs import add_category
from rrspider.fields.candidates import Table
from rrspider.fields.constants import drop_constants
from rrspider.fields.facts import merge_alternatives, merge_duplicates
from rrspider.fields.features import describe
from rrspider.fields.field import Data, Field
from rrspider.fields.groups import join_sections
from rrspider.fields.layout import Layout
from rrspider.fields.lists import flatten, hoist_facts, join_first_entries, merge_lists
from rrspider.fields.main_list import heaviest_list, is_detail_page, is_made_of
from rrspider.fields.name_stability import carry_over, fields_in
from rrspider.fields.naming import Namer, class_prefixes
from rrspider.fields.opinions import find_opinions
from rrspider.fields.pairs import pair_labels
from rrspider.fields.plan import Plan
from rrspider.fields.scoring import score
from rrspider.fields.selection import choose
from rrspider.fields.splitting import split_columns
from rrspider.fields.titles import find_record_title, find_title
from rrspider.fields.units import join_units


class Design(NamedTuple):
    plans: list[Plan]  # of the fields, and of the best columns that were left out
    main_list: str | None


def design(root: Table, earlier: Sequence[Data | None] = (), reserved: Sequence[Field] = ()) -> Design:
    """Return the fields for these candidates.

    :param earlier: for each sample, what its URL gave before. A column with such values takes over their name.
    :param reserved: the fields whose names no other column may get.
    """
    blocks, heaviest = find_facts(root)
    for _, column, features in describe(root, blocks, heaviest):
        column.score = score(features)
    return finish(root, blocks, heaviest, earlier, reserved)


def find_facts(root: Table) -> tuple[Blocks, list[Table]]:
    """Turn slots into named facts, in place. Return the page's blocks, and the way to its heaviest list."""
    join_units(root)
    drop_constants(root)
    pair_labels(root)
    flatten(root)
    hoist_facts(root)
    for table in root.walk():
        split_columns(table)
    title, prefixes = find_title(root), class_prefixes(root)
    parents = {inner: table for table in root.walk() for inner in table.live_tables}
    for table in reversed(list(root.walk())):
        join_first_entries(table)
        merge_duplicates(table)
        Namer(table, prefixes).propose()
        merge_alternatives(table)
        merge_lists(table)
        if table.paths:
            find_record_title(table)
            find_opinions(table, parents[table])
        Namer(table, prefixes).propose()
    add_category(root)
    blocks = Blocks(root, title and next((column for column in root.live if column.is_title), None))
    if heaviest := heaviest_list(root, blocks):
        join_sections([root, *heaviest][-2], heaviest[-1])
        for table in [root, *heaviest][:-3:-1]:
            Namer(table, prefixes).propose()
    return blocks, heaviest


def finish(
    root: Table, blocks: Blocks, heaviest: list[Table], earlier: Sequence[Data | None], reserved: Sequence[Field]
) -> Design:
    main = heaviest if heaviest and not is_detail_page(root, heaviest[-1], blocks) else []
    for table in main:
        table.is_main = True
    for column in root.live:
        column.score *= not (heaviest and is_made_of(column, heaviest[-1]))
    choose(root, blocks)
    records = [(page, data) for page, data in enumerate(earlier) if data]
    reshaped = carry_over(root, records, fields_in([data for _, data in records], reserved)) if records else {}
    layout = Layout(root, reshaped)
    plans = layout.plans(root, reserved)
    return Design(plans, ".".join(map(layout.names.__getitem__, main)) if main and main[-1] in layout.names else None)
