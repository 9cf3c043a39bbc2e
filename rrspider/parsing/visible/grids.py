"""Makes plain tables of those that are drawn with other elements, folded into blocks, or spanned to a group's end."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from rrspider.parsing.documents import Node
from rrspider.parsing.visible.nodes import Child, Copy, replace_below
from rrspider.parsing.visible.tables import cells_of, rows_of

GRID_ROLES = frozenset({"grid", "table", "treegrid"})
_CELL_TAGS = {"cell": "td", "gridcell": "td", "rowheader": "td", "columnheader": "th"}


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
    for group in table.children:
        rows = [row for row in group.children if isinstance(row, Node)] if isinstance(group, Node) else []
        for number, row in enumerate(rows):
            for cell in cells_of(row):
                if cell.attrs.get("rowspan") == "0":
                    counted[cell] = [Copy(cell, cell.children, cell.attrs | {"rowspan": str(len(rows) - number)})]
    return replace_below(table, counted) if counted else table


def _with_role(node: Node, roles: Collection[str]) -> Iterator[Node]:
    for child in node.children:
        if isinstance(child, Node):
            yield from [child] if child.attrs.get("role") in roles else _with_role(child, roles)
