"""Looking into an item's data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from rrspider.fields.field import Data


def records_in(data: Data, path: str) -> list[Data]:
    """The records at a dotted path. Each also gets the texts of the group that it is in, such as its heading.

    >>> records_in({"days": [{"date": "1 May", "posts": [{"title": "a"}, {"title": "b"}]}]}, "days.posts")
    [{'title': 'a', 'date': '1 May'}, {'title': 'b', 'date': '1 May'}]
    """
    name, _, rest = path.partition(".")
    value = data.get(name)
    records: list[Data] = (
        [one if isinstance(one, dict) else {"text": one} for one in value] if isinstance(value, list) else []
    )
    if not rest:
        return records
    below = rest.partition(".")[0]
    return [
        record | {f"group_{key}" if key in record else key: shared for key, shared in group.items() if key != below}
        for group in records
        for record in records_in(group, rest)
    ]


def values_in(data: Data, above: str = "") -> Iterator[tuple[str, str]]:
    """Yield each text with its field's dotted path."""
    for name, value in data.items():
        for one in value if isinstance(value, list) else [value] if value else []:
            yield from values_in(one, f"{above}{name}.") if isinstance(one, dict) else [(above + name, one)]


def count_values(items: Iterable[Data], name: str) -> int:
    return sum(_count(data.get(name)) for data in items)


def _count(value: Any) -> int:
    if isinstance(value, list | dict):
        return sum(map(_count, value.values() if isinstance(value, dict) else value))
    return value is not None
