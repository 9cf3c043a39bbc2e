"""Exports the tables for the review: as a file to save, and to count what each site has under the asked names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from rrspider.errors import UserError
from rrspider.export.assembly import ALL_SITES
from rrspider.export.exporter import Export, StoredPages
from rrspider.export.formats import writer_of
from rrspider.export.table import TypedTable, slug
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
        """Run an export under the draft's fixes. Raises `UserError`."""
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


@dataclass
class SiteCounts:
    templates: Counter[str] = field(default_factory=Counter)  # rows
    filled: Counter[str] = field(default_factory=Counter)  # by asked name
    examples: dict[str, str] = field(default_factory=dict)
    gaps: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by name: rows, by template

    def share(self, name: str) -> float:
        return self.filled[name] / self.templates.total()

    def template_for(self, name: str) -> str:
        """Return the template with the most rows that lack a field, or else with the most rows."""
        return (self.gaps.get(name) or self.templates).most_common(1)[0][0]


def counts_in(download: Download) -> dict[str, SiteCounts]:
    """Make the download's tables, and count those rows."""
    sites: dict[str, SiteCounts] = defaultdict(SiteCounts)

    def count(tables: Sequence[TypedTable]) -> None:
        for table in (one for one in tables if one.name == ALL_SITES):
            names = [column.name for column in table.columns]
            for row in (dict(zip(names, cells, strict=True)) for cells in table.rows()):
                site, template = sites[str(row["site"])], str(row["template"])
                site.templates[template] += 1
                for name in download.fields:
                    own = f"data_{slug(name)}" if f"data_{slug(name)}" in row else slug(name)
                    value = row.get(f"{own}_text") if row.get(own) is None else row[own]
                    if value is None:
                        site.gaps[name][template] += 1
                    else:
                        site.filled[name] += 1
                        site.examples.setdefault(name, str(value))

    try:
        download.export(count)
    except UserError:  # no page has any of the fields
        return {}
    return dict(sites)
