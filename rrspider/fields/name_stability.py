"""Names last: a column whose values are an earlier field's takes over that field's name and shape."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rrspider.fields.candidates import Column, Table
from rrspider.fields.field import Data, Field
from rrspider.fields.plan import Plan
from rrspider.parsing.values.kinds import essence

AGREEMENT = 0.5  # more than this share of the earlier values must be found again; the others have really changed
Values = dict[int, Counter[str]]  # by sample


def fields_in(records: Sequence[Data], known: Sequence[Field]) -> list[Field]:
    """The fields of earlier data, as `known` describes them where it does."""
    described = {field.name: field for field in known}
    fields = []
    for name in dict.fromkeys(name for record in records for name in record):
        values: list[Any] = [record.get(name) for record in records]
        field = described.get(name) or Field(name, "earlier", any(isinstance(value, list) for value in values))
        inner = [one for value in values if isinstance(value, list) for one in value if isinstance(one, dict)]
        fields.append(replace(field, children=fields_in(inner, field.children)) if inner else field)
    return fields


def carry_over(table: Table, records: Sequence[tuple[int, Data]], fields: Sequence[Field]) -> dict[Table, list[Plan]]:
    """Mark the heirs of `fields`. Returns, by table, the plans of those whose shape has to be bent."""
    bent: dict[Table, list[Plan]] = defaultdict(list)
    samples = {page for page, _ in records}
    for field in fields:
        if field.children:
            inner = [
                (page, one) for page, record in records for one in _entries(record, field) if isinstance(one, dict)
            ]
            if heir := _heir_of_list(table, inner, field, samples):
                heir.heir_of, heir.junk = field, False
                bent |= carry_over(heir, inner, field.children)
    taken: set[Column] = set()
    for _, field, column, lists in _matches(table, records, [field for field in fields if not field.children], samples):
        if any(one.heir_of is field for one in taken) or column in taken:
            continue
        taken.add(column)
        column.heir_of = field
        if field.is_list or lists:
            paths = [()]
            for inner_table in lists:
                paths = [outer + path for outer in paths for path in inner_table.paths]  # type: ignore[misc]
            bent[table].append(Plan(replace(field), column.sources, list(paths)))
            (lists[0] if lists else column).junk = True
        else:
            column.junk = False
    return bent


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
    for page, value in zip(table.pages, column.essences, strict=True):
        if value and page in samples:
            values[page][value] += 1
    return values


def _agreement(earlier: Values, now: Values) -> float:
    """The share of the earlier values that are there again. More values than before on a page count against it."""
    pages = [page for page, values in earlier.items() if values]
    found = sum(
        (earlier[page] & now[page]).total() / max(earlier[page].total(), now[page].total() / 2)
        for page in pages
        if page in now
    )
    return found / max(len(pages), 1)


def _reachable(table: Table, lists: tuple[Table, ...] = ()) -> Iterator[tuple[Column, tuple[Table, ...]]]:
    yield from ((column, lists) for column in table.columns)
    for inner in table.tables:
        if inner.heir_of is None and len(lists) < 2:
            yield from _reachable(inner, (*lists, inner))


def _matches(
    table: Table, records: Sequence[tuple[int, Data]], fields: list[Field], samples: set[int]
) -> list[tuple[float, Field, Column, tuple[Table, ...]]]:
    """Each field with each column that could be its heir, the likeliest first."""
    columns = [
        (column, lists, _values(column, lists[-1] if lists else table, samples)) for column, lists in _reachable(table)
    ]
    matches = []
    for field in fields:
        earlier = _earlier_values(records, field)
        texts = {value for _, record in records for value in _entries(record, field) if isinstance(value, str)}
        for column, lists, now in columns:
            if (agreement := _agreement(earlier, now)) > AGREEMENT:
                same_name = any(name == field.name for name, _ in column.names)
                same_text = len(texts.intersection(column.present)) / len(texts)
                new = sum(not earlier.get(page) for page in now) / len(samples)
                ties = (
                    0.1 * same_name
                    + 0.05 * same_text
                    + 0.05 * (field.is_list == bool(lists))
                    + 0.02 * (not column.junk)
                    - 0.1 * new
                )
                matches.append((agreement + ties + column.score / 1000, field, column, lists))
    return sorted(matches, key=lambda match: -match[0])


def _heir_of_list(table: Table, records: list[tuple[int, Data]], field: Field, samples: set[int]) -> Table | None:
    leaves = [_earlier_values(records, child) for child in field.children if not child.children]
    best, most = None, 0.0
    for inner in table.tables:
        if inner.heir_of is None:
            columns = [_values(column, inner, samples) for column in inner.columns]
            agreements = [max((_agreement(earlier, now) for now in columns), default=0.0) for earlier in leaves]
            if (score := sum(one for one in agreements if one > AGREEMENT)) > most:
                best, most = inner, score
    return best
