"""Keeps the tables of the last export, so that another export of the same pages only has to write them."""

from __future__ import annotations

import json
import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from rrspider.errors import UserError
from rrspider.export.table import Cell, ColumnType, TableColumn, TypedTable
from rrspider.files import replaced_file
from rrspider.state.privacy import create_private

logger = logging.getLogger(__name__)

FILE = "tables-cache.zip"
ROWS_PER_LINE = 200
_INDEX = "index.json"
_DECODERS = {"Decimal": Decimal, "date": date.fromisoformat, "datetime": datetime.fromisoformat}


class TableCache:
    """A ZIP file in the state folder, with the rows of each table as JSON. If it can't be used, it only misses."""

    def __init__(self, folder: Path, stamp: bytes) -> None:
        """Open the cache of tables. `stamp` stands for all that the tables depend on."""
        self._path = folder / FILE
        self._stamp = stamp.hex().encode()
        self._archive: ZipFile | None = None

    def load(self) -> tuple[list[TypedTable], Any] | None:
        """Return the tables and the notes that were saved with this stamp. Rows can be read until `close`."""
        self.close()
        try:
            self._archive = archive = ZipFile(self._path)
            if archive.comment != self._stamp or archive.testzip():
                return None
            tables, notes = json.loads(archive.read(_INDEX))
        except (OSError, BadZipFile, EOFError, KeyError, zlib.error):
            return None
        return [_table(stored, archive, number) for number, stored in enumerate(tables)], notes

    def save(self, tables: Sequence[TypedTable], notes: object) -> None:
        """Replace what the cache holds. `notes` is any JSON value."""
        self.close()
        try:
            with replaced_file(self._path) as draft:
                create_private(draft)
                with ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                    for number, table in enumerate(tables):
                        _write_rows(table, archive, number)
                    archive.writestr(_INDEX, json.dumps([[_description(table) for table in tables], notes]))
                    archive.comment = self._stamp
        except UserError as problem:
            logger.debug("the cache was not written: %s", problem)

    def close(self) -> None:
        if self._archive:
            self._archive.close()


def _description(table: TypedTable) -> dict[str, Any]:
    return vars(table) | {"columns": [vars(column) for column in table.columns], "rows": None}


def _table(stored: dict[str, Any], archive: ZipFile, number: int) -> TypedTable:
    columns = [TableColumn(**one | {"kind": ColumnType(one["kind"])}) for one in stored["columns"]]
    return replace(TypedTable(**stored), columns=columns, rows=partial(_read_rows, archive, number))


def _write_rows(table: TypedTable, archive: ZipFile, number: int) -> None:
    rows = iter(table.rows())
    with archive.open(str(number), "w", force_zip64=True) as member:
        while some := list(islice(rows, ROWS_PER_LINE)):
            member.write(json.dumps(some, separators=(",", ":"), default=_encoded).encode() + b"\n")


def _read_rows(archive: ZipFile, number: int) -> Iterator[list[Cell]]:
    with archive.open(str(number)) as member:
        for line in member:
            yield from json.loads(line, object_pairs_hook=_decoded)


def _encoded(cell: Decimal | date) -> dict[str, str]:
    return {type(cell).__name__: str(cell)}


def _decoded(pairs: list[tuple[str, str]]) -> object:
    ((kind, text),) = pairs
    return _DECODERS[kind](text)  # type: ignore[operator]
