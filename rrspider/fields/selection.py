"""Decides which columns an item gets. A fitted model orders them, and only furniture and repeats are left out."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from math import log1p
from statistics import fmean

from rrspider.fields.blocks import FURNITURE, Blocks
from rrspider.fields.candidates import Column, Name, Table
from rrspider.fields.features import beside_title
from rrspider.fields.models import KEEP, Features, chance, odds
from rrspider.fields.vocabulary import vocabulary, words_of
from rrspider.fields.words import COMMON, concept_of, is_real_name
from rrspider.parsing.urls.shapes import is_document
from rrspider.parsing.visible.controls import BUTTON

HOPEFUL = 0.02  # the chance of being a fact that a column needs to be looked at further
# The chance of being worth keeping that a column needs. A needless one costs a click, and a missing one is a loss.
SHOWN = 0.13  # for a new text that the records of the main list show, or that the page shows under a label
OTHER = 0.27
NEVER = 1.0
FEW_TEXTS = 30  # on a page that has fewer, every new text outside the furniture is kept
MAX_COLUMNS = 95
MAX_STATES = 4

_OF_THE_SITE = FURNITURE | {"related", "side"}
_SAID = frozenset({"author", "date", "rating", "text", "title"})
_OF_AN_OPINION = frozenset({"comment", "review", "user"})
_OF_A_CONTROL = frozenset({"button", "cart"})

COVERED = 0.8  # of a column's words
LONGER = 4  # times as long as a value, a text is no copy of it
MAX_WORDS = 1500  # on a page

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d\u3000-\u9fff]+|[\u3000-\u9fff]{1,2}")
_IMAGE_SIZE = re.compile(r"-\d+x\d+(?=\.)|\?.*")


Verdict = Callable[["ColumnContent", Features], float]


def describe_facts(
    root: Table, blocks: Blocks, described: dict[Column, Features]
) -> Iterator[tuple[Table, Column, Features]]:
    """Yield every live column with its table and the features that tell a fact from furniture."""
    page: Features = {"samples": log1p(len(root.rows)), "page_columns": log1p(blocks.size)}
    page["page_facts"] = log1p(sum(column.fill for column in root.live if column.is_labelled or column.is_embedded))
    page["list_page"] = any(table.is_main for table in root.live_tables)
    waiting: list[tuple[Table, Table, Features]] = [(root, root, page)]
    for table, subject, shared in waiting:
        wholes = {one.place.steps[-1].number for one in subject.live if one.place.is_whole and one.place.steps}
        value = table.value
        for column in table.live:
            name = table.names[0] if column is value else column.names[0]
            features = shared | described.get(column, {}) | _of_name(name) | _of_block(column, blocks)
            if table is not subject:
                features |= beside_title(column, subject.title, subject, blocks, compare=False)
                features |= {f"far_{cue}": 1 for cue in blocks.cues(column.place, len(subject.place.steps))}
            features |= {
                f"has_role_{column.role}": 1,
                "has_role": bool(column.role),
                "in_whole": not column.place.is_whole and column.is_inside(wholes),
                "is_value": column is value,
                "beside_value": bool(value) and column is not value,
                "on_other_pages": _on_other_pages(column, table),
                "outside_main": blocks.is_outside_main(column.place),
            }
            yield table, column, features
        for below in table.live_tables:
            scope = "in_main_list" if below.is_main else "below_main_list" if subject.is_main else "in_minor_list"
            own = {scope: 1.0} | ({} if below.is_main else _of_list(below, table) | {"nested": table is not subject})
            waiting.append((below, below if below.is_main else subject, page | own))


def choose(root: Table, blocks: Blocks, verdict: Verdict = lambda _, features: chance(KEEP, features)) -> None:
    """Mark the columns to keep, the likeliest first. Each is judged beside its neighbours and those kept before it."""
    contents = [ColumnContent(column, root, root) for column in root.live]
    for above in root.walk():
        for table in above.live_tables:
            value = table.value
            contents += [ColumnContent(column, table, above if column is value else table) for column in table.live]
    is_list_page = any(table.is_main for table in root.live_tables)
    scores: dict[object, list[float]] = defaultdict(list)
    for one in contents:
        scores[one.table].append(one.column.score)
        scores[blocks.block_of(one.column.place)].append(one.column.score)
    kept: list[ColumnContent] = []
    for one in sorted(contents, key=_priority):
        column = one.column
        column.kept = _is_told(one, is_list_page, blocks)
        if not column.kept and is_hopeful(column, blocks) and len(kept) < MAX_COLUMNS:
            others = (other for other in kept if other.holder is one.holder or not one.holder.is_main)
            features = one.beside([other for other in others if other.column.whole is not column])
            features |= _of_content(one) | {"kept_before": log1p(len(kept)), "page_columns": log1p(blocks.size)}
            features["block_odds"] = odds(fmean(scores[blocks.block_of(column.place)]))
            features["has_kept_part"] = any(other.column.whole is column for other in kept)
            features["table_odds"] = odds(fmean(scores[one.table]))
            column.kept = verdict(one, features) >= (_least(one, blocks) if is_new(features) else OTHER)
        kept += [one] if column.kept else []
    for table in root.live_tables:
        _keep_whole_records(table)


def is_hopeful(column: Column, blocks: Blocks) -> bool:
    return column.score >= HOPEFUL or bool(column.role) or blocks.size < FEW_TEXTS


def _of_content(one: ColumnContent) -> Features:
    column = one.column
    scope = "record" if one.holder.is_main else "minor_list" if one.holder.paths else "page"
    return {
        "odds": odds(column.score),
        f"odds_in_{scope}": odds(column.score),
        f"in_{scope}": 1,
        f"kind_{column.kind}": 1,
        f"name_from_{one.name.source}": 1,
        f"role_{column.role}": 1,
        "fairness": column.fairness,
        "is_list": one.holder is not one.table,
        "is_embedded": column.is_embedded,
        "length": log1p(column.length),
        "distinct": log1p(column.distinct),
        "fill": column.fill,
        "is_constant": column.is_constant,
        "is_part": bool(column.whole),
    }


def _is_told(one: ColumnContent, is_list_page: bool, blocks: Blocks) -> bool:
    """Return whether a column of the subject has a role or a header of its own, or says what can be had."""
    column = one.column
    if _is_offered(one) and _asides(one, blocks) <= _OF_A_CONTROL:
        return True
    if _is_download(one) and not _asides(one, blocks) & _OF_THE_SITE:
        return True
    if one.table.is_main:
        return bool(column.role) or _is_cell(column)
    if (
        column is one.table.value and column.kind == "image" and not is_list_page
    ):  # a gallery that starts with the image
        images = (other for other in one.holder.live if other.role == "image")
        return any(column.present[0] in other.present for other in images) and column.distinct > len(one.holder.rows)
    if one.table.paths:
        is_of_the_subject = blocks.cues(one.table.place).isdisjoint(_OF_THE_SITE)
        return column.role in _SAID and one.table.holds_opinions and is_of_the_subject
    return column.is_title or (bool(column.role) and not is_list_page)


def _is_cell(column: Column) -> bool:
    return column.label_strength == "header" and column.place.attribute in ("", "alt") and not column.whole


def _least(one: ColumnContent, blocks: Blocks) -> float:
    """Return the chance that a column needs which repeats no other."""
    column, asides = one.column, _asides(one, blocks)
    if not column.is_text or not column.place.steps or column.whole:
        return OTHER
    is_beside_main = not one.holder.is_main and blocks.is_outside_main(column.place)
    if is_beside_main and blocks.samples == 1 and not (column.is_labelled or column.is_embedded or "crumb" in asides):
        return NEVER  # on one page, even the site's frame seems to vary
    if blocks.size < FEW_TEXTS and asides <= _OF_AN_OPINION and not is_beside_main:
        return 0.0
    is_labelled = column.is_labelled if one.holder is one.table else bool(one.table.label)
    return SHOWN if one.holder.is_main or (is_labelled and asides.isdisjoint(FURNITURE)) else OTHER


def _asides(one: ColumnContent, blocks: Blocks) -> set[str]:
    return blocks.cues(one.column.place, len(one.holder.place.steps) if one.holder.is_main else 0)


def _is_download(one: ColumnContent) -> bool:
    column = one.column
    is_own = column.kind == "url" and not column.is_constant and (one.holder.is_main or not one.holder.paths)
    return is_own and 2 * sum(is_document(url.partition("?")[0]) for url in column.present) > len(column.present)


def _is_offered(one: ColumnContent) -> bool:
    """Return whether a control tells what can be had: by a state such as "Sold out", or by its choices."""
    column = one.column
    if BUTTON not in column.place.tags or not column.is_text or (one.holder.paths and not one.holder.is_main):
        return False
    concept = concept_of(one.name.text)
    is_state = one.holder is one.table and 1 < column.distinct <= min(MAX_STATES, len(column.present) / 2)
    return is_state or (concept is not None and concept.key in ("size", "color", "variants"))


def _priority(one: ColumnContent) -> tuple[float, ...]:
    column = one.column
    is_stated = column.is_embedded and column.place.embedded != "meta_description"
    is_shown = column.place.attribute != "content"
    first = (one.holder.is_main, bool(column.role) and (one.table.is_main or not one.table.paths), is_stated)
    return (*(not flag for flag in first), not column.place.is_main_text, not is_shown, -column.score)


def _keep_whole_records(table: Table) -> None:
    """Keep a minor list with the text that says what each record is and with all of its headers, or not at all."""
    for inner in table.live_tables:
        _keep_whole_records(inner)
    kept = [column for column in table.live if column.kept]
    lead = table.value or next((one for one in table.live if one.role == "text"), table.title)
    if lead and kept and not lead.kept and not table.is_main:
        lead.kept = len(kept) > 1 and lead.score >= SHOWN and not table.holds_opinions
        for column in kept:
            column.kept = lead.kept
    if any(column.kept for column in table.live):
        for column in filter(_is_cell, table.live):
            column.kept = True


def _on_other_pages(column: Column, table: Table) -> float:
    """Return on what share of the other samples a value stands too."""
    pairs = {(page, text) for page, text in zip(table.pages, column.values, strict=True) if text}
    return (len(pairs) / column.distinct - 1) / max(len(set(table.pages)) - 1, 1)


def _of_name(name: Name) -> Features:
    words = words_of(name.text)
    return {
        f"final_name_from_{name.source}": 1.0,
        "name_words": len(words),
        "name_is_concept": bool(concept_of(name.text)),
        "name_has_concept": any(map(concept_of, words)),
        "name_is_real": is_real_name(name.text),
        "name_is_common": not COMMON.isdisjoint(words),
        "name_known_words": sum(map(vocabulary().knows, words)) / max(len(words), 1),
    }


def _of_block(column: Column, blocks: Blocks) -> Features:
    if not column.place.steps:
        return {}
    block = column.place.steps[-1].number if column.place.is_whole else blocks.block_of(column.place)
    size = blocks.texts[block] or blocks.size or 1
    return {
        "block_columns": log1p(size),
        "block_labelled": blocks.labelled[block] / size,
        "block_linked": blocks.linked[block] / size,
        "block_stated": log1p(blocks.stated[block]),
    }


def _of_list(table: Table, above: Table) -> Features:
    owners = len(set(table.owners))
    return {f"list_has_{column.role}": 1 for column in table.live if column.role} | {
        f"list_name_from_{table.names[0].source}": 1.0,
        "list_name_is_concept": bool(concept_of(table.names[0].text)),
        "list_fill": owners / len(above.rows),
        "list_records": log1p(len(table.rows) / max(owners, 1)),
        "list_texts": log1p(sum(column.fill for column in table.texts)),
        "list_links": max((column.fill for column in table.live if column.kind == "url"), default=0.0),
        "list_images": max((column.fill for column in table.live if column.kind == "image"), default=0.0),
    }


def is_new(relations: Features) -> bool:
    """Return whether a column with these relations to others is no piece or whole of one, by place or by words."""
    return not (relations.get("is_piece") or relations.get("holds_kept")) and relations.get("repeats", 0) < COVERED


class ColumnContent:
    """What a column says in each row, and under what name."""

    def __init__(self, column: Column, table: Table, holder: Table) -> None:
        """Set up the description of a column.

        `holder` has it among its fields: its table or, for the value of a list, the table above.
        """
        self.column, self.table, self.holder = column, table, holder
        self.name = column.names[0] if holder is table else table.names[0]
        self.phrase = frozenset(words_of(self.name.text))
        self.topic = None if self.name.source == "none" else concept_of(self.name.text) or self.phrase

    @cached_property
    def words(self) -> set[tuple[int, str]]:
        """Each word with its sample."""
        found, counts = set[tuple[int, str]](), Counter[int]()
        for page, text in zip(self.table.pages, self.column.values, strict=True):
            if text and counts[page] < MAX_WORDS:
                counts[page] += len(words := self._words_in(text))
                found.update((page, word) for word in words)
        return found

    def _words_in(self, text: str) -> list[str]:
        if self.column.kind == "url":
            return text.partition("#")[0].split("?", 1)
        return [_IMAGE_SIZE.sub("", text)] if self.column.kind == "image" else _WORD.findall(text.casefold())

    def beside(self, others: Sequence[ColumnContent]) -> Features:
        """Return, for each way in which it may repeat another column, the most that it does so for one of these."""
        found: Features = {}
        for other in others:
            for name, value in self._relation(other).items():
                if value > found.get(name, 0):
                    found[name] = value
        return found

    def _relation(self, other: ColumnContent) -> Features:
        mine, theirs = self.column, other.column
        is_namesake = self.holder is other.holder and self.topic is not None and self.topic == other.topic
        if mine.is_labelled and theirs.kind == "prose" and theirs.length > LONGER * mine.length and not is_namesake:
            return {}  # a text that mentions a labelled value doesn't give it as one
        is_piece = theirs.place.is_whole and theirs.place.steps[-1] in mine.place.steps and mine.is_text
        found: Features = {"has_namesake": is_namesake, "has_stated_namesake": is_namesake and theirs.is_embedded}
        found |= {f"piece_of_{theirs.role}": is_piece, "is_piece": is_piece, "is_part": mine.whole is theirs}
        found["holds_kept"] = mine.place.is_whole and mine.place.steps[-1] in theirs.place.steps
        if not (shared := len(self.words & other.words)):
            return found
        within, holds = shared / len(self.words), shared / len(other.words)
        is_akin = self.phrase <= other.phrase or other.phrase <= self.phrase
        are_told_apart = (mine.is_labelled or mine.is_embedded) and (theirs.is_labelled or theirs.is_embedded)
        how = "namesake" if is_namesake or is_akin else "other_label" if are_told_apart else "other"
        found |= {f"within_{how}": within, f"like_{how}": min(within, holds), f"holds_{how}": holds}
        if how != "other_label" or not (mine.is_labelled and theirs.is_labelled):  # these may differ on a later page
            found["repeats"] = within if how == "other_label" else max(within, holds)
        return found | {
            "within_prose" if theirs.kind == "prose" else "within_short": within,
            "like": min(within, holds),
        }
