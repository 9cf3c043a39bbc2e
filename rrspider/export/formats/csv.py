"""A folder with a CSV file for each table."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from pathlib import Path

from rrspider.export.folder import replaced_folder
from rrspider.export.table import TypedTable, as_text, inert


def write(tables: Sequence[TypedTable], target: Path) -> None:
    with replaced_folder(target) as folder:
        for table in tables:
            with (folder / f"{table.name}.csv").open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file)
                writer.writerow(column.name for column in table.columns)
                writer.writerows([inert(as_text(cell)) for cell in row] for row in table.rows())
