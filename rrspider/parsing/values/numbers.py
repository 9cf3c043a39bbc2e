"""Reads numbers as any locale writes them. A text may be read in two ways, and its column settles which."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum
from typing import Generic, TypeVar

T = TypeVar("T")

# A column follows one convention if this share of the values that show one agree: a stray typo doesn't unsettle it.
AGREEMENT = 0.95

MAX_DIGITS = 15  # what a spreadsheet or a float holds exactly

MACHINE = "zxx"  # in place of a language, for a value that a page states for machines: it has a decimal point

_DECIMAL_COMMA = frozenset(
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no pl pt ro ru sk sl "  # noqa: SIM905
    "sq sr sv tr uk uz vi".split()
)
_POINT_REGIONS = frozenset({"ch", "li", "mx", "us", "pe", "do", "gt", "hn", "ni", "pa", "pr", "sv", "419"})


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


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    """Return the pattern of a number with these separators. Groups are of three, or Indian: 12,34,567."""
    grouped = rf"(?!0)\d{{1,3}}(?P<by>[{group} '])(?:(?:\d{{3}}(?P=by))*|(?:\d\d(?P=by))+)\d{{3}}"
    return re.compile(rf"(?P<whole>{grouped}|\d*)(?:[{decimal}٫](?P<part>\d+))?")


_POINT, _COMMA = _pattern(".", ",٬"), _pattern(",", ".")


def read_number(text: str, *, negative: bool = False) -> Readings[Decimal] | None:
    """Read digits and separators, both with a decimal point and with a decimal comma.

    >>> read_number("1,234")
    Readings(first=Decimal('1234'), second=Decimal('1.234'))
    >>> read_number("1 234,50").first is None
    True
    """
    if not 0 < sum(map(str.isdecimal, text)) <= MAX_DIGITS:
        return None
    first, second = _read(_POINT, text, negative), _read(_COMMA, text, negative)
    return None if first is None and second is None else Readings(first, second)


def way_of_language(language: str) -> Way | None:
    """Return how a page with this `lang` is likely to write numbers.

    >>> [way_of_language(tag) for tag in ("de", "de-CH", "en-GB", "")]
    [<Way.SECOND: 2>, <Way.FIRST: 1>, <Way.FIRST: 1>, None]
    """
    main, *regions = re.split("[-_]", language.lower())
    if not main:
        return None
    return Way.SECOND if main in _DECIMAL_COMMA and _POINT_REGIONS.isdisjoint(regions) else Way.FIRST


def is_whole(number: Decimal) -> bool:
    """Return whether it was written without decimals."""
    return number.as_tuple().exponent == 0


def _read(pattern: re.Pattern[str], text: str, negative: bool) -> Decimal | None:
    if not (found := pattern.fullmatch(text)):
        return None
    whole = found["whole"].replace(found["by"], "") if found["by"] else found["whole"]
    return Decimal(("-" if negative else "") + whole + (f".{found['part']}" if found["part"] else ""))
