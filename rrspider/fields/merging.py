"""One column for one fact: duplicates go, and alternatives join (the restricted disjunction)."""

from __future__ import annotations

import re
from collections import defaultdict

from rrspider.fields.candidates import Column, Place, Table, distance, shared_steps, width
from rrspider.parsing.values.kinds import essence

SAME = 0.9  # of the rows must agree
NEAR = 6  # steps through the tree
_WORDS = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_ELLIPSIS = ("...", "…")
_TEXTUAL = frozenset({"text", "prose"})


def merge_duplicates(table: Table) -> None:
    """Of columns with the same values the best stays, and takes over the others' evidence."""
    kept: list[Column] = []
    for column in sorted(table.live, key=lambda one: (-len(one.present), _is_shortened(one), -one.score)):
        twin = next((other for other in kept if _repeats(column, other)), None)
        if twin is None:
            kept.append(column)
            continue
        table.columns.remove(column)
        if _has_unit(column, twin) and column.fill >= SAME * twin.fill:
            column, twin = twin, column
            kept[kept.index(column)] = twin
            table.columns[table.columns.index(column)] = twin
        twin.absorb(column, reads=bool(twin.place.embedded) != bool(column.place.embedded))
        if not column.whole and column.place.steps and (twin.whole or (column.is_text and not twin.is_text)):
            twin.whole, twin.place, twin.also = None, column.place, [twin.place, *twin.also]


def _is_shortened(column: Column) -> bool:
    return any(text.endswith(_ELLIPSIS) for text in column.present)


def _has_unit(column: Column, twin: Column) -> bool:
    """The page's "£51.70" says more than the embedded "51.7"."""
    return (
        bool(twin.place.embedded)
        and not column.place.embedded
        and column.is_text
        and column.length > twin.length
        and twin.kind == "number"
    )


def _repeats(column: Column, other: Column) -> bool:
    embedded = bool(column.place.embedded) != bool(other.place.embedded)
    if _strong_label(column) and _strong_label(other) and _strong_label(column) != _strong_label(other):
        return False
    if (column.place.embedded and other.place.embedded) or _may_agree_by_chance(column, other):
        return False
    if column.distinct == 1 and column.length < 4 and not embedded:
        return False
    allowed = int((1 - SAME) * len(column.present) + 1e-9)
    for index, mine in enumerate(column.essences):
        if (
            mine
            and mine != other.essences[index]
            and not _says_the_same(column.values[index], other.values[index], embedded)
        ):
            allowed -= 1
            if allowed < 0:
                return False
    return True


def _may_agree_by_chance(column: Column, other: Column) -> bool:
    """One equal value is too little for a label to pass to a column that has other values without it."""
    unlabelled = not (_strong_label(other) or other.place.embedded or other.is_title)
    return bool(_strong_label(column)) and unlabelled and len(column.present) == 1 < other.distinct


def _says_the_same(text: str | None, other: str | None, embedded: bool) -> bool:
    if not text or not other:
        return False
    if text.startswith(("mailto:", "tel:")):
        return essence(text.partition(":")[2]) == essence(other)
    if text.endswith(_ELLIPSIS):
        return essence(other).startswith(essence(text)[:-1])
    if embedded and len(text) < 20 and len(other) < 20:
        numbers = [_NUMBER.findall(one) for one in (text, other)]
        bare = text in numbers[0] or other in numbers[1] or text.startswith("PT") or other.startswith("PT")
        return (
            bare
            and len(numbers[0]) == len(numbers[1]) == 1
            and _digits(numbers[0][0]) == _digits(numbers[1][0])
            and len(text + other) > 5
        )
    return False


def _digits(number: str) -> str:
    return essence(re.sub(r"([.,]\d)0$", r"\1", re.sub(r"[.,]00?$", "", number)))


def _strong_label(column: Column) -> str:
    near = column.place.steps[-2:]
    return next((step.label for step in reversed(near) if step.strength in ("strong", "header")), "")


def merge_alternatives(table: Table) -> None:
    """Columns that never occur together are one if they have the same name, or else stand in for each other."""
    for are_one in (_are_namesakes, _stand_in_for_each_other):
        kept: list[Column] = []
        for column in sorted(table.live, key=lambda one: (-len(one.present), one.place.position)):
            others = (one for one in kept if _are_comparable(one, column) and are_one(one, column))
            if other := next((one for one in others if _exclude_each_other(one, column)), None):
                other.absorb(column)
                table.columns.remove(column)
            else:
                kept.append(column)


def _exclude_each_other(one: Column, other: Column) -> bool:
    return all(
        not mine or not theirs or mine == theirs for mine, theirs in zip(one.essences, other.essences, strict=True)
    )


def _are_comparable(one: Column, other: Column) -> bool:
    both_embedded = one.place.embedded and other.place.embedded
    return not both_embedded and bool(one.whole) == bool(other.whole) and one.place.attribute == other.place.attribute


def _are_namesakes(one: Column, other: Column) -> bool:
    """A label holds on the whole page. A class needs values of the same kind, and a kind needs the same corner."""
    name, origin = one.names[0]
    if name != other.names[0][0] or origin == "position" or one.is_title != other.is_title:
        return False
    if {origin, other.names[0][1]} <= {"label", "header"}:
        return True
    if one.place.embedded or other.place.embedded:
        return _are_of_a_kind(one, other) or {one.kind, other.kind} == {"number", "price"}
    near = distance(one.place, other.place) <= NEAR
    return near if origin in ("kind", "link") else near or _are_of_a_kind(one, other)


def _are_of_a_kind(one: Column, other: Column) -> bool:
    return one.kind == other.kind or {one.kind, other.kind} <= _TEXTUAL


def _stand_in_for_each_other(one: Column, other: Column) -> bool:
    """Values of one kind, at one spot, that between them fill most rows."""
    if any(
        column.names[0][1] in ("label", "header") or column.whole or not column.place.steps for column in (one, other)
    ):
        return False
    return (
        _are_of_a_kind(one, other)
        and one.fill + other.fill >= 0.7
        and any(_are_neighbours(place, other.place) for place in one.places)
    )


def _are_neighbours(one: Place, other: Place) -> bool:
    shared = shared_steps(one, other)
    if shared >= min(len(one.steps), len(other.steps)):
        return False
    return abs(one.steps[shared].order - other.steps[shared].order) <= 2 and distance(one, other) <= NEAR


def merge_lists(table: Table) -> None:
    """Lists of one name that never occur together are one list, and so is a lone value where the list is absent."""
    for inner in table.live_tables:
        name, origin = inner.names[0]
        if origin == "position" or inner.place.embedded or inner not in table.tables:
            continue
        for other in table.live_tables:
            if (
                other is not inner
                and not other.place.embedded
                and other.names[0][0] == name
                and set(inner.owners).isdisjoint(other.owners)
            ):
                inner.paths += other.paths
                inner.columns += other.columns
                inner.tables += other.tables
                table.tables.remove(other)
                inner.load(table)
                merge_alternatives(inner)
        texts = [column for column in inner.live if column.is_text]
        for column in table.live if len(texts) == 1 else ():
            if (
                column.names[0] == (name, origin)
                and column.is_text
                and not column.whole
                and not any(column.values[row] for row in inner.owners)
            ):
                inner.paths.append(())
                texts[0].sources = texts[0].sources + column.sources
                table.columns.remove(column)
                inner.load(table)


def drop_repeated_lists(table: Table) -> None:
    """A list or a long text that says what another does goes. Embedded data stays, unless the page says more."""
    entries: list[tuple[Table | Column, dict[int, set[str]]]] = [
        (inner, _words_of_list(inner)) for inner in table.live_tables
    ]
    entries += [
        (column, _words_of_column(column))
        for column in table.live
        if column.kind == "prose" and not column.place.is_main_text
    ]
    entries.sort(key=lambda entry: (not entry[0].place.embedded, -entry[0].score))
    kept: list[tuple[Table | Column, dict[int, set[str]]]] = []
    for one, words in entries:
        for other, others in kept:
            if (
                other.junk
                or (one.place.embedded and other.place.embedded)
                or (isinstance(one, Column) and isinstance(other, Column))
            ):
                continue
            inside, around = _containment(words, others), _containment(others, words)
            if around >= 0.8 and other.place.embedded and width(one) > width(other) > 1:
                other.junk = True
                one.names = other.names + one.names
            elif (
                inside >= 0.8
                and (around >= 0.6 or other.place.embedded)
                and (other.place.embedded or width(one) <= width(other))
            ):
                one.junk = True
                break
        else:
            kept.append((one, words))


def _words_of_column(column: Column) -> dict[int, set[str]]:
    return {row: set(_WORDS.findall(text.casefold())) for row, text in enumerate(column.values) if text}


def _words_of_list(table: Table) -> dict[int, set[str]]:
    words: dict[int, set[str]] = defaultdict(set)
    for column in table.live:
        if column.kind not in ("url", "image"):
            for owner, text in zip(table.owners, column.values, strict=True):
                words[owner].update(_WORDS.findall(text.casefold()) if text else ())
    for inner in table.live_tables:
        for row, found in _words_of_list(inner).items():
            words[table.owners[row]] |= found
    return words


def _containment(words: dict[int, set[str]], others: dict[int, set[str]]) -> float:
    shared = sum(len(found & others.get(row, set())) for row, found in words.items())
    return shared / max(sum(map(len, words.values())), 1)
