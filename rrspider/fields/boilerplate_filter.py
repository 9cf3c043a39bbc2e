"""Columns that are not data: the template's own words, menus, and echoes of other columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from rrspider.fields.candidates import PAGE_TITLE, Column, Table, distance
from rrspider.fields.plan import PADDING
from rrspider.fields.regions import furniture
from rrspider.parsing.values.kinds import essence
from rrspider.parsing.words import split_words

MAX_FACT = 80  # characters: a longer constant is boilerplate
MOSTLY = 0.75
STEADY = 0.7  # of a true list's records share some field
MIN_ECHO = 6  # letters that a sentence adds to the value that it repeats
# A class with one of these words holds a value, even if all samples happen to share it.
_FACT_WORDS = frozenset(
    "author availability brand category city company cuisine genre location make manufacturer "  # noqa: SIM905
    "price publisher stock team vendor".split()
)


def weed(table: Table) -> None:
    stated = _stated(table)
    _note_words_before(table)
    for column in table.columns:
        if not any(column.essences):
            column.junk = True
        elif not column.place.embedded:
            plain = _is_label(column) or _is_constant(column)
            column.junk = plain and not _is_fact(column, table, stated)
    for inner in table.tables:
        weed(inner)
        inner.junk = (not inner.live and not inner.live_tables) or _is_menu(inner)


def _note_words_before(table: Table) -> None:
    """The template's words just before a value, on its line, may name it: "Last updated <b>1 May</b>"."""
    for words, value in pairwise(table.shown_texts):
        text = words.present[0].strip(PADDING)
        if (
            _is_constant(words)
            and words.place.steps[-1].tag == "#text"
            and distance(words.place, value.place) <= 2
            and text.count(" ") < 3
            and text.replace(" ", "").isalpha()
        ):
            value.label = text


def _stated(table: Table) -> list[str]:
    """What the first sample says of itself in its title and embedded data."""
    stated = [
        column
        for column in table.columns
        if column.place.embedded or (column.sources[0].key == PAGE_TITLE and column.distinct > 1)
    ]
    return [column.present[0] for column in stated if column.kind not in ("url", "image")]


def _is_label(column: Column) -> bool:
    """A usual text that did vary is a value, such as "In stock"."""
    return column.place.is_label and column.is_text and column.distinct == 1


def _is_constant(column: Column) -> bool:
    return len(set(column.essences) - {""}) == 1 and len(column.present) > 1


def _is_fact(column: Column, table: Table, stated: list[str]) -> bool:
    """A value that the samples happen to share, as the brand of a shop's first twenty pages."""
    text = column.present[0]
    near = column.place.steps[len(table.place.steps) :][-3:]
    if not column.is_text or len(text) > MAX_FACT or not near or (text[-1] in ".!?" and text.count(" ") > 3):
        return False
    if column.place.is_label and (text[-1] in ":：" or column.place.tags & {"th", "dt", "label"}):
        return False
    labelled = [
        step
        for step in near
        if step.strength in ("strong", "header") or (step.strength == "weak" and step.tag in ("td", "dd"))
    ]
    if labelled:
        return _is_alone_under(labelled[-1].number, labelled[-1].label, column, table)
    if any(furniture(step) or step.tag == "header" for step in column.place.steps[-5:]):
        return False
    if any(step.itemprop for step in near[-2:]) or essence(text) in map(essence, stated):
        return True
    if any(word in _FACT_WORDS for step in near[-2:] for name in step.names for word in split_words(name)):
        return not _FACT_WORDS.intersection(text.lower().split()[:1]) and not text.endswith(":")
    named = " " in text and text.istitle() and not table.paths
    return named and any(text in one and not one.endswith(text) and not one.startswith(text) for one in stated)


def _is_alone_under(number: int, label: str, column: Column, table: Table) -> bool:
    """A label's only text is its value. Several constant texts after a colon are a sentence or a menu."""
    others = [one for one in table.columns if one.is_text and one is not column and any(one.essences)]
    near = [
        one for one in others if abs(one.place.position - column.place.position) <= 4 and one.fill > column.fill / 2
    ]
    return not any(step.number == number or step.label == label for one in near for step in one.place.steps[-3:])


def _is_menu(table: Table) -> bool:
    """The same entries wherever it stands."""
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
    """Each column at any depth, and for each of its values the row that the outermost list belongs to."""
    yield from ((column, owners) for column in table.live)
    for inner in table.live_tables:
        yield from _entries(inner, [owners[row] for row in inner.owners])


def drop_echoes(table: Table) -> None:
    """A sentence of the template's around another column's value, such as "Photos of <title>", says nothing new."""
    texts = [column for column in table.live if column.kind in ("text", "prose", "location") and column.distinct > 1]
    for column in texts:
        if column.place.embedded not in ("", "meta_description", "description") or column.whole:
            continue
        for other in texts:
            if other.length < column.length and not other.junk and not other.whole and (rest := _rest(column, other)):
                if column.is_title and len(other.present) == len(column.present) > 2 and other.place.steps:
                    column.is_title, other.is_title = False, True
                column.junk = len(rest) >= MIN_ECHO and not column.is_title and not column.label_strength
                break


def _rest(column: Column, other: Column) -> str:
    """What the values of `column` have besides those of `other`, if that is nearly always the same."""
    rests: Counter[str] = Counter()
    allowed = (1 - MOSTLY) * len(column.present)
    for mine, theirs in zip(column.essences, other.essences, strict=True):
        if mine:
            rests[mine.replace(theirs, "") if len(theirs) >= 4 and theirs in mine else ""] += 1
            if rests[""] > allowed:
                return ""
    rest, count = rests.most_common(1)[0] if rests else ("", 0)
    return rest if count >= max(2, MOSTLY * len(column.present)) else ""


def drop_first_record(root: Table, records: Table) -> None:
    """Embedded data about a list's first record is not about the page."""
    for column in root.live:
        if column.place.embedded and not column.is_title and not column.also:
            pairs = {pair for one in records.live for pair in zip(records.pages, one.essences, strict=True)}
            column.junk = all(pair in pairs for pair in enumerate(column.essences) if pair[1])


def flatten(table: Table) -> None:
    """A list whose records hold nothing but a list, such as a grid's rows, is that list."""
    for index, inner in enumerate(table.tables):
        flatten(inner)
        if not inner.junk and not inner.live and len(inner.live_tables) == 1:
            only = inner.live_tables[0]
            only.paths = [outer + path for outer in inner.paths for path in only.paths]
            only.owners = [inner.owners[owner] for owner in only.owners]
            table.tables[index] = only


def hoist_facts(table: Table) -> None:
    """Boxes that look alike may have been taken for a list. A labelled value that only one has is the page's."""
    for inner in table.live_tables:
        hoist_facts(inner)
        if any(column.is_text and column.fill > STEADY for column in inner.live) or len(inner.paths) > 1:
            continue
        for column in inner.live:
            owners = [owner for owner, value in zip(inner.owners, column.values, strict=True) if value]
            if column.label_strength == "strong" and column.is_text and len(set(owners)) == len(owners):
                source = column.sources[0]._replace(within=inner.paths[0] + column.sources[0].within)
                table.columns.append(Column([source], [source.read(row) for row in table.rows], column.place))
                inner.columns.remove(column)
        inner.junk = not inner.live and not inner.live_tables
