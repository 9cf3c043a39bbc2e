"""Finding the URLs in a text or CSV file, however it was saved."""

from __future__ import annotations

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from rrspider.errors import ArgumentError

DELIMITERS = ",;\t|"
_HEADER = re.compile(r"(?:^|[\W_])(?:urls?|seeds?|links?|websites?|homepage|sites?|domains?|hosts?)$", re.IGNORECASE)
_INVISIBLE = re.compile("[\u200b-\u200d\u2060\ufeff\x1a]")
_COMMENT = re.compile(r"\s+#(?:\s.*|[^\s/]*)?$")
_BULLET = re.compile(r"^(?:[-*•]|[0-9]+[.)])\s+")
_PADDING = " \t\xa0\"'“”‘’<>"

Row = tuple[int, list[str]]  # a line's number and its cells
IsAddress = Callable[[str], bool]


def cells_of(path: Path, is_address: IsAddress) -> list[tuple[int, str]]:
    """The cells of the URL column, each with its line's number. Titles and a header above the first URL are skipped."""
    lines = [_uncommented(line) for line in re.split(r"\r\n|\r|\n", _text_of(path))]
    rows = _table(lines, is_address, path.suffix.lower() != ".txt") or [
        (number, [_tidy(_BULLET.sub("", line)).rstrip(";")]) for number, line in enumerate(lines, 1) if line
    ]
    column = _url_column(rows, is_address)
    cells = [(number, row[column]) for number, row in rows if column < len(row) and row[column]]
    first = next((index for index, (_, cell) in enumerate(cells) if is_address(cell.split(",")[0])), len(cells))
    for number, cell in cells[:first]:
        if "://" in cell or "www." in cell:  # a mistyped URL, and not a title
            return [(number, cell)]
    return [(number, cell) for number, cell in cells[first:] if not _HEADER.match(cell) or is_address(cell)]


def _text_of(path: Path) -> str:
    try:
        data = path.read_bytes()
    except (OSError, ValueError) as problem:
        cause = problem.strerror if isinstance(problem, OSError) else "no file can have that name"
        raise ArgumentError(f"cannot read the seed file {path}: {cause}") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise ArgumentError(f"the seed file {path} is not plain text: save it as text or CSV")
    try:
        return _INVISIBLE.sub("", data.decode(_encoding_of(data)))
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data.count(0) > len(data) / 4:
        return "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    return "utf-8"


def _uncommented(line: str) -> str:
    return "" if line.lstrip(_PADDING).startswith(("#", "// ")) else line.strip(" \xa0") if line.strip() else ""


def _tidy(cell: str) -> str:
    return _COMMENT.sub("", cell.strip(_PADDING)).strip(_PADDING)


def _table(lines: list[str], is_address: IsAddress, named_csv: bool) -> list[Row]:
    """The rows, if the lines are a table. A list of URLs that have commas in them is none."""
    tables = [_rows(lines, delimiter) for delimiter in DELIMITERS]
    best = max(tables, key=lambda rows: sum(_cleanliness(row, is_address) for _, row in rows if len(row) > 1))
    wide = [row for _, row in best if len(row) > 1]
    if not wide:
        return best if named_csv else []
    if any(not is_address(row[0]) for row in wide if any(map(is_address, row)) or any(map(_HEADER.search, row))):
        return best  # it has a header, or something before the URL
    if all(is_address(cell) for row in wide for cell in row if cell) and not any("" in row for row in wide):
        return []
    is_even = len({len(row) for _, row in best if is_address(row[0])}) == 1
    return best if best is not tables[0] or (named_csv and is_even) or any(", " in line for line in lines) else []


def _cleanliness(row: list[str], is_address: IsAddress) -> float:
    """The right delimiter leaves a URL, with no other delimiter in it, and a header's word in cells of their own."""
    urls = [cell for cell in row if is_address(cell)]
    clean = any(not set(cell) & set(f"{DELIMITERS} ") for cell in urls)
    return clean + bool(urls) + 2 * (not urls and any(map(_HEADER.search, row))) + 0.01


def _rows(lines: list[str], delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [_tidy(cell) for cell in row]) for row in reader]
    except csv.Error:
        return []
    return [(number, row) for number, row in rows if any(row)]


def _url_column(rows: list[Row], is_address: IsAddress) -> int:
    """Among the columns that hold addresses: the one that a header names, else the one with the most full URLs."""
    votes: Counter[int] = Counter()
    for _, row in rows:
        votes.update({index: 1 + ("://" in cell) for index, cell in enumerate(row) if is_address(cell)})
    headers = next((row for _, row in rows if len(row) > 1 and any(map(_HEADER.search, row))), [])
    named = [index for index in votes if index < len(headers) and _HEADER.search(headers[index])]
    plainly = [index for index in named if headers[index].lower() in ("url", "urls", "seed", "seeds")]
    return max(sorted(plainly or named or votes), key=votes.__getitem__, default=0)
