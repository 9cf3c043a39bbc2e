"""A module for each format that `rrspider export` writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from rrspider.errors import ArgumentError
from rrspider.export.table import TypedTable

_BY_ENDING = {".sqlite": "sqlite", ".sqlite3": "sqlite", ".db": "sqlite", ".xlsx": "xlsx", ".warc": "warc"}
_NOT_FOLDERS = (".csv", ".tsv", ".parquet", ".xls", ".ods", ".json", ".jsonl", ".gz", ".zip", ".html", ".xml", ".txt")


def format_of(target: Path, asked: str | None = None) -> str:
    """Return the export format for a target.

    >>> format_of(Path("pages.warc.gz")), format_of(Path("tables")), format_of(Path("tables"), "parquet")
    ('warc', 'csv', 'parquet')
    """
    name = target.name.lower()
    implied = "warc" if name.endswith(".warc.gz") else _BY_ENDING.get(target.suffix.lower())
    if implied and asked not in (None, implied):
        raise ArgumentError(f"--format {asked} does not go with {target}")
    if not implied and name.endswith(_NOT_FOLDERS) and not target.is_dir():
        raise ArgumentError(f"cannot export to {target}: name a folder, or a .sqlite, .xlsx or .warc.gz file")
    return implied or asked or "csv"


def writer_of(format_: str) -> Callable[[Sequence[TypedTable], Path], None]:
    try:
        return import_module(f"rrspider.export.formats.{format_}").write  # type: ignore[no-any-return]
    except ModuleNotFoundError as problem:
        if problem.name != "pyarrow":
            raise
        raise ArgumentError("Parquet needs pyarrow: install rrspider with its extra `parquet`") from None
