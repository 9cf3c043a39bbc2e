"""Infers a wrapper around the main list, and lays out what it reads as candidates for fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from rrspider.fields.candidates import Table
from rrspider.parsing.documents import Document
from rrspider.wrapper.expression import Pattern
from rrspider.wrapper.field_candidates import add_whole_texts, survey
from rrspider.wrapper.induction import infer
from rrspider.wrapper.main_list import NO_LIST, ListRanker
from rrspider.wrapper.record_groups import Locator, gathered
from rrspider.wrapper.template_words import TemplateWords, vocabulary_of

MAIN_LIST = "main list"  # among a wrapper's chances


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
