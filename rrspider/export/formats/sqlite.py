"""A SQLite database. In one that exists, a single transaction replaces our tables and leaves the user's own."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

from rrspider.errors import UserError
from rrspider.export.table import Cell, ColumnType, TableColumn, TypedTable
from rrspider.files import replaced_file, writing

MAX_COLUMNS = 2000  # SQLITE_MAX_COLUMN as it is usually compiled
FORMAT = 1

_MARK = re.compile(r"/\* rrspider export (\d+) \*/")  # SQLite keeps a comment inside CREATE TABLE
_TYPES = {ColumnType.INTEGER: "INTEGER", ColumnType.NUMBER: "REAL"}


def write(tables: Sequence[TypedTable], target: Path) -> None:
    try:
        if _is_database(target):
            with writing(target):
                _fill(target, tables)
        else:
            with replaced_file(target, _is_database) as draft:
                _fill(draft, tables)
    except sqlite3.Error as problem:
        raise UserError(f"cannot write {target}: {problem}") from None


def _is_database(path: Path) -> bool:
    with writing(path):
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"


def _fill(path: Path, tables: Sequence[TypedTable]) -> None:
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        for name, sql in db.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall():
            if mark := _MARK.search(sql):
                if int(mark[1]) > FORMAT:
                    raise UserError(f"{path} was exported by a newer rrspider: upgrade rrspider")
                db.execute(f"DROP TABLE {_quoted(name)}")
        for table in tables:
            for part in table.narrowed(MAX_COLUMNS):
                _add(db, part)
        db.execute("COMMIT")


def _add(db: sqlite3.Connection, table: TypedTable) -> None:
    name = _quoted(table.name)
    key, *others = map(_definition, table.columns)
    columns = ",\n  ".join([f"{key} PRIMARY KEY", *others])
    db.execute(f"CREATE TABLE {name} ( /* rrspider export {FORMAT} */\n  {columns}\n)")
    marks = ", ".join("?" * len(table.columns))
    db.executemany(f"INSERT INTO {name} VALUES ({marks})", ([_stored(cell) for cell in row] for row in table.rows()))
    for column in table.columns:
        if column.refers_to:
            db.execute(f"CREATE INDEX {_quoted(f'{table.name}.{column.name}')} ON {name} ({_quoted(column.name)})")


def _definition(column: TableColumn) -> str:
    reference = f" REFERENCES {_quoted(column.refers_to)} (id)" if column.refers_to else ""
    return f"{_quoted(column.name)} {_TYPES.get(column.kind, 'TEXT')}{reference}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _stored(cell: Cell) -> str | float | None:
    return float(cell) if isinstance(cell, Decimal) else cell.isoformat() if isinstance(cell, date) else cell
