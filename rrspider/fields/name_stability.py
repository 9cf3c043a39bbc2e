"""Keeps names stable: a column with an earlier field's values takes over that field's name and shape."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rrspider.fields.candidates import Column, Table
from rrspider.fields.field import Data, Field
from rrspider.fields.plan import Path, Plan, all_values
from rrspider.parsing.values.kinds import essence

AGREEMENT = 0.5  # more than this share of the earlier values must be found again; the others have really changed
FEW = 5  # samples: if more have another price and another place for it at once, it may be another thing's price
SOME = 0.2  # of them must then have kept theirs, which another thing's price would not show
Values = dict[int, Counter[str]]  # by sample


def fields_in(records: Sequence[Data], known: Sequence[Field]) -> list[Field]:
    """Return the fields of earlier data, as `known` describes them where it does."""
    described = {field.name: field for field in known}
    fields = []
    for name in dict.fromkeys(name for record in records for name in record):
        values: list[Any] = [record.get(name) for record in records]
        field = described.get(name) or Field(name, "earlier", any(isinstance(value, list) for value in values))
        inner = [one for value in values if isinstance(value, list) for one in value if isinstance(one, dict)]
        fields.append(replace(field, children=fields_in(inner, field.children)) if inner else field)
    return fields


def carry_over(table: Table, records: Sequence[tuple[int, Data]], fields: Sequence[Field]) -> dict[Table, list[Plan]]:
    """Mark the heirs of `fields`. Return, by table, the plans of those that need another shape than their heir has.

    The heir of a column that was left out gets its name, and is kept only on its own merits.
    """
    reshaped: dict[Table, list[Plan]] = defaultdict(list)
    samples = {page for page, _ in records}
    for field in fields:
        if field.children:
            inner = [
                (page, one) for page, record in records for one in _entries(record, field) if isinstance(one, dict)
            ]
            if heir := _heir_of_list(table, inner, field, samples):
                heir.heir_of, heir.junk = field, False
                reshaped |= carry_over(heir, inner, field.children)
    done: set[str] = set()
    for _, field, column, lists in _matches(table, records, [field for field in fields if not field.children], samples):
        if field.name in done or column.heir_of:
            continue
        done.add(field.name)
        column.heir_of = field
        column.kept |= not field.samples
        if lists or (field.is_list and not column.many):
            paths: list[Path] = [()]
            for inner_table in lists:
                paths = [outer + path for outer in paths for path in inner_table.paths]
            heirs = replace(field, samples=() if column.kept else field.samples)
            reshaped[table].append(Plan(heirs, column.sources, paths))
            (lists[0] if lists and column.kept and not lists[0].is_main else column).junk = True
        else:
            column.junk = False
            table.columns += [] if column in table.columns else [column]
    is_sale = any(column.role == "old_price" for column in table.live)
    for field in fields if not table.paths else ():
        if field.name not in done and (namesake := _namesake(table, field)):
            agreement = _agreement(_earlier_values(records, field), _values(namesake, table, samples))
            if is_sale or len(samples) < FEW or agreement >= SOME:
                namesake.heir_of = field
    return reshaped


def _namesake(table: Table, field: Field) -> Column | None:
    """Return the heir of a price, description or title whose value changed with its place: the only one there is."""
    if field.name not in ("price", "description", "title") or field.is_list:
        return None
    free = [one for one in table.live if one.kept and not one.heir_of]
    found = [one for one in free if one.names[0].text == field.name]
    if not found and field.name == "price":
        found = [one for one in free if one.kind == "price" and not one.label and one.role != "old_price"]
    return found[0] if len(found) == 1 else None


def _entries(record: Data, field: Field) -> list[Any]:
    value = record.get(field.name)
    return list(value) if isinstance(value, list) else [value] if value else []


def _earlier_values(records: Sequence[tuple[int, Data]], field: Field) -> Values:
    values: Values = defaultdict(Counter)
    for page, record in records:
        values[page].update(essence(one) for one in _entries(record, field) if isinstance(one, str))
    return values


def _values(column: Column, table: Table, samples: set[int]) -> Values:
    values: Values = defaultdict(Counter)
    for page, row, value in zip(table.pages, table.rows, column.essences, strict=True):
        if value and page in samples:
            values[page].update(map(essence, all_values(column.sources, row)) if column.many else [value])
    return values


def _agreement(earlier: Values, now: Values) -> float:
    """Return the share of the earlier values that are there again.

    More values than before on a page count against it.
    """
    pages = [page for page, values in earlier.items() if values]
    found = sum(
        (earlier[page] & now[page]).total() / max(earlier[page].total(), now[page].total() / 2)
        for page in pages
        if page in now
    )
    return found / max(len(pages), 1)


def _reachable(table: Table, lists: tuple[Table, ...] = ()) -> Iterator[tuple[Column, tuple[Table, ...]]]:
    yield from ((column, lists) for column in table.columns)
    yield from ((column, lists) for column in table.wholes if not column.role)
    for inner in table.tables:
        if inner.heir_of is None and len(lists) < 2:
            yield from _reachable(inner, (*lists, inner))


def _matches(
    table: Table, records: Sequence[tuple[int, Data]], fields: list[Field], samples: set[int]
) -> list[tuple[float, Field, Column, tuple[Table, ...]]]:
    """Return each field with each column that could be its heir, the likeliest first."""
    columns = [
        (column, lists, _values(column, lists[-1] if lists else table, samples)) for column, lists in _reachable(table)
    ]
    holders = defaultdict(list)
    for index, (_, _, now) in enumerate(columns):
        for value in {value for values in now.values() for value in values}:
            holders[value].append(index)
    matches = []
    for field in fields:
        earlier = _earlier_values(records, field)
        texts = {value for _, record in records for value in _entries(record, field) if isinstance(value, str)}
        indexes = {index for values in earlier.values() for value in values for index in holders.get(value, ())}
        for column, lists, now in (columns[index] for index in sorted(indexes)):
            if field.name == "price" and column.role == "old_price":
                continue  # what was the price is struck out now
            if (agreement := _agreement(earlier, now)) > AGREEMENT:
                same_name = any(name == field.name for name, _ in column.names)
                same_text = len(texts.intersection(column.present)) / len(texts)
                new = sum(not earlier.get(page) for page in now) / len(samples)
                ties = (
                    (0.1 if same_name else 0)
                    + 0.05 * same_text
                    + (0.05 if field.is_list == bool(lists) else 0)
                    + (0 if column.junk else 0.02)
                    - 0.1 * new
                    - (1 if field.samples else 0)
                )
                matches.append((agreement + ties + column.score / 100, field, column, lists))
    return sorted(matches, key=lambda match: -match[0])


def _heir_of_list(table: Table, records: list[tuple[int, Data]], field: Field, samples: set[int]) -> Table | None:
    leaves = [_earlier_values(records, child) for child in field.children if not child.children]
    best, most = None, 0.0
    for inner in table.tables:
        if inner.heir_of is None:
            columns = [_values(column, inner, samples) for column in (*inner.columns, *inner.wholes)]
            agreements = [max((_agreement(earlier, now) for now in columns), default=0.0) for earlier in leaves]
            if (score := sum(one for one in agreements if one > AGREEMENT)) > most:
                best, most = inner, score
    return best
