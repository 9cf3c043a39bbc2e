"""An Excel workbook with a sheet for each table, within Excel's limits."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from rrspider.export.table import SHORT_NAME, Cell, ColumnType, TableColumn, TypedTable, UniqueNames, as_text
from rrspider.files import replaced_file

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_TEXT = 32_767  # UTF-16 units in a cell
FIRST_YEAR = 1901  # Excel has no dates before 1900, and miscounts that year
WIDTH_SAMPLE, MIN_WIDTH, MAX_WIDTH = 50, 8, 50

_FORMATS = {ColumnType.DATE: "yyyy-mm-dd", ColumnType.DATETIME: "yyyy-mm-dd hh:mm:ss"}


def write(tables: Sequence[TypedTable], target: Path) -> None:
    with replaced_file(target, _is_export) as draft:
        book = _Book(draft)
        for table in tables:
            for part in _with_long_texts_cut(table).narrowed(MAX_COLUMNS):
                book.add(part)
        book.close()


def _is_export(path: Path) -> bool:
    """Return whether XlsxWriter was the last to save the workbook, and its last sheet is our list of contents."""
    try:
        with ZipFile(path) as book:
            last = sum(name.startswith("xl/worksheets/sheet") for name in book.namelist())
            with book.open(f"xl/worksheets/sheet{last}.xml") as sheet:
                texts = re.findall("<is><t>(.*?)</t>", sheet.read(8192).decode("latin-1"))
            is_untouched = b"<AppVersion>12.0000<" in book.read("docProps/app.xml")
    except (BadZipFile, KeyError, NotImplementedError, RuntimeError, zlib.error):
        return False
    return is_untouched and texts[:4] == ["sheet", "table", "template", "rows"]


class _Book:
    def __init__(self, path: Path) -> None:
        self._book = Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True})
        self._names = UniqueNames()
        self._heading = self._book.add_format({"bold": True, "bottom": 1})
        self._text = self._book.add_format({"num_format": "@"})  # so that editing "=1+1" doesn't make it a formula
        self._dates = {kind: self._book.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
        self._contents: list[tuple[str, TypedTable, int]] = []

    def add(self, table: TypedTable) -> None:
        rows = table.rows()
        for start in range(0, table.count or 1, MAX_ROWS - 1):
            count = min(table.count - start, MAX_ROWS - 1)
            wanted = table.name if len(table.name) <= SHORT_NAME else table.short_name or table.name
            name = self._sheet(wanted, table.columns, islice(rows, count), count)
            self._contents.append((name, table, count))

    def close(self) -> None:
        """Finish the workbook.

        The last sheet says which table each is, since a sheet's name may have been shortened.
        """
        columns = [
            TableColumn("sheet"),
            TableColumn("table"),
            TableColumn("template"),
            TableColumn("rows", ColumnType.INTEGER),
        ]
        rows: list[Sequence[Cell]] = [(name, table.name, table.title, count) for name, table, count in self._contents]
        self._sheet("contents", columns, iter(rows), len(rows))
        try:
            self._book.close()
        except FileCreateError as problem:
            raise problem.args[0] from None

    def _sheet(self, wanted: str, columns: Sequence[TableColumn], rows: Iterator[Sequence[Cell]], count: int) -> str:
        name = self._names.claim("".join(letter if letter <= "\uffff" else "_" for letter in wanted), SHORT_NAME)
        sheet = self._book.add_worksheet(name)
        sample = list(islice(rows, WIDTH_SAMPLE))
        for at, column in enumerate(columns):
            widest = max([len(column.name) + 2, MIN_WIDTH, *(len(as_text(row[at])) for row in sample)])
            sheet.set_column(at, at, min(widest + 1, MAX_WIDTH))
            sheet.write_string(0, at, column.name, self._heading)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, count, len(columns) - 1)
        for line, row in enumerate(chain(sample, rows), 1):
            for at, cell in enumerate(row):
                if cell is not None:
                    self._cell(sheet, line, at, cell, columns[at].kind)
        sheet._opt_close()  # or each sheet would hold a file open until the end
        return name

    def _cell(self, sheet: Any, line: int, at: int, cell: Cell, kind: ColumnType) -> None:
        if isinstance(cell, int | Decimal):
            sheet.write_number(line, at, cell)
        elif isinstance(cell, date) and kind in self._dates and cell.year >= FIRST_YEAR:
            sheet.write_datetime(line, at, cell, self._dates[kind if isinstance(cell, datetime) else ColumnType.DATE])
        elif (text := as_text(cell)).startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter takes such a text for its own markup, and would put it into the file unescaped.
            sheet.write_rich_string(line, at, text[:1], text[1:2], text[2:], self._text)
        else:
            sheet.write_string(line, at, text, self._text)


def _with_long_texts_cut(table: TypedTable) -> TypedTable:
    """Return the table with its long texts cut.

    A text that is too long for a cell goes on in the columns `name_part2`, `name_part3` and so on.
    """
    suspects = [at for at, column in enumerate(table.columns) if column.longest * 2 > MAX_TEXT]
    if not suspects:
        return table
    parts = [1] * len(table.columns)
    for row in table.rows():
        for at in suspects:
            parts[at] = max(parts[at], len(_pieces(as_text(row[at]))))

    names = UniqueNames()
    for column in table.columns:
        names.claim(column.name)
    columns = [
        TableColumn(names.claim(f"{column.name}_part{part + 1}")) if part else column
        for column, count in zip(table.columns, parts, strict=True)
        for part in range(count)
    ]

    def spread(cell: Cell, count: int) -> list[Cell]:
        pieces: list[Cell] = [cell] if count == 1 else [*_pieces(as_text(cell))]
        return pieces + [None] * (count - len(pieces))

    return replace(table, columns=columns, rows=lambda: ([*chain(*map(spread, row, parts))] for row in table.rows()))


def _pieces(text: str) -> list[str]:
    pieces, start = [], 0
    while start < len(text):
        units = text[start : start + MAX_TEXT].encode("utf-16-le")[: 2 * MAX_TEXT]
        pieces.append(units.decode("utf-16-le", errors="ignore"))  # half a surrogate pair waits for the next piece
        start += len(pieces[-1])
    return pieces
