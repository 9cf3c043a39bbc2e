"""A folder with a Parquet file for each table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path

import pyarrow
from pyarrow.parquet import ParquetWriter

from rrspider.export.folder import replaced_folder
from rrspider.export.table import Cell, ColumnType, TypedTable

GROUP_BYTES = 8_000_000  # of Python objects in memory for one row group
CELL_BYTES = 60  # what such an object takes beyond its text

_TYPES = {
    ColumnType.TEXT: pyarrow.string(),
    ColumnType.INTEGER: pyarrow.int64(),
    ColumnType.NUMBER: pyarrow.float64(),
    ColumnType.DATE: pyarrow.date32(),
    ColumnType.DATETIME: pyarrow.timestamp("us"),
    ColumnType.INSTANT: pyarrow.timestamp("us", "UTC"),
}


def write(tables: Sequence[TypedTable], target: Path) -> None:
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


def _groups(table: TypedTable) -> Iterator[list[Sequence[Cell]]]:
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


def _stored(cell: Cell, kind: ColumnType) -> object:
    if kind is ColumnType.DATETIME and type(cell) is date:
        return datetime.combine(cell, time())
    return float(cell) if isinstance(cell, Decimal) else cell
