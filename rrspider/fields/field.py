"""What the rest of the program knows of a column."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, TypeAlias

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
