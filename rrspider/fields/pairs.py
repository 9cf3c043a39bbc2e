"""Pairs each value with its label: a header, the words before it, a caption, or its mention in the page's summary."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import takewhile

from rrspider.fields.candidates import PAGE_TITLE, Column, Place, Table, distance, shared_steps
from rrspider.fields.plan import PADDING
from rrspider.fields.words import label_name

MAX_UNDER = {"header": 8, "strong": 8, "weak": 4, "faint": 2}  # a label over more texts heads a section
MAX_CAPTION_WORDS = 3
MAX_CAPTION_DISTANCE = 5  # steps through the tree
STEM = 4  # letters that "1 answer" and "2 answers" share
MAX_ENTRIES = 12
MAX_ENTRY = 40  # characters
NEAR = 3  # elements around a list whose label may be its own

_CONTROL = re.compile(r"sort|order by|filter|show|view|per page|page\b|trier|ordenar|ordina", re.IGNORECASE)

MIN_SHARE = 0.6  # of the pages with the value must introduce it in the same words
MIN_VALUES = 2  # before one value alone, any word may stand by chance
SHORTEST, LONGEST = 3, 60  # of a value
MAX_SEARCHED = 600
MAX_LOOK_BACK = 40  # characters

_SUMMARIES = ("description", "meta_description")
_LAST_WORDS = re.compile(r"(?:\b([^\W\d_]+) )?\b([^\W\d_]+):? (?:the )?$")


def pair_labels(table: Table) -> None:
    """Set the labels of the columns and lists of `table`, at any depth."""
    texts = Counter(step.number for column in table.texts for step in column.place.steps)
    texts.update(step.number for inner in table.live_tables for step in 2 * inner.place.steps)
    groups: dict[tuple[int, str, str], list[Column]] = defaultdict(list)
    for column in table.live:
        steps = column.place.steps
        depth = next((n for n in range(len(steps) - 1, len(table.place.steps) - 1, -1) if steps[n].strength), None)
        if depth is not None and texts[steps[depth].number] <= MAX_UNDER.get(steps[depth].strength, -1):
            groups[steps[depth - 1].number if depth else 0, steps[depth].label, steps[depth].strength].append(column)
    for (_, label, strength), columns in groups.items():
        _label_group(columns, label, strength)
    _join_entries(table)
    _pair_captions(table, texts)
    for inner in table.live_tables:
        pair_labels(inner)
        inner.label = _list_label(inner, texts)


def _label_group(columns: list[Column], label: str, strength: str) -> None:
    """Give a label to the columns that it is about.

    A label is about the first text after it, unless that is rare or never varies, and about its stand-ins.
    """
    texts = [one for one in columns if one.is_text and "hidden" not in one.place.steps[-1].names]
    first = (texts or [one for one in columns if one.place.attribute in ("alt", "title")] or columns)[0]
    for column in texts:
        if column.fill > 2 * first.fill or (first.distinct == 1 < column.distinct and column.fill >= first.fill):
            first = column
    paired = [first]
    for column in columns:
        if column is not first and column.is_text and not any(map(column.occurs_with, paired)):
            paired.append(column)
        if column in paired or (column.place.attribute == "datetime" and first.kind != "text"):
            column.label, column.label_strength = label, strength
        else:
            column.section = label


def _join_entries(table: Table) -> None:
    """Make one list of the like values after a label: "Cast: <a>Ann</a>, <a>Bo</a>"."""
    shown = [column for column in table.shown_texts if any(column.essences)]
    for index, first in enumerate(shown):
        if first.junk or first.label_strength not in ("strong", "weak"):
            continue
        entries = [first, *takewhile(partial(_is_entry, first), shown[index + 1 : index + MAX_ENTRIES])]
        if len(entries) > 1 and (first.place.steps[-1].tag == "a" or len({one.fill for one in entries}) > 1):
            first.sources, first.many = [source for one in entries for source in one.sources], True
            first.set_values([first.read(row) for row in table.rows])
            for column in entries[1:]:
                column.junk = True


def _is_entry(first: Column, column: Column) -> bool:
    mine, theirs = column.place.steps, first.place.steps
    return (
        first.label in (column.label or column.section or first.label, mine[-1].label)
        and not column.place.is_label
        and [(one.tag, one.names) for one in mine] == [(one.tag, one.names) for one in theirs]
        and distance(column.place, first.place) <= (2 if mine[-1].tag == "#text" else 4)
        and (column.section == first.label or mine[-1].tag in ("a", "#text"))
        and column.kind == first.kind == "text"
        and column.occurs_with(first)
        and max(column.length, first.length) < MAX_ENTRY
        and not any(map(str.isdigit, "".join(column.present + first.present)))
    )


def _pair_captions(table: Table, texts: Counter[int]) -> None:
    """Name values by their captions.

    Steady words beside a value name it: "Updated <b>1 May</b>", or "<b>12</b> votes".
    """
    shown = [column for column in table.shown_texts if any(column.essences)]
    is_caption = [_is_caption(column) for column in shown]
    starts_with_value: dict[int, bool] = {}
    for column, caption in zip(shown, is_caption, strict=True):
        for step in column.place.steps:
            starts_with_value.setdefault(step.number, not caption)
    for index, value in enumerate(shown):
        if value.junk or is_caption[index] or value.is_labelled:
            continue
        sides = [n for n in (index - 1, index + 1) if 0 <= n < len(shown) and is_caption[n]]
        for side in sorted(sides, key=lambda n: -shared_steps(value.place, shown[n].place)):
            words, shared = shown[side], shared_steps(value.place, shown[side].place)
            if shared <= len(table.place.steps) or distance(value.place, words.place) > MAX_CAPTION_DISTANCE:
                continue
            around = value.place.steps[shared - 1].number
            is_alone = texts[around] <= (1 if words.junk else 2)
            if side > index:
                fits = _is_figure(value) and starts_with_value[around] and (is_alone or _is_inline(words.place))
            else:
                fits = not value.label and (is_alone or _is_inline(words.place))
            if fits and value.occurs_with(words):
                value.label, value.label_strength = max(words.present, key=len).strip(PADDING), "caption"
                words.junk = True
                break


def _is_inline(place: Place) -> bool:
    return place.steps[-1].tag == "#text"


def _is_figure(column: Column) -> bool:
    return column.length < 12 and all(text.lstrip("#(+-")[:1].isdigit() for text in column.present)


def _is_caption(column: Column) -> bool:
    text = column.present[0]
    if column.distinct > 2 or text.count(" ") >= MAX_CAPTION_WORDS or any(map(str.isdigit, text)):
        return False
    inflected = column.distinct == 2 and len({one[:STEM] for one in column.present}) == 1 and not column.is_labelled
    return (column.junk or inflected) and bool(label_name(text))


def _list_label(table: Table, texts: Counter[int]) -> str:
    depth = len(table.place.steps)
    members = [column.place.steps[depth] for column in table.live if len(column.place.steps) > depth]
    own = members[:1] if len({step.label for step in members}) == 1 else []
    for step in (*own, *table.place.steps[: -NEAR - 1 : -1]):
        if step.strength not in ("", "faint") and step.label.count(" ") < 4 and texts[step.number] <= 6:
            return "" if _CONTROL.match(step.label) else step.label
    return ""


def label_by_mentions(root: Table, columns: Iterable[Column]) -> None:
    """Give a label to those of the page's `columns` that have none, and that its summaries introduce."""
    summaries = [
        one
        for one in root.columns
        if one.sources[0].key == PAGE_TITLE or any(place.embedded in _SUMMARIES for place in one.places)
    ]
    texts = [[text for one in summaries if (text := one.values[row])] for row in range(len(root.rows))]
    for column in columns:
        is_unnamed = column.is_text and not (column.label or column.role or column.is_embedded)
        if is_unnamed and (words := introduction([value or "" for value in column.values], texts)):
            column.label, column.label_strength = words, "mention"


def introduction(values: Sequence[str], summaries: Sequence[Sequence[str]]) -> str:
    """Return the one or two words before each page's value, in the texts that may mention it.

    >>> introduction(["Ann Lee", "Bo Ek"], [["Dune. Directed by Ann Lee."], ["Up, directed by Bo Ek, with Cy Day"]])
    'directed by'
    """
    pages = [
        (value, texts) for value, texts in zip(values, summaries, strict=True) if SHORTEST <= len(value) <= LONGEST
    ]
    if len({value for value, _ in pages}) < MIN_VALUES:
        return ""
    seen = Counter(words for value, texts in pages for words in dict.fromkeys(_words_before(value, texts)))
    usual = [words for words, count in seen.items() if count >= max(MIN_SHARE * len(pages), MIN_VALUES)]
    return max(usual, key=len, default="")


def _words_before(value: str, texts: Sequence[str]) -> Iterator[str]:
    for text in texts:
        start = text.find(value, 0, MAX_SEARCHED)
        if start > 0 and (found := _LAST_WORDS.search(text[max(start - MAX_LOOK_BACK, 0) : start].casefold())):
            yield found[2]
            yield " ".join(filter(None, found.groups()))
