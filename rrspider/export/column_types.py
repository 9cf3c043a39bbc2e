"""Chooses the type of a column, from its name and all its values.

A field becomes up to three columns: its value, `_currency` or `_unit`, and `_text` for the page's own words wherever
the others don't say it all.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from rrspider.export.column_stats import ColumnStats, NameMeaning, precision
from rrspider.export.table import Cell, ColumnType, TableColumn, as_text
from rrspider.parsing.values.amounts import Amount
from rrspider.parsing.values.numbers import MACHINE, Readings, Way, is_whole, settle, way_of_language

OF_DIGITS = 0.75  # of the values with digits must parse: the rest are ranges, typos and other notations
OF_ALL = 0.5  # of all values must parse: the rest are "Sold out" and "Call us"
MILLS = frozenset({"BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"})  # currencies with three decimals


class Typed(NamedTuple):
    value: Decimal | date
    label: str = ""  # the currency or the unit
    whole_story: bool = True


def habit_of(columns: Iterable[ColumnStats], language: str) -> Way | None:
    """Return how some pages write numbers, if their language and their prices and measures agree on it.

    A price such as "12.990 €" is a sign of thousands, and so are the measures beside it.
    """
    if language == MACHINE:
        return Way.FIRST
    groups = [group for column in columns for group in column.amounts.values()]
    votes = [(group.parsed.number.shows, group.count) for group in groups if group.parsed.currency or group.parsed.unit]
    prices = [group for group in groups if group.parsed.currency not in {"", *MILLS} and group.parsed.number.ambiguous]
    likely = [(_grouped_way(group.parsed.number), group.count) for group in prices]
    return _agreed(settle(votes) or settle(likely), way_of_language(language))


def _agreed(*signs: Way | None) -> Way | None:
    ways = set(filter(None, signs))
    return Way.MIXED if len(ways) > 1 else next(iter(ways), None)


def _grouped_way(number: Readings[Decimal]) -> Way:
    """Return the way in which an ambiguous number's separator groups thousands."""
    return Way.FIRST if number.first is not None and is_whole(number.first) else Way.SECOND


class ColumnReader:
    """Reads a column's values on the pages of one template and language."""

    def __init__(self, evidence: ColumnStats, habit: Way | None, units: frozenset[str] = frozenset()) -> None:
        """Set up the typing of a column. `units` are those that the column has on other pages."""
        self.evidence = evidence
        self._habit = habit
        self._way = settle(evidence.number_votes())
        self._order = evidence.date_order()
        self._units = evidence.units() | units
        self._code = evidence.is_code()

    def read(self, text: str, family: str) -> Typed | None:
        parsed = self.evidence.parse(text)
        if isinstance(parsed, Amount):
            return self._price(parsed) if family == "price" else self._number(parsed) if family == "number" else None
        if parsed and family == "date" and (moment := parsed.by(self._order)):
            return Typed(moment)
        return None

    def tally(self, family: str) -> Iterator[tuple[Typed, int]]:
        """Yield an example of each kind of value that this family reads, and how many there are."""
        groups = self.evidence.dates.values() if family == "date" else self.evidence.amounts.values()
        return ((typed, group.count) for group in groups if (typed := self.read(group.example, family)))

    def _number(self, amount: Amount) -> Typed | None:
        if amount.currency or self._code or (amount.unit and amount.unit not in self._units):
            return None
        value = amount.number.by(self._open_way(amount) if amount.number.ambiguous else self._way)
        return None if value is None else Typed(value, amount.unit)

    def _open_way(self, amount: Amount) -> Way | None:
        """Return how to read a number such as "1.250". Programs write a decimal point in any language."""
        way = _agreed(self._way, self._habit)
        if self._way or self.evidence.language == MACHINE:
            return way
        if "." not in amount.digits:
            return way or Way.FIRST
        has_plain = any(group.parsed.digits.isdecimal() for group in self.evidence.amounts.values())
        if way is Way.SECOND:
            return way if amount.unit or has_plain or self.evidence.meaning is NameMeaning.QUANTITY else None
        return None if has_plain or self.evidence.has_round_thousands else way

    def _price(self, amount: Amount) -> Typed | None:
        if amount.unit or (self._code and not amount.currency):
            return None
        number = amount.number
        is_scaled = not amount.digits[-1].isdigit()
        way = (
            (self._open_way(amount) if is_scaled else self._likely_way(number, amount.currency))
            if number.ambiguous
            else None
        )
        value = number.by(way)
        return None if value is None else Typed(value, amount.currency, not amount.remark)

    def _likely_way(self, number: Readings[Decimal], currency: str) -> Way | None:
        """Return the likely way to read a number's separators.

        In a price "1.299" is thousands. Where the site's habit says otherwise it may be fuel, and is left open.
        """
        way = _agreed(self._way, self._habit)
        if self._way or self.evidence.language == MACHINE:
            return way
        return way or Way.FIRST if currency in MILLS else _agreed(way, _grouped_way(number))


@dataclass
class Typing:
    """A column's type, and how the values of each origin are read as it."""

    readings: Mapping[str, ColumnReader]
    family: str = "text"  # or "url", "number", "price", "date"
    kind: ColumnType = ColumnType.TEXT
    labelled: bool = False
    leftovers: bool = False

    @classmethod
    def of(cls, readings: Mapping[str, ColumnReader]) -> Typing:
        """Return the typing of a column.

        `readings` are by template and language, each of which has its own conventions.
        """
        seen = [reading.evidence for reading in readings.values()]
        count = sum(each.count for each in seen)
        needed = max(
            OF_DIGITS * sum(each.with_digits for each in seen),
            OF_ALL * (count - sum(each.placeholders for each in seen)),
            1,
        )
        for family in ("date", "price", "number"):
            tally = [pair for reading in readings.values() for pair in reading.tally(family)]
            if sum(n for _, n in tally) >= needed and (family != "price" or _is_money(tally, seen)):
                told = sum(n for typed, n in tally if typed.whole_story)
                values = [typed for typed, _ in tally]
                return cls(readings, family, _kind(family, values), any(t.label for t in values), told < count)
        return cls(readings, "url" if sum(each.urls for each in seen) > OF_ALL * count else "text")

    def columns(self, name: str) -> list[TableColumn]:
        longest = max((reading.evidence.longest for reading in self.readings.values()), default=0)
        if self.family in ("text", "url"):
            return [TableColumn(name, longest=longest)]
        columns = [TableColumn(name, self.kind)]
        if self.labelled:
            columns.append(TableColumn(f"{name}_currency" if self.family == "price" else f"{name}_unit"))
        if self.leftovers:
            columns.append(TableColumn(f"{name}_text", longest=longest))
        return columns

    def cells(self, text: str | None, origin: str) -> list[Cell]:
        """Return a cell for each of the `columns`."""
        if self.family in ("text", "url"):
            return [text]
        typed = self.readings[origin].read(text, self.family) if text else None
        cells = [self._cell(typed.value) if typed else None]
        if self.labelled:
            cells.append(typed.label or None if typed else None)
        if self.leftovers:
            cells.append(None if typed and typed.whole_story else text)
        return cells

    def _cell(self, value: Decimal | date) -> Cell:
        if isinstance(value, Decimal):
            return int(value) if self.kind is ColumnType.INTEGER else value
        return as_text(value) if self.kind is ColumnType.TEXT else value


def _is_money(tally: list[tuple[Typed, int]], seen: list[ColumnStats]) -> bool:
    """Return whether most amounts name a currency, or the column is named like a price."""
    named = sum(count for typed, count in tally if typed.label)
    return named > OF_ALL * sum(count for _, count in tally) or any(each.meaning is NameMeaning.PRICE for each in seen)


def _kind(family: str, values: list[Typed]) -> ColumnType:
    if family == "date":
        precisions = {precision(typed.value) for typed in values if isinstance(typed.value, date)}
        if len(precisions) == 1:
            return ColumnType(precisions.pop())
        return (
            ColumnType.TEXT if "instant" in precisions else ColumnType.DATETIME
        )  # no one type holds times with and without a zone
    whole = all(isinstance(typed.value, Decimal) and is_whole(typed.value) for typed in values)
    return ColumnType.INTEGER if whole and family == "number" else ColumnType.NUMBER
