"""Gives a site's tables as pandas DataFrames.

The crawl runs in a child process, since Scrapy can start only once in a process and not inside a notebook's loop.
"""

from __future__ import annotations

import os
import sqlite3
import subprocess
import sys
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from rrspider import defaults
from rrspider.crawl.completeness import completeness
from rrspider.crawl.seed_text import SCHEME
from rrspider.crawl.seeds import read_seeds
from rrspider.errors import ArgumentError, UserError, counted, plain
from rrspider.export.exporter import Export, StoredPages
from rrspider.export.table import Cell, ColumnType, TypedTable
from rrspider.extraction import Options, StoredCrawl
from rrspider.extraction.templates import Role
from rrspider.parsing.urls import key_of
from rrspider.state import State
from rrspider.state.folder import DATABASE
from rrspider.state.secrets import redactor_of

if TYPE_CHECKING:
    from pandas import DataFrame, Series

MAX_PAGES = 200  # a little over three minutes, at one request a second
TICK = 1.0  # seconds between two looks at the crawl's progress
DONE = (0, 3)  # exit statuses

_OF_ANOTHER_CRAWL = ("RRSPIDER_SEEDS", "RRSPIDER_REDIS_URL", "RRSPIDER_FIXES", "SCRAPY_SETTINGS_MODULE")
_DTYPES = {ColumnType.TEXT: "string", ColumnType.INTEGER: "Int64", ColumnType.NUMBER: "float64"}

Source = str | os.PathLike[str]


def read_table(
    source: Source | Iterable[Source], *, fields: str | Iterable[str] | None = None, max_pages: int = MAX_PAGES
) -> DataFrame:
    """Return the main table of the pages that are like the one at a URL, or of saved pages or a state folder.

    :param source: a URL or several; or saved pages, folders of them or WARC files; or one state folder.
    :param fields: the columns to give, under these names.
    :param max_pages: how many pages a crawl may download. A warning says if the table is incomplete.
    """
    return next(iter(_read(source, fields, max_pages, only_first=True).values()))


def read_tables(
    source: Source | Iterable[Source], *, fields: str | Iterable[str] | None = None, max_pages: int = MAX_PAGES
) -> dict[str, DataFrame]:
    """Return all tables by name, the main one first. The arguments are those of `read_table`."""
    return _read(source, fields, max_pages, only_first=False)


def _read(
    source: Source | Iterable[Source], fields: str | Iterable[str] | None, max_pages: int, *, only_first: bool
) -> dict[str, DataFrame]:
    try:
        import pandas  # noqa: F401
    except ImportError:
        raise UserError("reading a table needs pandas: pip install 'rrspider[pandas]'") from None
    sources = _sources(source)
    asked = fields.split(",") if isinstance(fields, str) else fields or ()
    names = tuple(dict.fromkeys(filter(None, (str(name).strip() for name in asked))))
    if isinstance(max_pages, bool) or not isinstance(max_pages, int) or max_pages < 1:
        raise ArgumentError(f"max_pages must be a whole number, at least 1, not {max_pages!r}")
    if len(sources) == 1 and not SCHEME.match(sources[0]) and Path(sources[0], DATABASE).is_file():
        return _frames(Path(sources[0]), Options(fields=names, fixes=Path(defaults.RRSPIDER_FIXES)), only_first)
    with TemporaryDirectory(prefix="rrspider-") as scratch:
        folder = Path(scratch)
        _run(_command(sources, max_pages, folder), folder)
        return _frames(folder / "state", Options(fields=names), only_first)


def _sources(source: object) -> list[str]:
    given = list(source) if isinstance(source, Iterable) and not isinstance(source, str | bytes) else [source]
    texts = [str(os.fspath(one)).strip() for one in given if isinstance(one, str | os.PathLike)]
    if not texts or len(texts) < len(given) or not all(texts):
        raise ArgumentError("the source must be a URL, a file or a folder, or a list of them")
    return [os.path.expanduser(one) for one in texts]


def _command(sources: list[str], max_pages: int, folder: Path) -> list[str]:
    """Return the words that store the pages. URLs go into a file, since other users can read a command line."""
    saved = [one for one in sources if not SCHEME.match(one) and os.path.exists(one)]
    if len(saved) == len(sources):
        return ["extract", "-O", "items.jsonl", *map(os.path.abspath, saved)]
    if saved:
        raise ArgumentError(f"give either URLs or saved pages, not both: {saved[0]} is on this machine")
    for one in sources:
        if not SCHEME.match(one) and ("." not in one.partition("/")[0] or one.endswith((".html", ".warc", ".gz"))):
            raise ArgumentError(f"there is no file or folder {one!r}; a URL starts with https://")
        read_seeds(one)
    (folder / "like.txt").write_text("\n".join(sources), "utf-8")
    return ["crawl", "site", "-a", "like=like.txt", "-a", f"max_pages={max_pages}"]


def _run(words: list[str], folder: Path) -> None:
    env = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_CRAWL}
    env |= {"RRSPIDER_STATE": str(folder / "state"), "PYTHONIOENCODING": "utf-8"}
    env["PYTHONPATH"] = os.pathsep.join(os.path.abspath(path) for path in sys.path)
    command = [sys.executable, "-m", "rrspider", *words]
    with (
        (folder / "log.txt").open("wb") as log,
        subprocess.Popen(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as child,
    ):
        try:
            _wait(child, folder / "state")
        finally:
            child.kill()
    if child.returncode not in DONE:
        lines = (folder / "log.txt").read_text("utf-8", "replace").splitlines() or ["the crawl was stopped"]
        errors = [line.removeprefix("error: ") for line in lines if line.startswith("error: ")]
        raise UserError((errors or lines)[-1])


def _wait(child: subprocess.Popen[bytes], folder: Path) -> None:
    """Wait for the child, and show its count of pages in a terminal or a notebook."""
    is_watched, line = sys.stderr.isatty() or "ipykernel" in sys.modules, ""
    while child.poll() is None:
        with suppress(subprocess.TimeoutExpired):
            child.wait(TICK)
        if is_watched:
            with suppress(UserError, sqlite3.Error), State(folder, write=False) as state:
                line = f"Read {counted(sum(count for *_, count in state.pages.counts()), 'page')}"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
    if line:
        print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)


def _frames(folder: Path, options: Options, only_first: bool) -> dict[str, DataFrame]:
    frames: dict[str, DataFrame] = {}
    with State(folder, write=False) as state:

        def convert(tables: Sequence[TypedTable]) -> None:
            ordered = _main_first(tables, StoredCrawl(state, options))
            frames.update({table.name: _frame(table) for table in ordered[: 1 if only_first else None]})

        export = Export(StoredPages([state]), options)
        try:
            export.run(convert)
        except UserError:
            _refuse_for_a_skipped_example(state)
            raise
        gaps = [
            f"{site}: {text.partition(': a refresh')[0].replace('the page limit', 'max_pages')}"
            for site in dict.fromkeys([*state.templates.sites(), *(record.site for record in state.site_stats)])
            for text, is_gap in completeness(state, site)
            if is_gap
        ]
        gaps += [f"{one.site} gave no page" for one in state.site_stats if one.seed and not (one.pages or one.moved_to)]
        gaps += [f"no page has {name}" for name in options.fields if name not in export.found]
        redactor = redactor_of([state])
    for gap in gaps:
        warnings.warn(plain(redactor.text(gap)), stacklevel=4)
    return frames


def _refuse_for_a_skipped_example(state: State) -> None:
    for record in state.site_stats:
        for reason, url in record.examples.items():
            if state.likeness.of(key_of(url)):
                raise UserError(plain(redactor_of([state]).text(f"{url} gave no table: {reason}"))) from None


def _main_first(tables: Sequence[TypedTable], stored_crawl: StoredCrawl) -> list[TypedTable]:
    """Put the records first where the first table has only the pages that list them."""
    first = next((one for one in stored_crawl.templates() if one.name == tables[0].title.split(", ")[0]), None)
    if first is None or not (first.role is Role.LIST or tables[0].count == 1):
        return list(tables)
    titles = {f"{tables[0].title}: {layout.model.main_list}" for layout in first.layouts}
    return sorted(tables, key=lambda table: table.title not in titles)


def _frame(table: TypedTable) -> DataFrame:
    from pandas import DataFrame

    cells = list(zip(*table.rows(), strict=True)) or [()] * len(table.columns)
    return DataFrame({one.name: _series(some, one.kind) for one, some in zip(table.columns, cells, strict=True)})


def _series(cells: Sequence[Cell], kind: ColumnType) -> Series:
    from pandas import Series, to_datetime

    series = Series(list(cells), dtype="object")
    if kind in _DTYPES:
        return series.astype(_DTYPES[kind])
    return to_datetime(series, utc=kind is ColumnType.INSTANT)
