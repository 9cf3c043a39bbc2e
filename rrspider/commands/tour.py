"""The demo: the commands that a user would type, run against the shop."""

from __future__ import annotations

import csv
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

import rrspider
from rrspider.demo import Shop, serve
from rrspider.errors import UserError, plain
from rrspider.files import writing

PORT = 8642  # the same in every run if it is free, so that the tables keep their names
TABLES, ROWS = 3, 5  # the largest tables, and their first rows
MAX_CELL = 28

_KEYS = frozenset({"id", "parent_id", "position", "page_url", "url", "fetched_at", "detail_id", "detail_table"})


def tour(folder: Path) -> None:
    console = Console(highlight=False, markup=False, soft_wrap=True)
    with writing(folder):
        folder.mkdir(exist_ok=True)
    with serve(Shop().pages(), PORT) as url:
        console.print(f"An invented shop is being served at {url}. These commands run in {folder}{os.sep}.")
        _run(console, folder, "crawl", "site", "-a", f"seeds={url}", "-O", "items.jsonl")
    _run(console, folder, "export", "tables")
    _run(console, folder, "report")
    check_files(folder)
    for path in sorted((folder / "tables").glob("*.csv"), key=lambda path: -path.stat().st_size)[:TABLES]:
        console.print()
        console.print(_preview(path, console.width), soft_wrap=False)
    console.print("\nTry next", style="bold")
    console.print(f"  Open {(folder / 'report.html').resolve().as_uri()}")
    console.print(f"  cd {folder}")
    console.print("  rrspider review                              # the tables beside their pages; a click makes a fix")
    console.print("  rrspider show                                # the templates and their fields")
    console.print("  rrspider export shop.xlsx --fields title,price,sku")
    console.print("And on a site of your own, in another folder:")
    console.print("  rrspider crawl site -a seeds=URL -a max_pages=200 -o items.jsonl")


def check_files(folder: Path) -> None:
    """Raise `UserError` unless the items and the tables have every product of the shop, and there is a report."""
    wanted = [product.sku for product in Shop().products]
    for pattern in ("items.jsonl", "tables/*.csv"):
        text = "".join(path.read_text("utf-8") for path in folder.glob(pattern))
        if missing := [sku for sku in wanted if sku not in text]:
            raise UserError(f"{folder / pattern} lacks {len(missing)} of the shop's {len(wanted)} products")
    if not any(path.stat().st_size for path in folder.glob("report.html")):
        raise UserError(f"{folder / 'report.html'} was not written")


def _run(console: Console, folder: Path, *words: str) -> None:
    """Run a command of this very package, whatever the environment says, with the demo's own state and no proxy."""
    console.print(f"\n$ rrspider {' '.join(words)}", style="bold")
    env = {name: value for name, value in os.environ.items() if not name.startswith(("RRSPIDER_", "SCRAPY_"))}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(Path(rrspider.__file__).parents[1]), env.get("PYTHONPATH")]))
    env["no_proxy"] = "127.0.0.1"
    if status := subprocess.run([sys.executable, "-m", "rrspider", *words], cwd=folder, env=env).returncode:
        raise UserError(f"`rrspider {words[0]}` ended with status {status}")


def _preview(path: Path, width: int) -> Table:
    """Return the first rows, in as many of the page's own columns as fit."""
    with path.open(encoding="utf-8", newline="") as file:
        columns = [column for column in zip(*islice(csv.reader(file), ROWS + 1), strict=True) if column[0] not in _KEYS]
    shown, left_out = [], []
    for column in columns:
        needed = min(max(map(len, column)), MAX_CELL) + 3
        if needed < width and any(column[1:]) and not column[1].startswith("http"):
            shown.append(column)
            width -= needed
        else:
            left_out.append(column[0])
    caption = f"Also: {', '.join(left_out)}" if left_out else None
    table = Table(title=path.name, caption=caption, box=box.SIMPLE_HEAD, title_justify="left", caption_justify="left")
    table.min_width = len(path.name)
    for column in shown:
        table.add_column(column[0], no_wrap=True, max_width=MAX_CELL)
    for row in zip(*(column[1:] for column in shown), strict=True):
        table.add_row(*(Text(plain(cell)) for cell in row))
    return table
