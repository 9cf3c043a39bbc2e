"""Says why a column or a list deserves a look."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

ENOUGH_ROWS = 5  # fewer show no pattern
SPARSE = 0.1
EMPTY, NEARLY_EMPTY = "empty in every row", "empty in nearly all rows"

Values = Sequence[object]  # one for each row


def doubt_about(path: str, origin: str, columns: Mapping[str, Values]) -> str:
    """Return the reason to doubt one of a table's columns, or nothing. The user's own fixes are not doubted.

    >>> columns = {"a": list("vwxyz"), "b": list("vwxyz"), "c": list("xxxxx")}
    >>> [doubt_about(path, "label", columns) for path in columns]
    ['', 'repeats a', 'the same in every row']
    """
    values = columns[path]
    filled = [value for value in values if value]
    if not filled or origin == "fix":
        return doubt_about_gaps(len(filled), len(values), origin)
    if len(filled) >= ENOUGH_ROWS:
        if all(value == filled[0] for value in values):
            return "the same in every row"
        if (first := next(name for name, others in columns.items() if others == values)) != path:
            return f"repeats {first.rpartition('.')[2]}"
    if origin == "position":
        return "its name is a guess"
    return doubt_about_gaps(len(filled), len(values), origin)


def doubt_about_gaps(filled: int, rows: int, origin: str) -> str:
    if rows and not filled:
        return EMPTY
    return NEARLY_EMPTY if filled < SPARSE * rows and origin != "fix" else ""
