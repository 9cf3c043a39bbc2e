"""A finished table as the writers get it, and the names of tables and columns."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from enum import StrEnum

Cell = str | int | Decimal | date | None

SHORT_NAME = 31  # characters in the name of an Excel sheet
MAX_BYTES = 60  # three levels of child tables still fit into a file name

# Spreadsheets skip blanks before a formula, and East Asian ones take the full-width signs too.
_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\u200b\ufeff]*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
_UNWRITABLE = re.compile("[\x00\ud800-\udfff]")


class ColumnType(StrEnum):
    TEXT = "text"
    INTEGER = "integer"
    NUMBER = "number"
    DATE = "date"
    DATETIME = "datetime"
    INSTANT = "instant"  # a time with its offset from UTC


@dataclass(frozen=True)
class TableColumn:
    name: str
    kind: ColumnType = ColumnType.TEXT
    refers_to: str | None = None  # the table whose `id` it holds
    longest: int = 0  # characters in the longest of a site's texts


@dataclass(frozen=True)
class TypedTable:
    """Its first column is the key, `id`. Its name is safe as a file name."""

    name: str
    title: str  # the template, and the path of the list
    columns: Sequence[TableColumn]
    count: int
    rows: Callable[[], Iterator[Sequence[Cell]]]
    short_name: str = ""  # for a format that has no room for the name

    def narrowed(self, limit: int) -> list[TypedTable]:
        """Return this table, cut into several with the same keys if it has more columns than a format allows."""
        starts = range(1, max(len(self.columns), 2), limit - 1)
        if len(starts) == 1:
            return [self]
        return [self._slice(number, slice(start, start + limit - 1)) for number, start in enumerate(starts, 1)]

    def _slice(self, number: int, part: slice) -> TypedTable:
        return replace(
            self,
            name=self.name if number == 1 else f"{self.name}___{number}",  # no other name has three underscores
            columns=[self.columns[0], *self.columns[part]],
            rows=lambda: ([row[0], *row[part]] for row in self.rows()),
        )


def as_text(cell: Cell) -> str:
    """Return a cell as text.

    >>> as_text(Decimal("0.00000050")), as_text(date(2024, 3, 1)), as_text(None)
    ('0.00000050', '2024-03-01', '')
    """
    if isinstance(cell, date):
        return cell.isoformat()
    return "" if cell is None else f"{cell:f}" if isinstance(cell, Decimal) else str(cell)


def slug(text: str, fallback: str = "field") -> str:
    """Return a text as a name that is safe for files and columns.

    >>> slug("shop.example/../Größe (cm)"), slug("'; --"), slug("मूल्य")
    ('shop_example_Größe_cm', 'field', 'मूल्य')
    """
    kept = (letter if unicodedata.category(letter)[0] in "LNM" else "_" for letter in text)
    short = re.sub("_+", "_", "".join(kept)).strip("_").encode()[:MAX_BYTES].decode(errors="ignore")
    return short.rstrip("_") or fallback


def table_name(template: str) -> str:
    """Return a name that SQL takes without quotes. A long host gives way to the template's own name.

    >>> table_name("shop.example/product"), table_name("127.0.0.1:80/product"), table_name("sqlite.org/docs")
    ('shop_example_product', 'site_127_0_0_1_80_product', 'site_sqlite_org_docs')
    """
    site, _, own = template.partition("/")
    name = slug(f"{site[: max(MAX_BYTES - len(own) - 1, MAX_BYTES // 2)]}_{own}", "table")
    return f"site_{name}" if name[0].isdigit() or name.lower().startswith("sqlite_") else name


def short_name(template: str, lists: Sequence[str], *, with_site: bool) -> str:
    """Return a table's name in at most `SHORT_NAME` characters, with its site's own word if that is needed.

    >>> short_name("shop.teahouse.co.uk/product", ["reviews"], with_site=True)
    'teahouse_product__reviews'
    """
    site, _, own = template.rpartition("/")
    words = slug(re.sub(r"\.[a-z]+$", "", site)).split("_")
    word = f"{max(words, key=len)[: SHORT_NAME // 3]}_" if with_site else ""
    parts = [slug(part) for part in (own, *lists)]
    while len(parts) > 1 and len(word + "__".join(parts)) > SHORT_NAME:
        del parts[0]
    return (word + "__".join(parts))[:SHORT_NAME].rstrip("_")


class UniqueNames:
    """Hands out names that differ even to a file system or database that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return _folded(name) in self._taken

    def claim(self, wanted: str, limit: int = 200) -> str:
        """Return the name, with a number if it is taken. A name over the limit loses its middle."""
        name, number = _shortened(wanted, limit), 1
        while name in self:
            number += 1
            name = _shortened(f"{wanted}_{number}", limit)
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _shortened(name: str, limit: int) -> str:
    head = limit * 2 // 5
    return name if len(name) <= limit else f"{name[:head]}~{name[head + 1 - limit :]}"


def inert(text: str) -> str:
    """Return the text for a CSV cell, behind an apostrophe if a spreadsheet would run it.

    >>> inert("=1+1"), inert("-1+1"), inert("-1.5"), inert("a=b")
    ("'=1+1", "'-1+1", '-1.5', 'a=b')
    """
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def writable(text: str) -> str:
    """Return the text without NUL and half surrogate pairs, which JSON in a page can hold and no file format can."""
    return text if text.isprintable() else _UNWRITABLE.sub("\ufffd", text)
