"""What the rest of the program knows of a field, of its values, and of an item's data."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeAlias

from rrspider.parsing.documents import Node

Data: TypeAlias = "dict[str, str | list[str] | list[Data] | None]"


@dataclass
class Field:
    name: str
    origin: str = ""  # of the name: label, header, embedded, heading, class, kind, link, position
    is_list: bool = False
    children: list[Field] = field(default_factory=list)  # of a list of records
    hints: tuple[str, ...] = ()  # the label as written, keys, classes, ids and the tag, the most telling first
    fill: float = 1.0  # the share of the samples (or of their records) that had it
    samples: tuple[str, ...] = ()  # a few of its values, if it was left out
    role: str = ""  # what a fitted model took it for, such as "price", whatever its name

    def to_json(self) -> dict[str, Any]:
        stored = vars(self) | {"children": [child.to_json() for child in self.children], "hints": list(self.hints)}
        del stored["samples"], stored["role"]
        stored |= {"role": self.role} if self.role else {}
        return stored | ({"samples": list(self.samples)} if self.samples else {})

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Field:
        children = [cls.from_json(child) for child in stored["children"]]
        hints, samples = tuple(stored["hints"]), tuple(stored.get("samples", ()))
        return cls(
            stored["name"],
            stored["origin"],
            stored["is_list"],
            children,
            hints,
            stored["fill"],
            samples,
            stored.get("role", ""),
        )


class Origin(StrEnum):
    SHOWN = "shown"
    ATTRIBUTE = "attribute"
    STATED = "stated"  # for machines: in the page's embedded data, or its <title>


class Value(str):
    """A text with its origin, its element in the page's own tree, and its page's language."""

    __slots__ = ("language", "node", "origin")

    origin: Origin
    node: Node | None
    language: str

    def __new__(cls, text: str, origin: Origin, node: Node | None, language: str) -> Value:
        value = super().__new__(cls, text)
        value.origin, value.node, value.language = origin, node, language
        return value

    def with_text(self, text: str) -> Value:
        """Return a part or another spelling of this value, from the same place."""
        return Value(text, self.origin, self.node, self.language)


def records_in(data: Data, path: str) -> list[Data]:
    """Return the records at a dotted path. Each also gets the texts of the group that it is in, such as its heading.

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
