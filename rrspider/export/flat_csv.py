"""One CSV row for each item, whatever its shape."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator, Mapping
from tempfile import TemporaryFile
from typing import Any, TextIO

from rrspider.export.table import inert, writable

DATA = "data."
SEPARATOR = " | "


def flatten(item: Mapping[str, object], prefix: str = "") -> dict[str, str]:
    """Return the item's texts by their dotted paths. The nth part of each of a list's columns is from its nth record.

    >>> flatten({"tags": ["a", "b|c"], "reviews": [{"by": "Ann"}, {"by": "Bo", "stars": 5}]})
    {'tags': 'a | b\\\\|c', 'reviews.by': 'Ann | Bo', 'reviews.stars': ' | 5'}
    """
    cells: dict[str, str] = {}
    for name, value in item.items():
        path = f"{prefix}{name}"
        if isinstance(value, str):
            cells[path] = value
        elif isinstance(value, Mapping):
            cells |= flatten(value, f"{path}.")
        elif isinstance(value, list | tuple | set):
            parts = [flatten({path: part}) for part in value]
            for column in dict.fromkeys(column for part in parts for column in part) or [path]:
                cells[column] = SEPARATOR.join(part.get(column, "").replace("|", "\\|") for part in parts)
        elif isinstance(value, bytes):
            cells[path] = value.decode(errors="replace")
        else:
            cells[path] = "" if value is None else str(value)
    return cells


class FlatWriter:
    """Keeps the rows on disk until the last one has told us all the columns."""

    def __init__(self) -> None:
        self._spool = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115 (`write` closes it)
        self._paths: dict[str, None] = {}
        self._filled: set[str] = set()

    def add(self, item: Mapping[str, object]) -> None:
        cells = flatten(item)
        self._paths |= dict.fromkeys(cells)
        filled = {path: text for path, text in cells.items() if text}
        self._filled.update(filled)
        self._spool.write(json.dumps(filled) + "\n")

    def write(
        self, stream: TextIO, wanted: Mapping[str, str] | None = None, *, header: bool = True, **dialect: Any
    ) -> None:
        """Write the file, once. `wanted` picks columns, or all those below a name, and gives their headings."""
        columns = list(self._chosen(wanted) if wanted else self._headings().items())
        writer = csv.writer(stream, **dialect)
        if header and columns:
            writer.writerow(inert(writable(heading)) for _, heading in columns)
        with self._spool:
            self._spool.seek(0)
            for cells in map(json.loads, self._spool):
                writer.writerow([inert(writable(cells[path])) if path in cells else "" for path, _ in columns])

    def _headings(self) -> dict[str, str]:
        """Return the columns' headings.

        A field of `data` goes by its own name, unless the item has a key of that name too.
        """
        parents = {path[:at] for path in self._paths for at, letter in enumerate(path) if letter == "."}
        paths = [path for path in self._paths if path in self._filled or path not in parents]
        return {path: path if (short := path.removeprefix(DATA)) in self._paths else short for path in paths}

    def _chosen(self, wanted: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        headings = self._headings()
        for name, title in wanted.items():
            if same := [path for path, heading in headings.items() if name in (path, heading)]:
                yield same[0], title
            elif below := [path for path in headings if path.startswith((f"{name}.", f"{DATA}{name}."))]:
                yield from ((path, headings[path]) for path in below)
            else:
                yield name, title
