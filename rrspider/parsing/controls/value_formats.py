"""The ways in which a page's scripts write a value of their data: as it is, as a rounded number, or as a date."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from decimal import ROUND_HALF_DOWN, ROUND_HALF_UP, Decimal
from functools import partial
from itertools import product

Format = Callable[[str], str | None]  # None for a value that it can't write for sure

_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,20})?")
_ISO_DATE = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[T ][\d:.]+(?:Z|[+-][\d:]+)?)?")
_MARKS = (("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ","), ("\u202f", ","))  # thousands, and decimals
_DATES = (
    "{0:%Y-%m-%d}", "{0:%m/%d/%Y}", "{0:%d/%m/%Y}", "{0:%d.%m.%Y}", "{0.month}/{0.day}/{0.year}",
    "{0.day}.{0.month}.{0.year}", "{0:%b} {0.day}, {0.year}", "{0:%B} {0.day}, {0.year}", "{0.day} {0:%b %Y}",
    "{0.day} {0:%B %Y}",
)  # fmt: skip


def formats_for(value: str) -> Iterator[Format]:
    """Yield the formats that suit a value.

    >>> {"123450", "1,234.50", "123.450"} <= {write("123450") for write in formats_for("123450")}
    True
    """
    yield str
    if _NUMBER.fullmatch(value):
        for unit, places, marks in product((1, 100), (None, 0, 1, 2), _MARKS):
            yield partial(_number, unit, places, marks)
    elif _ISO_DATE.fullmatch(value):
        for pattern, is_local in product(_DATES, (False, True)):
            yield partial(_date, pattern, is_local)


def _number(unit: int, places: int | None, marks: tuple[str, str], value: str) -> str | None:
    """Write a number, or one of cents. A tie is not rounded, since scripts differ in that."""
    if not _NUMBER.fullmatch(value):
        return None
    number = (Decimal(value) / unit).normalize()
    if places is not None:
        up, down = (number.quantize(Decimal(10) ** -places, way) for way in (ROUND_HALF_UP, ROUND_HALF_DOWN))
        if up != down:
            return None
        number = up
    whole, point, fraction = f"{number:,f}".partition(".")
    return whole.replace(",", marks[0]) + (marks[1] + fraction if point else "")


def _date(pattern: str, is_local: bool, value: str) -> str | None:
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromisoformat(value)
        return pattern.format(moment.astimezone() if is_local else moment)
    return None
