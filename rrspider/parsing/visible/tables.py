"""Gives tables and lists plain markup, with one record to a row and all records alike."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice

from rrspider.parsing.documents import Node
from rrspider.parsing.values.kinds import kind_of
from rrspider.parsing.visible.nodes import Child, Copy, class_words, content_of, replace_below

MAX_ROWS = 100
MAX_COLUMNS = 50
MAX_HEADER = 60  # characters
CLEARLY = 0.15  # so much more alike must the cells of a row be than those of a column

_QUANTITY = re.compile(r"\d[\d.,]* ?(\D{1,8})")

GRID_ROLES = frozenset({"grid", "table", "treegrid"})
_CELL_TAGS = {"cell": "td", "gridcell": "td", "rowheader": "td", "columnheader": "th"}

MIN_RECORDS = 3  # of the usual kind
MIN_PARTS = 3  # of a record
MAX_PARTS = 60  # descendants that are compared
MAX_ODD = 6  # siblings that are looked at
SHARED = 0.75  # of the usual record's parts

_RECORD_TAGS = frozenset({"div", "article", "section"})  # an <li> is a record whatever its class
_HEADINGS = frozenset({"h2", "h3", "h4", "h5"})

Part = tuple[str, str]  # a tag, with "h" for any heading, and its first class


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
    body = grid[1:] if has_top else grid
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
    captions = [child for child in table.child_elements if child.tag == "caption"]
    return Copy(table, [*captions, Copy(table, headers, {}, "tr"), *records])


def rows_of(table: Node) -> list[Node]:
    return [row for part in table.child_elements for row in part.child_elements if row.tag == "tr"]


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


def as_table(grid: Node) -> Node:
    """Return an ARIA grid as a table, or as it is if it has no rows of cells."""
    rows = [
        Copy(row, [Copy(one, one.children, tag=_CELL_TAGS[one.attrs["role"]]) for one in cells], {}, "tr")
        for row in _with_role(grid, ("row",))
        if (cells := list(_with_role(row, _CELL_TAGS)))
    ]
    return Copy(grid, [Copy(grid, rows, {}, "tbody")], tag="table") if len(rows) > 1 else grid


def unfolded(table: Node) -> Node:
    """Return a table whose headers repeat side by side with its blocks one below the other."""
    rows = rows_of(table)
    headers = [cell.text() for cell in cells_of(rows[0]) if cell.tag == "th"] if rows else []
    widths = (n for n in range(2, len(headers) // 2 + 1) if headers == headers[:n] * (len(headers) // n))
    width = next(widths, 0)
    if (
        not width
        or not any(headers)
        or any("span" in name for row in rows for cell in cells_of(row) for name in cell.attrs)
    ):
        return table
    blocks = [(rows[0], 0), *((row, start) for start in range(0, len(headers), width) for row in rows[1:])]
    lines = [Copy(row, cells) for row, start in blocks if (cells := cells_of(row)[start : start + width])]
    return Copy(table, [Copy(table, lines, {}, "tbody")])


def with_spans_counted(table: Node) -> Node:
    """Return the table with each rowspan of 0 as the number of rows to the end of its group."""
    counted: dict[Node, list[Child]] = {}
    for group in table.child_elements:
        rows = group.child_elements
        for number, row in enumerate(rows):
            for cell in cells_of(row):
                if cell.attrs.get("rowspan") == "0":
                    counted[cell] = [Copy(cell, cell.children, cell.attrs | {"rowspan": str(len(rows) - number)})]
    return replace_below(table, counted) if counted else table


def _with_role(node: Node, roles: Collection[str]) -> Iterator[Node]:
    for child in node.children:
        if isinstance(child, Node):
            yield from [child] if child.attrs.get("role") in roles else _with_role(child, roles)


def with_records_alike(node: Node) -> Node:
    """Return `node` with the odd ones among its records given the tag, class and heading level of the usual ones."""
    records = [child for child in node.children if isinstance(child, Node) and child.tag in _RECORD_TAGS]
    if len(records) <= MIN_RECORDS:
        return node
    looks = list(map(_part, records))
    if not 1 < len(set(looks)) <= len(looks) - MIN_RECORDS + 1:
        return node
    look, count = Counter(looks).most_common(1)[0]
    if count < MIN_RECORDS or not 0 < len(records) - count <= min(MAX_ODD, count - 1):
        return node
    first, *others = [record for record in records if _part(record) == look][:MIN_RECORDS]
    parts = _parts(first).intersection(*map(_parts, others))
    if len(parts) < MIN_PARTS or not any(name for _, name in parts) or all(tag != "a" for tag, _ in parts):
        return node
    odd = {one: _restyled(one, first) for one in records if _part(one) != look and _is_record(one, parts, first)}
    return Copy(node, [odd.get(one, one) if isinstance(one, Node) else one for one in node.children]) if odd else node


def _part(node: Node) -> Part:
    return "h" if node.tag in _HEADINGS else node.tag, node.attrs.get("class", "").strip().partition(" ")[0]


def _parts(record: Node) -> set[Part]:
    return set(map(_part, islice(record.elements(), 1, MAX_PARTS)))


def _is_record(node: Node, parts: set[Part], usual: Node) -> bool:
    """Return whether it has most parts of a record, and is neither a row of headers nor a group of records."""
    if not class_words(node).isdisjoint(("head", "header", "heading")):
        return False
    sizes = [sum(1 for _ in islice(one.elements(), 10 * MAX_PARTS)) for one in (node, usual)]
    return sizes[0] < 2 * sizes[1] and len(parts & _parts(node)) >= SHARED * len(parts)


def _restyled(node: Node, usual: Node) -> Node:
    inner = node
    while len(content_of(usual)) > 1 and len(only := content_of(inner)) == 1 and isinstance(only[0], Node):
        inner = only[0]  # a frame around it
    attrs = {name: value for name, value in node.attrs.items() if name not in ("class", "id")}
    attrs |= {"class": usual.attrs["class"]} if "class" in usual.attrs else {}
    restyled = Copy(node, inner.children, attrs, usual.tag)
    own, wanted = _heading(restyled), _heading(usual)
    if own and wanted and own.tag != wanted.tag:
        return replace_below(restyled, {own: [Copy(own, own.children, tag=wanted.tag)]})
    return restyled


def _heading(record: Node) -> Node | None:
    return next((one for one in record.elements() if one.tag in _HEADINGS), None)
