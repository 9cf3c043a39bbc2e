"""Reads a list or a table of seeds. Each line gives its addresses, is named as left out, or is an error."""

from __future__ import annotations

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from rrspider.crawl.seed_text import (
    PADDING,
    addresses_in,
    has_address,
    is_address,
    is_certain,
    is_media,
    looks_mistyped,
    quoted,
)
from rrspider.errors import ArgumentError
from rrspider.parsing.words import split_words

_SITE_WORDS = {"website", "websites", "homepage", "webseite", "web", "www", "internet"}
_ADDRESS_WORDS = {word + ending for word in ("url", "link", "site", "domain", "host", "seed") for ending in ("", "s")}
_FILLERS = {"start", "home", "page", "address", "main", "official"}
_OTHER_THINGS = {
    *("logo", "image", "img", "photo", "picture", "icon", "favicon", "thumbnail", "avatar", "screenshot", "video"),
    *("facebook", "twitter", "linkedin", "instagram", "youtube", "tiktok", "wikipedia", "social", "map", "maps"),
    *("login", "signin", "email", "mail", "source", "profile", "old", "note", "notes", "comment", "comments"),
    "like",
}

DELIMITERS = ",;\t|"
MAX_LINE = 100_000  # characters
MAX_LINES_NAMED = 8

_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufeff\x1a]")
_NO_CONTENT = re.compile(r"[\W_]*|sep=.\W*", re.IGNORECASE)
_COMMENT = re.compile(r"\s*(?:#(?![0-9,;\t|])|// )")  # "#1 Furniture" is a name, and "#" alone heads a column


class Heading(IntEnum):
    """How surely a heading names the column of seeds."""

    OTHER_THING = 0  # Logo URL
    UNKNOWN = 1  # Name
    SOME_ADDRESS = 2  # Shop link
    ADDRESS = 3  # Link
    WEBSITE = 4  # Company website
    URL = 5
    SEEDS = 6

    @classmethod
    def of(cls, text: str) -> Heading:
        words = set(split_words(text.replace("URLs", "URL"))) if not is_address(text) else set()
        if words & _OTHER_THINGS:
            return cls.OTHER_THING
        if words and words <= _ADDRESS_WORDS | _FILLERS and words & {"seed", "seeds", "url", "urls"}:
            return cls.SEEDS if words & {"seed", "seeds"} else cls.URL
        if words & _SITE_WORDS or words == {"home", "page"}:
            return cls.WEBSITE
        if words & _ADDRESS_WORDS:
            return cls.ADDRESS if words <= _ADDRESS_WORDS | _FILLERS else cls.SOME_ADDRESS
        return cls.UNKNOWN


def column_name(header: Sequence[str], index: int) -> str:
    return repr(header[index][:60]) if index < len(header) and header[index] else str(index + 1)


def choose_column(header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[int, list[int]]:
    """Return the column of seeds, and the other columns of URLs. Raises `ArgumentError` if two could be meant."""
    addresses: dict[int, list[str]] = defaultdict(list)
    for row in rows:
        for index, cell in enumerate(row):
            if is_address(cell):
                addresses[index].append(cell)
    ranks = {index: _rank(header[index] if index < len(header) else "", cells) for index, cells in addresses.items()}
    named = {index: rank for index, text in enumerate(header) if (rank := Heading.of(text)) >= Heading.WEBSITE}
    if named and max(ranks.values()) <= Heading.UNKNOWN:
        ranks |= named  # its cells are all empty or mistyped, which is then said
    best = max(ranks.values())
    least = best if best >= Heading.ADDRESS else min(best, Heading.UNKNOWN)
    rivals = [index for index in sorted(ranks) if ranks[index] >= least]
    with_urls = [index for index in sorted(addresses) if any(map(is_certain, addresses[index]))]
    if full := [index for index in rivals if index in with_urls]:  # "Shop.com" beside a URL is a name
        rivals = [index for index in rivals if index in full or ranks[index] > max(map(ranks.__getitem__, full))]
    if len(rivals) > 1:
        names = " and ".join(column_name(header, index) for index in rivals)
        raise ArgumentError(f"the columns {names} have URLs: give the right one the heading 'seeds'")
    return rivals[0], [index for index in with_urls if index != rivals[0]]


def _rank(heading: str, addresses: list[str]) -> Heading:
    rank = Heading.of(heading)
    return Heading.OTHER_THING if rank < Heading.SEEDS and all(map(is_media, addresses)) else rank


class SeedLine(NamedTuple):
    line: int
    address: str
    cells: Mapping[str, str]  # of its row, by their headings; empty without a header


class _Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass
class SeedFile:
    path: Path
    entries: list[SeedLine] = field(default_factory=list)
    column: str = ""  # which one was taken, in words
    left_out: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))  # line numbers, by what was there

    @classmethod
    def read(cls, path: Path) -> SeedFile:
        """Read a file of seeds. Raises `ArgumentError`."""
        file, lines = cls(path), re.split(r"\r\n|\r|\n", _text_of(path))
        for number, line in enumerate(lines, 1):
            if len(line) > MAX_LINE:
                raise file.error(number, f"it is longer than {MAX_LINE:,} characters")
        if delimiter := _delimiter(lines, named_table=path.suffix.lower() != ".txt"):
            file._read_table(lines, delimiter)
        else:
            file._read_list(lines)
        if not file.entries:
            raise ArgumentError(f"the seed file {path} has no URL in it")
        return file

    def error(self, line: int, cause: str) -> ArgumentError:
        return ArgumentError(f"{self.path}, line {line}: {cause}")

    def account(self) -> str | None:
        """Return a line that says which column was taken and what was left out; None for a plain list."""
        parts = [f"took the column {self.column}"] if self.column else []
        if self.left_out:
            parts.append("left out " + ", ".join(f"{what} ({_named(lines)})" for what, lines in self.left_out.items()))
        return f"{self.path}: {'; '.join(parts)}" if parts else None

    def _read_list(self, lines: list[str]) -> None:
        for number, line in enumerate(lines, 1):
            if _COMMENT.match(line.lstrip(PADDING)):
                self._skip_comment(number, line)
            elif not _NO_CONTENT.fullmatch(line) and not self._take(number, line, {}):
                if Heading.of(line) in (Heading.ADDRESS, Heading.URL, Heading.SEEDS) or line.lower() == "website":
                    continue
                if self.entries or looks_mistyped(line) or has_address(line):
                    raise self._no_address(number, line)
                self.left_out["a title"].append(number)

    def _read_table(self, lines: list[str], delimiter: str) -> None:
        rows = list(self._rows(lines, delimiter))
        top = _header_index([row.cells for row in rows])
        header, body = ([], rows) if top is None else (rows[top].cells, rows[top + 1 :])
        if titles := [row.line for row in rows[: top or 0]]:
            self.left_out["a title"] += titles
        if not any(is_address(cell) for row in body for cell in row.cells):
            return
        try:
            column, others = choose_column(header, [row.cells for row in body])
        except ArgumentError as problem:
            raise self.error(rows[top or 0].line, str(problem)) from None
        self.column = column_name(header, column)
        if others:
            self.column += f", not {' or '.join(column_name(header, index) for index in others)}"
        for row in body:
            self._check_shape(row, delimiter, header, column)
            cell = row.cells[column] if column < len(row.cells) else ""
            if _NO_CONTENT.fullmatch(cell):
                if not header and any(map(has_address, row.cells)):
                    raise self.error(row.line, f"its URL is not in column {column + 1}, like the others")
                self.left_out["a row without a URL" if self.entries or header else "a title"].append(row.line)
            elif row.cells != header and not self._take(row.line, cell, dict(zip(header, row.cells, strict=False))):
                if self.entries or header or any(map(looks_mistyped, row.cells)):
                    raise self._no_address(row.line, cell)
                self.left_out["a title"].append(row.line)

    def _rows(self, lines: list[str], delimiter: str) -> Iterator[_Row]:
        """Yield the rows that are neither empty nor comments."""
        numbered = enumerate(lines, 1)
        for number, line in numbered:
            alone = _cells(line, delimiter)
            if _is_comment(line, alone):
                self._skip_comment(number, line)
                continue
            if _COMMENT.match(line) and any(map(is_address, alone)):
                advice = "put a space after the # of a comment, or quotes around a name"
                raise self.error(number, f"cannot tell whether {quoted(alone[0])} starts a comment: {advice}")
            rest_of_file = (lines[index] + "\n" for index in range(number - 1, len(lines)))
            strict = '"' in line and _cells(line + "\n", delimiter, tidy=False)[-1].endswith("\n")
            reader = csv.reader(rest_of_file, delimiter=delimiter, skipinitialspace=True, strict=strict)
            try:
                cells = [cell.strip(PADDING + "\n") for cell in next(reader)]
            except csv.Error:
                raise self.error(number, "a quote is not closed") from None
            list(islice(numbered, reader.line_num - 1))
            if not _NO_CONTENT.fullmatch(delimiter.join(cells)):
                yield _Row(number, cells)

    def _check_shape(self, row: _Row, delimiter: str, header: list[str], column: int) -> None:
        """Raise `ArgumentError` if the row has taken in the next ones, or has cells that may have shifted."""
        for line in (line for cell in row.cells for line in cell.split("\n")[1:]):
            cells = line.split(delimiter)
            if len(cells) > max(column, 1) and is_address(cells[column].strip(PADDING)):
                raise self.error(row.line, "a quote is not closed")
        if header and any(row.cells[len(header) :]):
            addresses = [cell for cell in row.cells if is_address(cell)]
            may_go_on = delimiter != "\t" and any(re.search(r"[^/:]/.*[^/]$", cell) for cell in addresses)
            if may_go_on or len(addresses) > 1:
                raise self.error(row.line, f"it has more cells than the header: quote a cell with {delimiter!r} in it")

    def _take(self, line: int, text: str, cells: Mapping[str, str]) -> bool:
        """Add the addresses that the text consists of, and return whether it does."""
        found = [addresses_in(part) for part in text.split("\n") if part.strip()]
        if all(found):
            self.entries += [SeedLine(line, address, cells) for part in found for address in part]
        return all(found)

    def _skip_comment(self, number: int, line: str) -> None:
        if has_address(line):
            self.left_out["a comment with a URL"].append(number)

    def _no_address(self, line: int, text: str) -> ArgumentError:
        advice = "keep only the URL, or put # before the rest" if has_address(text) else "correct it, or remove it"
        return self.error(line, f"{quoted(text)} is not an HTTP(S) URL or a host name: {advice}")


def _text_of(path: Path) -> str:
    try:
        data = path.read_bytes()
    except (OSError, ValueError) as problem:
        cause = problem.strerror if isinstance(problem, OSError) else "no file can have that name"
        raise ArgumentError(f"cannot read the seed file {path}: {cause}") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise ArgumentError(f"the seed file {path} is not plain text: save it as text or CSV")
    return _INVISIBLE.sub("", html_to_unicode(None, data)[1])


def _cells(line: str, delimiter: str, *, tidy: bool = True) -> list[str]:
    cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    return [cell.strip(PADDING) for cell in cells] if tidy else cells


def _delimiter(lines: list[str], *, named_table: bool) -> str | None:
    """Return the delimiter if the lines are a table. A list of URLs with commas in or between them is none."""
    tables = {
        delimiter: [cells for line in lines if any(cells := _cells(line, delimiter)) and not _is_comment(line, cells)]
        for delimiter in DELIMITERS
    }
    delimiter = max(tables, key=lambda one: sum(_cleanliness(row) for row in tables[one] if len(row) > 1))
    rows = tables[delimiter]
    with_address = [row for row in rows if any(map(is_address, row))]
    if not any(len(row) > 1 for row in with_address):
        return None
    if _header_index(rows) is not None:
        return delimiter
    described = [row for row in with_address if not all(has_address(cell) for cell in row if cell)]
    if 2 * len(described) <= len(with_address):
        return None
    if delimiter in ",;" and all(is_address(row[0]) for row in with_address):  # the commas may be the URLs' own
        is_even = len({len(row) for row in with_address}) == 1
        has_one_heading = len(rows[0]) == 1 and Heading.of(rows[0][0]) >= Heading.ADDRESS
        return delimiter if is_even and not has_one_heading and (named_table or delimiter == ";") else None
    return delimiter


def _cleanliness(row: list[str]) -> float:
    """Score a row. The right delimiter leaves a URL, or a heading for URLs, alone in its cell."""
    urls = [cell for cell in row if is_address(cell)]
    if urls:
        return 2.01 if any(not set(cell) & set(f"{DELIMITERS} ") for cell in urls) else 1.01
    return 2.01 if max(map(Heading.of, row)) > Heading.UNKNOWN else 0.01


def _header_index(rows: list[list[str]]) -> int | None:
    """Return which row is the header: of the rows on top, the one that names a column of URLs most surely."""

    def is_on_top(row: list[str]) -> bool:
        return sum(map(bool, row)) < 2 or not any(map(is_address, row))

    ranks: dict[int, tuple[Heading, int]] = {}
    below_url = False  # then only a sure header counts, and the URL was in a title
    for index, row in enumerate(takewhile(is_on_top, rows)):
        if any(is_address(cell) or looks_mistyped(cell) for cell in row):
            below_url = True
        elif len(row) > 1:
            rank, filled = max(map(Heading.of, row)), sum(map(bool, row))
            signs = rank >= Heading.ADDRESS, filled > 1
            if all(signs) if below_url else any(signs):
                ranks[index] = max(rank, Heading.SOME_ADDRESS), filled
    return max(reversed(ranks), key=ranks.__getitem__, default=None)


def _is_comment(line: str, cells: list[str]) -> bool:
    """Return whether a table's line is surely a comment: neither a header after a #, nor a name such as #Shop."""
    if not _COMMENT.match(line):
        return False
    if any(map(is_address, cells[1:])):
        return not re.match(r"#[^\s#]", cells[0]) or is_address(cells[0][1:])
    return len(cells) < 2 or has_address(line) or max(map(Heading.of, cells)) < Heading.URL


def _named(lines: list[int]) -> str:
    more = f" and {len(lines) - MAX_LINES_NAMED:,} more" if len(lines) > MAX_LINES_NAMED else ""
    return f"{'lines' if len(lines) > 1 else 'line'} {', '.join(map(str, lines[:MAX_LINES_NAMED]))}{more}"
