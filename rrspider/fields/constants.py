"""Drops the template's own words and menus. A value that the samples merely happen to share stays."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from rrspider.fields.blocks import cues_of, is_furniture
from rrspider.fields.candidates import PAGE_TITLE, Column, Table
from rrspider.fields.words import COMMON, class_words, concept_of, label_name
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.values.kinds import essence
from rrspider.parsing.visible.prices import OLD_PRICE

MAX_FACT = 80  # characters: a longer constant is boilerplate
_OF_THE_SITE = ("description", "image", "meta_description", "title")  # embedded keys, if they never vary


def drop_constants(table: Table) -> None:
    """Mark as junk the columns and lists of `table`, at any depth, that are the same everywhere."""
    stated = {
        column.essences[0]
        for column in table.columns
        if column.place.embedded or (column.sources[0].key == PAGE_TITLE and column.distinct > 1)
    }
    titles = next((column.present for column in table.columns if column.sources[0].key == PAGE_TITLE), [])
    stated.update(essence(part) for title in titles[:1] for part in title.split(" - ")[1:-1])
    under = Counter(label for column in table.shown_texts if any(column.essences) and (label := _label_of(column)))
    cells = (step for inner in table.tables for column in inner.columns for step in column.place.steps)
    headers = {essence(step.label) for step in cells if step.strength == "header"}
    for column in table.columns:
        if (
            not any(column.essences)
            or ("th" in column.place.tags and column.is_text and headers.issuperset(filter(None, column.essences)))
            or (column.place.embedded in _OF_THE_SITE and column.is_constant and len(column.present) > 2)
            or (column.distinct == 1 and len(table.rows) > 2 and not table.paths and _is_section_heading(column))
        ):
            column.junk = True
        elif not column.place.embedded and (column.is_constant or (column.place.is_label and column.distinct == 1)):
            column.junk |= not _is_fact(column, table, stated, under)
    for inner in table.tables:
        drop_constants(inner)
        inner.junk = (not inner.live and not inner.live_tables) or (_is_menu(inner) and not inner.is_main)


def _is_section_heading(column: Column) -> bool:
    is_heading = any(step.tag in HEADING_TAGS - {"h1"} for step in column.place.steps[-2:])
    return is_heading and column.kind == "text" and len(column.present) == 1


def _label_of(column: Column) -> tuple[int, str] | None:
    """Return the sure label over a column, and the element that has it."""
    steps = column.place.steps
    for depth in range(len(steps) - 1, max(len(steps) - 4, -1), -1):
        step = steps[depth]
        if step.strength in ("strong", "header") or (step.strength == "weak" and step.tag in ("td", "dd")):
            return steps[depth - 1].number if depth else 0, step.label
    return None


def _is_fact(column: Column, table: Table, stated: set[str], under: Counter[tuple[int, str]]) -> bool:
    """Return whether a constant is a value, as the brand on a shop's first twenty pages is."""
    text = column.present[0]
    near = column.place.steps[len(table.place.steps) :][-2:]
    if not column.is_text or len(text) > MAX_FACT or not near or (text[-1] in ".!?" and text.count(" ") > 3):
        return False
    if text[-1] in ":：" or (column.place.is_label and column.place.tags & {"th", "dt", "label"}):
        return False
    if any(cues_of(step) & {"button", "cart"} for step in column.place.steps[-3:]) and column.place.tags & {
        "header",
        "nav",
    }:
        return False  # such as the total of an empty basket
    if column.kind == "price" and any(one.place.attribute == OLD_PRICE for one in table.columns):
        return not any(map(is_furniture, column.place.steps))
    if label := _label_of(column):
        if "a" in column.place.tags and text.count(" ") and not concept_of(label_name(label[1])):
            return False  # such as "Tools: View the company's profile"
        return under[label] == 1  # several constants after a colon are a sentence or a menu
    if any(is_furniture(step) or step.tag == "header" for step in column.place.steps[-5:]):
        return False
    if any(step.itemprop or step.tag == "ins" for step in near) or essence(text) in stated:
        return True
    classed = any(word in COMMON for step in near for name in step.names for word in class_words(name))
    return classed and text.lower().split()[0] not in COMMON


def _is_menu(table: Table) -> bool:
    """Return whether a list has the same entries wherever it stands."""
    if table.place.embedded:
        return False
    lists = list(_entries(table, table.owners))
    entries: dict[int, list[str]] = {}
    for column, owners in [pair for pair in lists if pair[0].is_text] or lists:
        for owner, value in zip(owners, column.values, strict=True):
            if value:
                entries.setdefault(owner, []).append(value)
    return len(entries) > 1 and len({tuple(sorted(values)) for values in entries.values()}) == 1


def _entries(table: Table, owners: list[int]) -> Iterator[tuple[Column, list[int]]]:
    """Yield each column at any depth, and for each of its values the row that the outermost list belongs to."""
    yield from ((column, owners) for column in table.live)
    for inner in table.live_tables:
        yield from _entries(inner, [owners[row] for row in inner.owners])
