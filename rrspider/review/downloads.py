"""Writes the tables as one file for the browser to save."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from rrspider.export.exporter import Export, StoredPages
from rrspider.export.formats import writer_of
from rrspider.export.table import TypedTable
from rrspider.extraction import Options
from rrspider.extraction.offline.pool import cores
from rrspider.parsing.documents import Limits
from rrspider.state import State


@dataclass(frozen=True)
class Download:
    """It has its own connections to the state folders, so the review goes on while it is written."""

    folders: list[Path]
    fixes: str  # the text of the fixes file, with the unsaved changes
    limits: Limits
    site: str | None = None
    fields: tuple[str, ...] = ()

    def written(self, format_: str) -> BytesIO:
        """Return a workbook for "xlsx", and a ZIP file with a file for each table for "csv". Raises `UserError`."""
        with TemporaryDirectory(prefix="rrspider-") as folder:
            target = Path(folder, "tables.xlsx" if format_ == "xlsx" else "tables")
            self.export(lambda tables: writer_of(format_)(tables, target))
            return _zipped(target) if target.is_dir() else BytesIO(target.read_bytes())

    def export(self, write: Callable[[Sequence[TypedTable]], None]) -> None:
        """Raises `UserError`."""
        with ExitStack() as stack:
            file = Path(stack.enter_context(TemporaryDirectory(prefix="rrspider-")), "fixes.toml")
            file.write_bytes(self.fixes.encode())
            stock = StoredPages([stack.enter_context(closing(State(one, write=False))) for one in self.folders])
            options = Options(fields=self.fields, fixes=file)
            Export(stock, options, self.limits, workers=cores(), site=self.site).run(write)


def _zipped(folder: Path) -> BytesIO:
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for file in sorted(folder.glob("*.csv")):
            archive.write(file, file.name)
    packed.seek(0)
    return packed
