"""`rrspider export OUT`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING

from rrspider import defaults
from rrspider.commands.base import OfflineCommand
from rrspider.crawl.completeness import completeness
from rrspider.errors import ArgumentError, counted, plain
from rrspider.state import State
from rrspider.state.secrets import redactor_of

if TYPE_CHECKING:
    from rrspider.export.exporter import StoredPages
    from rrspider.export.table import TypedTable

MAX_LISTED = 20  # tables named on the terminal


class Command(OfflineCommand):
    def syntax(self) -> str:
        return "OUT [--fields a,b] [--raw] [--format parquet] [--also DIR]"

    def short_desc(self) -> str:
        return "Write the crawl as typed tables, or its pages as WARC"

    def long_desc(self) -> str:
        return (
            f"{self.short_desc()}. OUT is a folder (a CSV file for each table), or a .sqlite, .xlsx or .warc.gz file."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--fields", metavar="a,b", help="only these columns, and one table across all sites")
        parser.add_argument("--raw", action="store_true", help="keep every value as the page's text")
        parser.add_argument("--format", choices=("csv", "parquet"), help="of the files in a folder (default: csv)")
        parser.add_argument("--also", action="append", default=[], metavar="DIR", help="merge in another state folder")

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.export.exporter import StoredPages
        from rrspider.export.formats import format_of
        from rrspider.state import open_states

        if len(args) != 1 or not args[0]:
            raise ArgumentError("name one output: a folder, or a .sqlite, .xlsx or .warc.gz file")
        target = Path(args[0]).expanduser()
        format_ = format_of(target, opts.format)
        with ExitStack() as stack:
            states = [stack.enter_context(closing(s)) for s in open_states([self.state_folder, *map(Path, opts.also)])]
            if any(target.resolve().parent == state.folder.resolve() and target.is_file() for state in states):
                raise ArgumentError(f"{target} is a file of the state folder: export to another place")
            if format_ == "warc":
                self._archive(StoredPages(states), target, opts)
            else:
                self._tabulate(StoredPages(states), target, format_, opts)

    def _archive(self, stock: StoredPages, target: Path, opts: argparse.Namespace) -> None:
        from rrspider.export.exporter import stored_bodies
        from rrspider.export.formats import warc

        if opts.fields is not None:
            raise ArgumentError("a WARC file holds whole pages: leave out --fields")
        print(plain(f"Wrote {warc.write(stored_bodies(stock), target):,} pages to {target}"))

    def _tabulate(self, stock: StoredPages, target: Path, format_: str, opts: argparse.Namespace) -> None:
        from rich.console import Console
        from rich.progress import Progress

        from rrspider.export.exporter import Export
        from rrspider.export.formats import writer_of
        from rrspider.extraction.offline.pool import cores

        write = writer_of(format_)
        options = defaults.extraction(self.config, fields=_names(opts.fields))
        total = sum(count for state in stock.states for *_, verdict, count in state.pages.counts() if verdict == "kept")
        with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as progress:
            task = progress.add_task("Reading pages", total=total)
            limits = defaults.limits(self.config)
            export = Export(stock, options, limits, opts.raw, lambda: progress.advance(task), cores())
            tables = export.run(lambda tables: write(tables, target))
        _list(tables, target)
        for template, count in list(export.merged.items())[:MAX_LISTED]:
            print(plain(f"Merged into the rows that they repeat or belong to: {counted(count, 'page')} of {template}"))
        for template, count in list(export.doubled.items())[:MAX_LISTED]:
            print(plain(f"May be doubled: {counted(count, 'row')} of {template} with another's link and title"))
        _say_completeness(export.stock.states)
        if missing := [name for name in options.fields if name not in export.found]:
            print(plain(f"warning: no page has {', '.join(missing)}: teach it with `rrspider fix`"), file=sys.stderr)
        for template, lost in export.lost.items():
            print(plain(f"warning: {template} no longer gives {', '.join(lost)}"), file=sys.stderr)
        if export.unreadable:
            print(f"warning: {export.unreadable:,} pages could not be read, and their rows are empty", file=sys.stderr)


def _say_completeness(states: Sequence[State]) -> None:
    redactor = redactor_of(states)
    for state in states:
        for site in state.templates.sites():
            for text, is_gap in completeness(state, site):
                said = plain(redactor.text(f"{site}: {text}"))
                if is_gap:
                    print(f"warning: {said}", file=sys.stderr)
                else:
                    print(said)


def _names(text: str | None) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.strip() for name in (text or "").split(",") if name.strip()))
    if text is not None and not names:
        raise ArgumentError("--fields needs names with commas between them, such as title,price")
    return names


def _list(tables: list[TypedTable], target: Path) -> None:
    print(plain(f"Wrote {counted(len(tables), 'table')} to {target}"))
    shown = tables[:MAX_LISTED]
    width = max(len(table.name) for table in shown)
    for table in shown:
        print(f"  {table.name:<{width}}  {table.count:>9,} {'row' if table.count == 1 else 'rows'}")
    if len(tables) > len(shown):
        print(f"  and {len(tables) - len(shown):,} more")
