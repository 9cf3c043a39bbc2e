"""From all candidates to the fields of an item."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rrspider.fields.blocks import Blocks
from rrspider.fields.candidates import PAGE_TITLE, Column, Table
from rrspider.fields.constants import drop_constants
from rrspider.fields.facts import merge_alternatives, merge_duplicates
from rrspider.fields.features import Describer, beside_title
from rrspider.fields.field import Data, Field
from rrspider.fields.layout import FieldLayout
from rrspider.fields.lists import flatten, hoist_facts, join_replies, merge_lists
from rrspider.fields.models import FACT, Features, chance
from rrspider.fields.name_stability import carry_over, fields_in
from rrspider.fields.naming import Namer, add_category, class_prefixes
from rrspider.fields.pairs import label_by_mentions, pair_labels
from rrspider.fields.plan import Plan
from rrspider.fields.roles import assign, likeliest_title, role_candidates
from rrspider.fields.selection import choose, describe_facts, is_hopeful
from rrspider.fields.splitting import join_units, split_columns


class Design(NamedTuple):
    plans: list[Plan]  # of the fields, and of the best columns that were left out
    main_list: str | None
    chances: dict[str, float]  # see `Table.chances`: those of the main list, or else of the page


def design(root: Table, earlier: Sequence[Data | None] = (), reserved: Sequence[Field] = ()) -> Design:
    """Return the fields for these candidates.

    :param earlier: for each sample, what its URL gave before. A column with such values takes over their name.
    :param reserved: the fields whose names no other column may get.
    """
    designer = Designer(root)
    designer.find_titles()
    designer.find_roles()
    designer.find_facts()
    designer.find_names()
    return designer.finish(earlier, reserved)


class Designer:
    """Takes the candidates through the decisions, in place. Each step's model is fitted on the steps before it."""

    def __init__(self, root: Table) -> None:
        self.root = root
        join_units(root)
        drop_constants(root)
        pair_labels(root)
        flatten(root)
        hoist_facts(root)
        for table in root.walk():
            split_columns(table)
        self._prefixes = class_prefixes(root)
        for table in reversed(list(root.walk())):
            merge_duplicates(table)
            Namer(table, self._prefixes).propose(table.live)
            merge_alternatives(table)
            merge_lists(table)
        self.blocks = Blocks(root)
        self.described: dict[Table, dict[Column, Features]] = {}
        for table in root.walk():
            self.described[table] = dict(Describer(table, role_candidates(table), self.blocks).describe())

    def with_roles(self) -> Iterator[Table]:
        return (table for table in self.root.walk() if table.has_roles)

    def find_titles(self) -> None:
        for table in self.with_roles():
            described = self.described[table]
            title = likeliest_title(described)
            for column, features in described.items():
                features.update(beside_title(column, title, table, self.blocks))

    def find_roles(self) -> None:
        for table in self.with_roles():
            assign(table, self.described[table])
        for column in self.root.columns:
            column.junk |= not column.role and column.sources[0].key == PAGE_TITLE
        join_replies(self.root)
        for table, namer in self.namers():
            namer.propose(column for column in table.live if column.role)
        add_category(self.root)

    def facts(self) -> Iterator[tuple[Table, Column, Features]]:
        described = {column: features for table in self.described.values() for column, features in table.items()}
        return describe_facts(self.root, self.blocks, described)

    def find_facts(self) -> None:
        for _, column, features in self.facts():
            column.score = chance(FACT, features)
        label_by_mentions(self.root, (column for column in self.root.live if is_hopeful(column, self.blocks)))

    def namers(self) -> Iterator[tuple[Table, Namer]]:
        return ((table, Namer(table, self._prefixes)) for table in reversed(list(self.root.walk())))

    def find_names(self) -> None:
        for table, namer in self.namers():
            namer.rank(column for column in table.live if is_hopeful(column, self.blocks))

    def finish(self, earlier: Sequence[Data | None], reserved: Sequence[Field]) -> Design:
        root = self.root
        choose(root, self.blocks)
        records = [(page, data) for page, data in enumerate(earlier) if data]
        reshaped = carry_over(root, records, fields_in([data for _, data in records], reserved)) if records else {}
        layout = FieldLayout(root, reshaped)
        plans = layout.plans(root, reserved)
        main = [table for table in root.walk() if table.is_main]
        path = ".".join(map(layout.names.__getitem__, main)) if main and main[-1] in layout.names else None
        return Design(plans, path, (main[-1] if path else root).chances)
