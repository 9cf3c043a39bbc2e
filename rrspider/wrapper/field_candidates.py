"""Infers a wrapper around the main list, and lays out what it reads as candidates for fields."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

from rrspider.fields.candidates import PAGE_TITLE, Column, Place, Step, Table
from rrspider.fields.field import Origin, Value
from rrspider.fields.plan import Row, Source
from rrspider.fields.prose import find_main_text, whole_places
from rrspider.fields.words import snake
from rrspider.parsing.documents import Document
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.embedded import embedded_data
from rrspider.wrapper.expression import Content, Pattern, attribute_key, plus_key
from rrspider.wrapper.induction import infer
from rrspider.wrapper.labels import UNKNOWN
from rrspider.wrapper.main_list import NO_LIST, ListRanker
from rrspider.wrapper.matching import Match, node_key
from rrspider.wrapper.record_groups import Locator, gathered
from rrspider.wrapper.template_words import TemplateWords, vocabulary_of
from rrspider.wrapper.tokens import RECORDS, TEXT, Token, paragraphs

MAIN_LIST = "main list"  # among a wrapper's chances

_LABEL_CLASS = re.compile("label|lbl|name|title|key|head|bold|term|caption", re.IGNORECASE)
MAX_RECORDS = 400  # from each end of a list are enough to choose its columns
STEM = 4  # letters that "Author" and "Authors" share
EMBEDDED = "="  # starts the key of a value from embedded data


class Learnt(NamedTuple):
    wrapper: Pattern
    vocabulary: TemplateWords
    candidates: Table
    locator: Locator | None
    chance: float = 1.0  # that it has the main list right, or is right to have none


def learn_candidates(documents: Sequence[Document], subtrees: bool) -> Learnt:
    """Return a wrapper and its candidates, with the main list marked if the pages have one."""
    ranker = ListRanker(documents)
    group = ranker.best_group()
    if group.locator and group.locator.tag in ("tbody", "tr", "td"):  # its place in its table says what each cell is
        group = NO_LIST
    if ranker.is_beyond_doubt(group) and ranker.chance_of_list_page(group) >= ranker.likely:
        learnt, chance = learn_around(group.locator, documents, subtrees), group.chance
    else:
        learnt = learn_around(None, documents, subtrees)
        best = max(ranker.best_table(learnt.candidates), group, key=lambda one: one.chance)
        chance, of_list_page = best.chance, ranker.chance_of_list_page(best)
        if of_list_page < ranker.likely:
            chance = 1 - of_list_page
            best = NO_LIST._replace(table=_stated_list(learnt.candidates))
        if best.locator:
            learnt = learn_around(best.locator, documents, subtrees)
        else:
            for table in learnt.candidates.walk():
                table.is_main = bool(table.paths) and any(one is best.table for one in table.walk())
    add_whole_texts(learnt.wrapper, learnt.candidates)
    return learnt._replace(chance=round(chance, 3))


def learn_around(locator: Locator | None, documents: Sequence[Document], subtrees: bool) -> Learnt:
    """Return the wrapper of the pages, with the records that `locator` finds gathered first."""
    pages = [gathered(document, locator) for document in documents] if locator else documents
    vocabulary = vocabulary_of(pages)
    wrapper = infer(pages, vocabulary, subtrees)
    return Learnt(wrapper, vocabulary, survey(wrapper, vocabulary, pages), locator)


def _stated_list(root: Table) -> Table | None:
    """Return the list that a page's embedded data gives as its subject."""
    if any(column.place.embedded == "price" for column in root.columns):
        return None
    lists = (table for table in root.tables if table.place.embedded == "items" and len(table.rows) > 1)
    return next((table for table in lists if len(table.columns) > 1), None)


def stated_values(document: Document, embedded: bool = True) -> Row:
    """Return what a page says about itself outside its body."""
    row = _as_row(embedded_data(document)) if embedded else {}
    if document.title:
        row[PAGE_TITLE] = document.title
    return row


def traced(row: Row, language: str) -> Row:
    """Return what a page states with each text as a `Value`."""
    return {
        key: [traced(inner, language) for inner in one]
        if isinstance(one, list)
        else Value(one, Origin.STATED, None, language)
        for key, one in row.items()
    }


def _as_row(data: dict[str, Any]) -> Row:
    row: Row = {}
    for name, value in data.items():
        if isinstance(value, list):
            row[f"{EMBEDDED}{name}+"] = [_as_row(one if isinstance(one, dict) else {"": one}) for one in value]
        elif value:
            row[EMBEDDED + name] = value
    return row


def survey(wrapper: Pattern, vocabulary: TemplateWords, documents: Sequence[Document]) -> Table:
    """Return the samples as a table, with a column for each value of the wrapper and a table for each of its lists."""
    root = Table([], Place(), pages=list(range(len(documents))))
    for document in documents:
        match = Match(wrapper, vocabulary, document, MAX_RECORDS)
        root.rows.append(match.row | stated_values(document))
        for pattern in match.untidy:
            pattern.untidy = True
    _Survey().add_slots(wrapper, (), root)
    if wrapper.content in (Content.PCDATA, Content.SUBTREE):
        root.add_column(wrapper.key, Place((Step(0, "body"),), is_main_text=True))
    root.add_column(PAGE_TITLE, Place())
    _add_embedded(root)
    return root


def add_whole_texts(wrapper: Pattern, root: Table) -> None:
    """Add the texts of elements whose markup has several pieces, such as a post or the page's main text."""
    patterns = {pattern.number: pattern for pattern in wrapper.walk()}
    main_text = find_main_text(root)
    for table in root.walk():
        for place in whole_places(table):
            if column := _whole_text(patterns[place.steps[-1].number], place, table):
                column.is_spare = True
                if (step := place.steps[-1]).strength in ("header", "strong"):
                    column.label, column.label_strength = step.label, step.strength
                table.wholes.append(column)
    if main_text is None:
        return
    key = str(main_text.steps[-1].number)
    root.wholes = [column for column in root.wholes if column.sources[0].key != key]
    if main_text.is_whole and (column := _whole_text(patterns[int(key)], main_text, root)):
        root.columns.append(column)
    for column in root.columns:
        if column.sources[0].key == key:
            column.place = replace(column.place, is_main_text=True)


def _whole_text(pattern: Pattern, place: Place, table: Table) -> Column | None:
    for row in table.rows:
        if (node := row.get(node_key(pattern))) and (text := paragraphs([Token(node.tag, node)])):
            row[pattern.key] = text
    values = [row.get(pattern.key) for row in table.rows]
    return Column([Source(pattern.key)], values, place) if any(values) else None


def _add_embedded(table: Table) -> None:
    places: dict[str, list[int]] = {}
    for row in table.rows:
        for position, key in enumerate(key for key in row if key[0] == EMBEDDED):
            places.setdefault(key, []).append(position)
    for key, positions in sorted(places.items()):
        place = Place(position=sum(positions) // len(positions), embedded=key[1:].removesuffix("+") or "value")
        if key[-1] == "+":
            _add_embedded(_add_table(table, key, place))
        else:
            table.add_column(key, place)


def _add_table(above: Table, key: str, place: Place) -> Table:
    table = Table([(key,)], place)
    table.load(above)
    if table.rows:
        above.tables.append(table)
    return table


class _Survey:
    def __init__(self) -> None:
        self._positions = count(1)
        self._heading = ""

    def add_slots(self, pattern: Pattern, steps: tuple[Step, ...], table: Table) -> None:
        tables: dict[int, Table] = {}
        self._heading = "" if pattern.profile.tag == RECORDS else self._heading
        giver: Pattern | None = None
        index = 0
        for slot in pattern.slots:
            home = table
            for plus in slot.pluses:
                if plus not in tables:
                    tables[plus] = _add_table(
                        home, plus_key(plus), Place(steps, next(self._positions), heading=self._heading)
                    )
                home = tables[plus]
                home.is_main = pattern.profile.tag == RECORDS
            if slot.is_label:
                giver = None if _is_usual_value(slot, home) else slot
            if slot.profile.size:
                index += 1
            self._add(slot, (*steps, _step(slot, giver, index)), home, slot.is_label)

    def _add(self, pattern: Pattern, steps: tuple[Step, ...], table: Table, is_label: bool) -> None:
        for name in pattern.attributes:
            place = Place(
                steps,
                next(self._positions),
                name,
                heading=self._heading,
                caption=_caption(pattern, table) if name == "href" else "",
            )
            table.add_column(attribute_key(pattern, name), place)
        if pattern.content in (Content.PCDATA, Content.SUBTREE):
            table.add_column(pattern.key, Place(steps, next(self._positions), is_label=is_label, heading=self._heading))
        if is_label and len(pattern.slots) == 1:
            self._add(pattern.slots[0], (*steps, _step(pattern.slots[0], None, 0)), table, True)
        else:
            self.add_slots(pattern, steps, table)
        if pattern.profile.tag in HEADING_TAGS:
            self._heading = pattern.profile.label if is_label and pattern.profile.label != UNKNOWN else ""


def _is_usual_value(slot: Pattern, table: Table) -> bool:
    """Return whether a usual text is a value.

    As "In stock" is, where some pages say "Sold out". A label's other wordings share a stem with it.
    """
    if slot.profile.strong or slot.profile.tag in HEADING_TAGS or slot.profile.label == UNKNOWN:
        return False
    stems = _stems(slot.profile.label)
    texts = {row.get(pattern.key) for pattern in slot.walk() for row in table.rows}
    return any(text and (others := _stems(text)) and stems.isdisjoint(others) for text in texts)


def _stems(text: str) -> set[str]:
    return {word[:STEM] for word in snake(text).split("_") if word}


def _caption(link: Pattern, table: Table) -> str:
    texts = {row.get(pattern.key) for pattern in link.walk() for row in table.rows[:50]} - {None}
    return str(texts.pop()) if len(texts) == 1 and len(table.rows) > 1 else ""


def _step(slot: Pattern, giver: Pattern | None, order: int) -> Step:
    """Return the step that a slot adds to a field's path.

    Only a label that is handed on names a value. One that an element starts with is handed on inside it.
    """
    profile = slot.profile
    strength = ""
    if profile.label not in ("", UNKNOWN) and not slot.is_label:
        if giver is not None and giver.profile.label == profile.label:
            strength = "strong" if profile.strong else _weak_strength(giver, slot)
            if len(giver.pluses) < len(slot.pluses):
                strength = "list" if strength in ("strong", "weak") else ""
        elif profile.strong and not _starts_with_label(slot):
            strength = "header" if profile.tag in ("td", "th") else "strong"
    return Step(slot.number, profile.tag, slot.names, slot.itemprop, profile.label if strength else "", strength, order)


def _starts_with_label(pattern: Pattern) -> Pattern | None:
    return next((one for one in pattern.walk() if one.is_label and one.profile.label == pattern.profile.label), None)


def _weak_strength(giver: Pattern, value: Pattern) -> str:
    """Return the strength of a weak label.

    A usual text before a value may be its label, or just the entry before it, or the end of a sentence.
    """
    label, tag = giver.profile.label, giver.profile.tag
    if (
        (label.count(" ") > 3 and tag not in HEADING_TAGS)
        or label[-1] in "!?"
        or (label[0].isdigit() and label[1:2] == " ")
        or tag == "a"
    ):
        return ""
    if tag in ("li", "p", TEXT):
        return "" if (tag, giver.names) == (value.profile.tag, value.names) and tag != TEXT else "faint"
    is_value = tag == value.profile.tag == "span" and giver.names and not _LABEL_CLASS.search(" ".join(giver.names))
    return "faint" if label[-1] == "." or is_value else "weak"
