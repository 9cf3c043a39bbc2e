"""Makes one column of each fact: of slots that agree page by page, and of slots that stand in for each other."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable

from rrspider.fields.candidates import PAGE_TITLE, Column, Table, distance
from rrspider.fields.words import concept_of, label_name
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.values.kinds import essence
from rrspider.parsing.values.sameness import forms_of, same_value

SAME = 0.8  # of the rows that two columns both fill must agree
MAX_ROWS = 40  # are compared
MAX_BUCKET = 30  # columns that one value is looked for in
NEAR = 6  # steps through the tree
_ELLIPSIS = ("...", "…")
_TEXTUAL = frozenset({"text", "prose"})


def merge_duplicates(table: Table) -> None:
    """Merge columns with the same values. The fullest stays, and takes over the others' evidence."""
    rows = range(0, len(table.rows), len(table.rows) // MAX_ROWS + 1)
    buckets: dict[tuple[int, str], list[Column]] = defaultdict(list)
    gone = set()
    for column in sorted((one for one in table.live if one.sources[0].key != PAGE_TITLE), key=_preference):
        keys = {row: _keys(text) for row in rows if (text := column.values[row])}
        votes = Counter(
            other
            for row, forms in keys.items()
            for other in dict.fromkeys(one for form in forms for one in buckets.get((row, form), ())[:MAX_BUCKET])
        )
        if twin := next((other for other, _ in votes.most_common(3) if _repeats(column, other)), None):
            _absorb_duplicate(twin, column)
            gone.add(column)
        for row, forms in keys.items():
            for form in forms:
                buckets[row, form].append(twin or column)
    table.columns = [column for column in table.columns if column not in gone]
    _merge_moments(table)


def _merge_moments(table: Table) -> None:
    """Let the date that a `<time>` states stand for its text, such as "2 days ago"."""
    stated = {one.place.steps[-1].number: one for one in table.live if one.place.attribute == "datetime"}
    for text in table.texts if stated else ():
        date = stated.get(text.place.steps[-1].number) if text.place.steps else None
        if date and date.kind == "date" and date.fill >= text.fill:
            date.absorb(text, reads=False)
            table.columns = [one for one in table.columns if text not in (one, one.whole)]


def _keys(text: str) -> list[str]:
    return sorted(form if text.startswith("http") else form[:10] for form in forms_of(text).forms)


def _preference(column: Column) -> tuple[int | bool, ...]:
    shortened = any(text.endswith(_ELLIPSIS) for text in column.present)
    return (
        -len(column.present),
        shortened,
        "h1" not in column.place.tags,
        not column.place.embedded,
        not column.place.is_main_text,
        column.place.attribute != "datetime",
        not column.is_labelled,
        bool(column.whole),
        not column.is_text,
    )


def _absorb_duplicate(twin: Column, column: Column) -> None:
    """Merge a duplicate into its twin.

    The page's "£51.70" says more than the embedded "51.7", and a place on the page more than an attribute.
    """
    fills_in = bool(twin.place.embedded) != bool(column.place.embedded)
    if fills_in and twin.kind == "number" and column.kind == "price" and column.fill >= SAME * twin.fill:
        twin.sources, column.sources = column.sources, twin.sources
        values = twin.values
        twin.set_values(column.values)
        column.set_values(values)
    twin.absorb(column, reads=fills_in or any(b and not a for a, b in zip(twin.values, column.values, strict=True)))
    if not column.whole and column.place.steps and (twin.whole or (column.is_text and not twin.is_text)):
        twin.also.remove(column.place)
        twin.whole, twin.place, twin.also = None, column.place, [twin.place, *twin.also]


def _repeats(column: Column, other: Column) -> bool:
    if (column.place.embedded and other.is_embedded) or column.whole is other or other.whole is column:
        return False
    labels = {one.label.casefold() for one in (column, other) if one.is_labelled}
    both = [(mine, theirs) for mine, theirs in zip(column.values, other.values, strict=True) if mine and theirs]
    agreeing = [mine for mine, theirs in both if same_value(mine, theirs)]
    share = 1 if column.kind == other.kind == "price" and not other.is_embedded else SAME
    if len(agreeing) < share * len(both) or len(both) < len(column.present) / 2:
        return False
    evidence = sum(len(essence(text)) for text in set(agreeing))  # letters: a few may agree by chance
    if len(labels) > 1:  # "Net" and "Gross" may differ on a later page
        is_one_word = len({concept_of(label_name(label)) or label for label in labels}) == 1
        is_whole = len(set(agreeing)) > 2 and len(agreeing) == len(column.present)
        return is_one_word and is_whole and column.label_strength != "header"
    if column.is_labelled and not labels - {column.label.casefold()} and len(both) == 1 < other.distinct:
        return other.is_labelled or other.is_embedded or "h1" in other.place.tags
    return evidence >= (2 if column.place.embedded or other.is_embedded else 4) or len(set(agreeing)) > 2


def merge_alternatives(table: Table) -> None:
    """Merge columns that never occur together if they have one name or look alike."""
    _merge_by(table, _look_key)
    _merge_by(table, _name_key)
    if table.paths:
        _merge_by(table, _heading_key)


def _merge_by(table: Table, key_of: Callable[[Column], Hashable]) -> None:
    groups: dict[Hashable, list[Column]] = defaultdict(list)
    gone = set()
    for column in sorted(table.live, key=lambda one: (-len(one.present), one.place.position)):
        if key := key_of(column):
            group = groups[key, column.place.attribute, bool(column.whole)]
            if other := next((one for one in group[:MAX_BUCKET] if _are_alternatives(one, column)), None):
                other.absorb(column)
                gone.add(column)
            else:
                group.append(column)
    table.columns = [column for column in table.columns if column not in gone]


def _name_key(column: Column) -> Hashable:
    name = column.names[0]
    return name.source not in ("none", "shape") and (concept_of(name.text) or name.text)


def _look_key(column: Column) -> Hashable:
    steps = column.place.steps[-3:]
    return any(step.names for step in steps[-2:]) and (column.part, *((one.tag, one.names) for one in steps))


def _heading_key(column: Column) -> Hashable:
    return not column.place.tags.isdisjoint(HEADING_TAGS) and "a" in column.place.tags


def _are_alternatives(one: Column, other: Column) -> bool:
    if (one.is_embedded and other.is_embedded) or not _exclude_each_other(one, other):
        return False
    if one.is_labelled and other.is_labelled:
        return one.names[0].text == other.names[0].text
    if one.place.embedded or other.place.embedded:
        return _are_of_a_kind(one, other) or {one.kind, other.kind} == {"number", "price"}
    if one.label and other.label and one.label != other.label:
        return False
    near = distance(one.place, other.place) <= NEAR
    if one.names[0].text != other.names[0].text:
        return not (one.is_labelled or other.is_labelled) and _are_of_a_kind(one, other)
    return near or (
        _are_of_a_kind(one, other) and (one.names[0].source != "kind" or _look_key(one) == _look_key(other))
    )


def _exclude_each_other(one: Column, other: Column) -> bool:
    return all(not a or not b or a == b for a, b in zip(one.essences, other.essences, strict=True))


def _are_of_a_kind(one: Column, other: Column) -> bool:
    return one.kind == other.kind or {one.kind, other.kind} <= _TEXTUAL
