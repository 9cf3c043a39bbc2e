"""Columns that are not data: the template's own words, and echoes of the title."""

from __future__ import annotations

from rrspider.fields.candidates import Column, Table
from rrspider.fields.kinds import essence


def weed(table: Table, samples: int) -> None:
    embedded = {value for column in table.columns if column.place.embedded for value in column.essences}
    for column in table.columns:
        if not any(column.essences):
            column.junk = True
        elif not column.place.embedded:
            column.junk = _is_label(column) or (
                _is_constant(column, table, samples) and not _is_fact(column, table, embedded)
            )
    for inner in table.tables:
        weed(inner, samples)
        inner.junk = (not inner.live and not inner.live_tables) or _is_menu(inner, samples)


def _is_label(column: Column) -> bool:
    return (
        column.place.is_label and column.is_text and (column.distinct <= 2 or len(column.present) > 4 * column.distinct)
    )


def _is_constant(column: Column, table: Table, samples: int) -> bool:
    if len(column.present) == 1 and (samples <= 2 or table.paths):
        return False
    return len(set(column.essences) - {""}) == 1 and len(column.present) > 1


def _is_fact(column: Column, table: Table, embedded: set[str]) -> bool:
    """A value that the samples happen to share, as the brand of a shop's first twenty pages."""
    if not column.is_text:
        return False
    if not table.paths and essence(column.present[0]) in embedded:
        return True
    near = column.place.steps[len(table.place.steps) :][-3:]
    labelled = any(
        step.strength in ("strong", "header") or (step.strength == "weak" and step.tag in ("td", "dd")) for step in near
    )
    return (labelled or any(step.itemprop for step in near)) and column.length <= 80


def _is_menu(table: Table, samples: int) -> bool:
    """The same entries on every sample."""
    if samples < 2 or table.place.embedded or len(set(table.pages)) < 2:
        return False
    pages: dict[int, list[str | None]] = {}
    for inner in table.walk():
        for column in inner.live:
            for page, value in zip(inner.pages, column.values, strict=True):
                if column.is_text and value:
                    pages.setdefault(page, []).append(value)
    return len(pages) > 1 and len({frozenset(values) for values in pages.values()}) == 1


def drop_echoes(root: Table, title: Column) -> None:
    """ "Photos of <title>" says nothing new."""
    for column in root.live:
        if (
            column is not title
            and not column.place.embedded
            and column.kind not in ("url", "image")
            and len(column.present) > 1
        ):
            pairs = [(mine, name) for mine, name in zip(column.essences, title.essences, strict=True) if mine]
            rests = {mine.replace(name, "") if name and name in mine else None for mine, name in pairs}
            column.junk = len(rests) == 1 and rests not in ({None}, {""})


def flatten(table: Table) -> None:
    """A list whose records hold nothing but a list, such as a grid's rows, is that list."""
    for index, inner in enumerate(table.tables):
        flatten(inner)
        if not inner.junk and not inner.live and len(inner.live_tables) == 1:
            only = inner.live_tables[0]
            only.paths = [outer + path for outer in inner.paths for path in only.paths]
            only.owners = [inner.owners[owner] for owner in only.owners]
            table.tables[index] = only
