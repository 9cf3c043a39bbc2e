"""Numbers as any locale writes them."""

from __future__ import annotations

import re
from decimal import Decimal

from rrspider.parsing.values.readings import Readings, Way

MAX_DIGITS = 15  # what a spreadsheet or a float holds exactly

MACHINE = "zxx"  # in place of a language, for a value that a page states for machines: it has a decimal point

_DECIMAL_COMMA = frozenset(
    "af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn no pl pt ro ru sk sl "  # noqa: SIM905
    "sq sr sv tr uk uz vi".split()
)
_POINT_REGIONS = frozenset({"ch", "li", "mx", "us", "pe", "do", "gt", "hn", "ni", "pa", "pr", "sv", "419"})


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
    """Whether it was written without decimals."""
    return number.as_tuple().exponent == 0


def _read(pattern: re.Pattern[str], text: str, negative: bool) -> Decimal | None:
    if not (found := pattern.fullmatch(text)):
        return None
    whole = found["whole"].replace(found["by"], "") if found["by"] else found["whole"]
    return Decimal("-" * negative + whole + (f".{found['part']}" if found["part"] else ""))
