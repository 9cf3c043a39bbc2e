"""A finished table, as the writers get it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum

Cell = str | int | Decimal | date | None


class Kind(StrEnum):
    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    DATE = "date"
    DATETIME = "datetime"
    INSTANT = "instant"  # a time with its offset from UTC


@dataclass(frozen=True)
class Source:
    """The page that some data is from."""

    id: str
    url: str
    fetched_at: str
    template: str
    language: str = ""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = Kind.TEXT
    refers_to: str | None = None  # the table whose `id` it holds
    longest: int = 0  # characters in the longest of a site's texts


@dataclass(frozen=True)
class Table:
    """Its first column is the key, `id`. Its name is safe as a file name."""

    name: str
    title: str  # the template, and the path of the list
    columns: Sequence[Column]
    count: int
    rows: Callable[[], Iterator[Sequence[Cell]]]

    def narrowed(self, limit: int) -> list[Table]:
        """This table, cut into several with the same keys if it has more columns than a format allows."""
        starts = range(1, max(len(self.columns), 2), limit - 1)
        if len(starts) == 1:
            return [self]
        return [self._slice(number, slice(start, start + limit - 1)) for number, start in enumerate(starts, 1)]

    def _slice(self, number: int, part: slice) -> Table:
        return replace(
            self,
            name=self.name if number == 1 else f"{self.name}___{number}",  # no other name has three underscores
            columns=[self.columns[0], *self.columns[part]],
            rows=lambda: ([row[0], *row[part]] for row in self.rows()),
        )


def as_text(cell: Cell) -> str:
    """
    >>> as_text(Decimal("0.00000050")), as_text(date(2024, 3, 1)), as_text(None)
    ('0.00000050', '2024-03-01', '')
    """
    if isinstance(cell, date):
        return cell.isoformat()
    return "" if cell is None else f"{cell:f}" if isinstance(cell, Decimal) else str(cell)
