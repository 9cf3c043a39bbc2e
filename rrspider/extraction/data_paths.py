"""Ways to look at an item's `data`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from rrspider.wrapper import Field

Data = dict[str, Any]  # a value is a text, None, a list of texts or a list of Data


def texts_of(value: Any) -> Iterator[str]:
    """Yield every text in a value.

    >>> list(texts_of({"a": "x", "b": None, "c": [{"d": "y"}]}))
    ['x', 'y']
    """
    if isinstance(value, str):
        yield value
    elif value:
        for part in value.values() if isinstance(value, dict) else value:
            yield from texts_of(part)


def filled_paths(data: Data, prefix: str = "") -> set[str]:
    """Return the dotted paths that have a value.

    >>> sorted(filled_paths({"a": "x", "b": None, "c": [{"d": None, "e": None}, {"d": "y", "e": None}]}))
    ['a', 'c', 'c.d']
    """
    paths = set()
    for name, value in data.items():
        if value:
            paths.add(prefix + name)
            if isinstance(value, list) and isinstance(value[0], dict):
                for record in value:
                    paths |= filled_paths(record, f"{prefix}{name}.")
    return paths


def columns_of(data: Data, prefix: str = "") -> dict[str, list[str]]:
    """Return the texts under each dotted path.

    >>> columns_of({"a": "x", "b": None, "c": [{"d": ["y", "z"]}, {"d": []}]})
    {'a': ['x'], 'c.d': ['y', 'z']}
    """
    columns: dict[str, list[str]] = {}
    for name, value in data.items():
        for part in value if isinstance(value, list) else [value]:
            if isinstance(part, str):
                columns.setdefault(prefix + name, []).append(part)
            elif part:
                for path, values in columns_of(part, f"{prefix}{name}.").items():
                    columns.setdefault(path, []).extend(values)
    return columns


def paths_of(fields: Sequence[Field], prefix: str = "") -> Iterator[tuple[str, Field]]:
    for field in fields:
        yield prefix + field.name, field
        yield from paths_of(field.children, f"{prefix}{field.name}.")


def padded(data: Data, fields: Sequence[Field]) -> Data:
    """Return the data with all these fields, in their order. What it lacks is null, or an empty list."""
    whole: Data = {}
    for field in fields:
        value = data.get(field.name)
        if field.children:
            whole[field.name] = [padded(one, field.children) if isinstance(one, dict) else one for one in value or ()]
        else:
            whole[field.name] = [] if value is None and field.is_list else value
    return whole | {name: value for name, value in data.items() if name not in whole}


def records_at(data: Data, path: str) -> list[Data]:
    """Return the records under a dotted path, or the data itself for an empty one.

    >>> records_at({"a": [{"b": [{"c": "1"}]}, {"b": [{"c": "2"}]}]}, "a.b")
    [{'c': '1'}, {'c': '2'}]
    """
    holders = [data]
    for step in filter(None, path.split(".")):
        holders = [one for holder in holders for one in holder.get(step) or () if isinstance(one, dict)]
    return holders
