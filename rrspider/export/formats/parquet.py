"""A folder with a Parquet file for each table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import pyarrow
from pyarrow.parquet import ParquetWriter

from rrspider.export.atomic import replaced_folder
from rrspider.export.table import Cell, Kind, Table

GROUP_BYTES = 8_000_000  # of Python objects in memory for one row group
CELL_BYTES = 60  # what such an object takes beyond its text

_TYPES = {
    Kind.TEXT: pyarrow.string(),
    Kind.INTEGER: pyarrow.int64(),
    Kind.NUMBER: pyarrow.float64(),
    Kind.DATE: pyarrow.date32(),
    Kind.DATETIME: pyarrow.timestamp("us"),
    Kind.INSTANT: pyarrow.timestamp("us", "UTC"),
}


def write(tables: Sequence[Table], target: Path) -> None:
    with replaced_folder(target) as folder:
        for table in tables:
            schema = pyarrow.schema([(column.name, _TYPES[column.kind]) for column in table.columns])
            with ParquetWriter(folder / f"{table.name}.parquet", schema, compression="zstd") as writer:
                for rows in _groups(table):
                    arrays = [
                        pyarrow.array([_stored(cell, column.kind) for cell in cells], _TYPES[column.kind])
                        for column, cells in zip(table.columns, zip(*rows, strict=True), strict=True)
                    ]
                    writer.write_table(pyarrow.Table.from_arrays(arrays, schema=schema))


def _groups(table: Table) -> Iterator[list[Sequence[Cell]]]:
    rows: list[Sequence[Cell]] = []
    size = 0
    for row in table.rows():
        rows.append(row)
        size += CELL_BYTES * len(row) + sum(len(cell) for cell in row if isinstance(cell, str))
        if size > GROUP_BYTES:
            yield rows
            rows, size = [], 0
    if rows:
        yield rows


def _stored(cell: Cell, kind: Kind) -> object:
    if kind is Kind.DATETIME and type(cell) is date:
        return datetime.combine(cell, time())
    return float(cell) if isinstance(cell, Decimal) else cell
