"""Makes each row of a table a whole record: headers down the side go to the top, and group headings into a column."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

from rrspider.parsing.documents import Node
from rrspider.parsing.values.kinds import kind_of
from rrspider.parsing.visible.nodes import Child, Copy, replace_below

MAX_ROWS = 100
MAX_COLUMNS = 50
MAX_HEADER = 60  # characters
CLEARLY = 0.15  # so much more alike must the cells of a row be than those of a column

_QUANTITY = re.compile(r"\d[\d.,]* ?(\D{1,8})")


def with_a_record_per_row(table: Node) -> Node:
    """Return the table transposed, or with a column for its group headings, or else as it is."""
    rows = rows_of(table)
    swapped = _transposed(table, rows)
    return swapped if swapped is not table else _with_group_column(table, rows)


def _with_group_column(table: Node, rows: list[Node]) -> Node:
    if len(rows) < 4 or len(headers := cells_of(rows[0])) < 2 or any(cell.tag != "th" for cell in headers):
        return table
    if not _heads_group(rows[1]) or sum(map(_heads_group, rows)) > len(rows) / 2:
        return table
    changed: dict[Node, list[Child]] = {rows[0]: [Copy(rows[0], [*headers, Copy(rows[0], ["Group"], {}, "th")])]}
    for row in rows[1:]:
        cells = cells_of(row)
        if _heads_group(row):
            heading, changed[row] = cells[0], []
        elif len(cells) == len(headers):
            changed[row] = [Copy(row, [*cells, Copy(heading, [heading.text()], {}, "td")])]
    return replace_below(table, changed)


def _heads_group(row: Node) -> bool:
    cells = cells_of(row)
    return len(cells) == 1 and "colspan" in cells[0].attrs and 0 < len(cells[0].text()) <= MAX_HEADER


def cells_of(row: Node) -> list[Node]:
    return [cell for cell in row.children if isinstance(cell, Node) and cell.tag in ("td", "th")]


def _transposed(table: Node, rows: list[Node]) -> Node:
    """Return the table with rows and columns swapped, if its rows are properties."""
    if not 2 <= len(rows) <= MAX_ROWS:
        return table
    grid = list(map(cells_of, rows))
    grid = [cells for cells in grid if len(cells) > 1]  # one cell alone is a section's heading
    if len(grid) < 2 or not 3 <= len(grid[0]) <= MAX_COLUMNS or any(len(cells) != len(grid[0]) for cells in grid):
        return table
    has_top = all(cell.tag == "th" for cell in grid[0][1:])
    body = grid[has_top:]
    if len(body) < 2 or not all(map(_has_side_header, body)) or not _are_properties(body, has_top):
        return table
    if any(cell.attrs.get(name, "1") != "1" for cells in grid for cell in cells for name in ("rowspan", "colspan")):
        return table
    headers = [Copy(cells[0], cells[0].children, {}, "th") for cells in grid]
    if has_top and not headers[0].text():
        headers[0] = Copy(headers[0], ["Name"])
    records = [
        Copy(table, [Copy(cell, cell.children, tag="td") for cell in column], {}, "tr")
        for column in list(zip(*grid, strict=True))[1:]
    ]
    captions = [child for child in table.children if isinstance(child, Node) and child.tag == "caption"]
    return Copy(table, [*captions, Copy(table, headers, {}, "tr"), *records])


def rows_of(table: Node) -> list[Node]:
    parts = [child for child in table.children if isinstance(child, Node)]
    return [row for part in parts for row in part.children if isinstance(row, Node) and row.tag == "tr"]


def _has_side_header(cells: list[Node]) -> bool:
    first = cells[0]
    if first.tag != "th" and first.find("b") is None and first.find("strong") is None:
        return False
    if any(cell.tag != "td" for cell in cells[1:]) or not 0 < len(text := first.text()) <= MAX_HEADER:
        return False
    return any(map(str.isalpha, text)) and (first.tag == "th" or first.find("a") is None)


def _are_properties(body: list[list[Node]], has_top: bool) -> bool:
    """Return whether each row holds one kind of value. In an ordinary table each column does."""
    texts = [[cell.text() for cell in cells[1:]] for cells in body]
    if any(text.endswith(":") for row in texts for text in row) or not all(map(any, zip(*texts, strict=True))):
        return False  # several labelled values on a line, or a column that only makes room
    kinds = [[_kind(text) for text in row] for row in texts]
    along, down = _uniformity(kinds), _uniformity(list(zip(*kinds, strict=True)))
    if along == down == 1 and not has_top:
        return len(kinds[0]) > len(kinds) and all(cells[0].tag == "th" for cells in body)
    return along >= down + CLEARLY


def _kind(text: str) -> str:
    kind = kind_of(text) if text.strip("-–— ") else ""
    return found[1] if kind == "text" and (found := _QUANTITY.fullmatch(text)) else kind


def _uniformity(lines: Sequence[Sequence[str]]) -> float:
    """Return the share of the filled cells that are of their line's commonest kind, not counting its first such."""
    counts = [count for line in lines if (count := Counter(filter(None, line)))]
    others = sum(count.total() - 1 for count in counts)
    return sum(max(count.values()) - 1 for count in counts) / others if others else 0.0
