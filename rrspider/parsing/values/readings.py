"""Text that can be read in two ways, and how a column settles which."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Generic, TypeVar

T = TypeVar("T")

# A column follows one convention if this share of the values that show one agree: a stray typo doesn't unsettle it.
AGREEMENT = 0.95


class Way(Enum):
    """A convention. Numbers: a decimal point, or a comma. Dates: day first, or month first."""

    FIRST = 1
    SECOND = 2
    MIXED = 3


@dataclass(frozen=True, slots=True)
class Readings(Generic[T]):
    """A value as each way reads it. At least one does."""

    first: T | None
    second: T | None

    @property
    def shows(self) -> Way | None:
        """The way, if only one fits."""
        return Way.FIRST if self.second is None else Way.SECOND if self.first is None else None

    @property
    def ambiguous(self) -> bool:
        return self.shows is None and self.first != self.second

    def map(self, change: Callable[[T], T]) -> Readings[T]:
        return Readings(*(None if value is None else change(value) for value in (self.first, self.second)))

    def by(self, way: Way | None) -> T | None:
        """Return the value in a column that is written this way.

        None if that leaves it open, or it is written otherwise.
        """
        if way in (Way.FIRST, Way.SECOND):
            return self.first if way is Way.FIRST else self.second
        return None if self.ambiguous else self.second if self.first is None else self.first


def settle(votes: Iterable[tuple[Way | None, int]]) -> Way | None:
    """Return the way that the values show, each with its count. None if none shows any."""
    shown = [(way, count) for way, count in votes if way]
    if not shown:
        return None
    first = sum(count for way, count in shown if way is Way.FIRST) / sum(count for _, count in shown)
    return Way.FIRST if first >= AGREEMENT else Way.SECOND if first <= 1 - AGREEMENT else Way.MIXED
