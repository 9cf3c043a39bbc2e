"""Says how an item is put together from a page's raw values. The columns that were left out have sample values."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from rrspider.fields.field import Data, Field, Value
from rrspider.parsing.values.amounts import first_amount

Row = dict[str, Any]  # key -> a text, or a list's rows
Path = tuple[str, ...]  # the keys that lead to a list's rows; empty for the row itself
PADDING = " :：|,;·•–—-»>="


class Source(NamedTuple):
    """A raw value, or a part of it."""

    key: str
    delimiters: tuple[str, ...] = ()  # to be found in this order
    part: int = 0  # which piece between them
    prefix: str = ""  # cut off where it is present
    suffix: str = ""
    lead: str = ""  # cut off the piece
    before: str = ""  # the key of its currency sign
    after: str = ""  # the key of its unit
    within: Path = ()  # the list that it was found in, though it is no record's
    constant: str = ""  # given in place of the value: in a wrapper of format 2, its section's heading
    entry: int = 0  # which of those in `within`; below zero, from the end

    def read(self, row: Row) -> str | None:
        if self.within:
            rows = [inner for inner in rows_at([self.within], row) if self.key in inner]
            row = rows[self.entry] if -len(rows) <= self.entry < len(rows) else {}
        text: str | None = row.get(self.key)
        if text is None:
            return None
        if type(text) is Value:
            return text.with_text(cut) if (cut := self._cut(text, row)) else None
        return self._cut(text, row)

    def _cut(self, text: str, row: Row) -> str | None:
        if self.constant:
            return self.constant
        if self.before or self.after:
            text = f"{row.get(self.before, '')}{text} {row.get(self.after, '')}".rstrip()
        if self.prefix or self.suffix:
            text = text.removeprefix(self.prefix).removesuffix(self.suffix).strip()
        if self.delimiters:
            found = pieces(text, self.delimiters)
            if found is None:
                return None
            text = found[self.part].strip().removeprefix(self.lead)
        return text or None


def pieces(text: str, delimiters: Sequence[str]) -> list[str] | None:
    """Cut a text at the delimiters.

    >>> pieces("Slade Gorton (R)", [" (", ")"]), pieces("Slade Gorton", [" (", ")"])
    (['Slade Gorton', 'R', ''], None)
    """
    found = []
    for delimiter in delimiters:
        piece, present, text = text.partition(delimiter)
        if not present:
            return None
        found.append(piece)
    return [*found, text]


def first_value(sources: Sequence[Source], row: Row) -> str | None:
    for source in sources:
        if (value := source.read(row)) is not None:
            return value
    return None


def value_above(sources: Sequence[Source], floor: Sequence[Source], row: Row) -> str | None:
    """Return the first value that is more than that of `floor`, as a former price is more than the price."""
    if not floor:
        return first_value(sources, row)
    least = first_value(floor, row)
    return next((text for text in all_values(sources, row) if least and first_amount(text) > first_amount(least)), None)


def all_values(sources: Sequence[Source], row: Row) -> list[str]:
    return list(dict.fromkeys(value for source in sources if (value := source.read(row))))


def rows_at(paths: Sequence[Path], row: Row) -> list[Row]:
    found = []
    for path in paths:
        rows = [row]
        for key in path:
            rows = [inner for outer in rows for inner in outer.get(key, ())]
        found += rows
    return found


@dataclass
class Plan:
    """One field: a text (sources), a list of texts (paths and sources) or a list of records (paths and children).

    A list without paths has an entry for each of its sources.
    """

    field: Field
    sources: list[Source] = dataclasses.field(default_factory=list)  # alternatives: the first that has a value counts
    paths: list[Path] = dataclasses.field(default_factory=list)
    children: list[Plan] = dataclasses.field(default_factory=list)
    floor: list[Source] = dataclasses.field(default_factory=list)  # see `value_above`

    @cached_property
    def key(self) -> str:
        """The raw value that it is, if it is no more than that, as most fields are."""
        plain = len(self.sources) == 1 and self.sources[0] == Source(self.sources[0].key)
        return self.sources[0].key if plain and not (self.paths or self.floor or self.field.is_list) else ""

    def read(self, row: Row) -> str | list[str] | list[Data] | None:
        if not self.paths:
            return all_values(self.sources, row) if self.field.is_list else value_above(self.sources, self.floor, row)
        rows = rows_at(self.paths, row)
        if self.children:
            return [record for inner in rows if any((record := assemble(self.children, inner)).values())]
        texts = [text for inner in rows if (text := first_value(self.sources, inner))]
        return texts if self.field.is_list else ", ".join(texts) or None  # it was one text before it was a list

    def keys(self) -> Iterator[str]:
        yield from (
            key
            for source in self.sources + self.floor
            for key in (source.key, source.before, source.after, *source.within)
            if key
        )
        yield from (key for path in self.paths for key in path)
        for child in self.children:
            yield from child.keys()

    def to_json(self) -> dict[str, Any]:
        return {
            "field": self.field.to_json() | {"children": []},
            "sources": _stored(self.sources),
            "paths": [list(path) for path in self.paths],
            "children": [child.to_json() for child in self.children],
        } | ({"floor": _stored(self.floor)} if self.floor else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Plan:
        children = [cls.from_json(child) for child in stored["children"]]
        described = Field.from_json(stored["field"])
        described.children = [child.field for child in children]
        paths = [tuple(path) for path in stored["paths"]]
        return cls(described, _loaded(stored["sources"]), paths, children, _loaded(stored.get("floor", [])))


def _stored(sources: Sequence[Source]) -> list[list[Any]]:
    return [[list(one) if isinstance(one, tuple) else one for one in source] for source in sources]


def _loaded(stored: list[list[Any]]) -> list[Source]:
    return [
        Source._make([*(tuple(one) if isinstance(one, list) else one for one in row), *Source("")[len(row) :]])
        for row in stored
    ]


def assemble(plans: Sequence[Plan], row: Row) -> Data:
    return {plan.field.name: row.get(plan.key) if plan.key else plan.read(row) for plan in plans}


def left_out_in(plans: Sequence[Plan], above: str = "") -> list[Field]:
    """Return the fields that were left out, each named by its dotted path. A whole list of records is one."""
    own = [replace(plan.field, name=above + plan.field.name) for plan in plans if plan.field.samples]
    kept = [plan for plan in plans if not plan.field.samples]
    return own + [field for plan in kept for field in left_out_in(plan.children, f"{above}{plan.field.name}.")]


def chosen(plans: Sequence[Plan], keep: Collection[str] = (), above: str = "") -> list[Plan]:
    """Return the plans without those that were left out, except for the paths in `keep`."""
    found = []
    for plan in plans:
        path = above + plan.field.name
        if plan.field.samples:
            found += [plan] if path in keep else []
        else:
            children = chosen(plan.children, keep, f"{path}.")
            field = replace(plan.field, children=[child.field for child in children])
            found.append(replace(plan, field=field, children=children))
    return found
