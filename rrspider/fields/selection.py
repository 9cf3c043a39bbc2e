"""Decides which columns an item gets. A fitted model orders them, and only furniture and repeats are left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from math import log1p

from rrspider.fields.blocks import FURNITURE, Blocks
from rrspider.fields.candidates import Column, Name, Table
from rrspider.fields.features import beside_title
from rrspider.fields.models import Features
from rrspider.fields.phrases import words_of
from rrspider.fields.redundancy import Content
from rrspider.fields.vocabulary import vocabulary
from rrspider.fields.words import COMMON, concept_of, is_real_name
from rrspider.parsing.visible.controls import BUTTON

# The chance that a column needs. A needless column costs a click, and a missing one is a silent loss.
SHOWN = 0.12  # for a text that the records of the main list show, or that the page shows under a label
OF_THE_SUBJECT = 0.25
IN_FURNITURE = 0.6
ELSEWHERE = 0.4  # in a minor list, or beside a list page's records
CROWDED = 50  # candidates: among fewer, a needless column costs less, and a lower chance will do
NEVER = 1.0
MAX_COLUMNS = 95
MAX_STATES = 4

_OF_THE_SITE = FURNITURE | {"related", "side"}
_SAID = frozenset({"author", "date", "rating", "text", "title"})
_OF_A_CONTROL = frozenset({"button", "cart"})
_OF_AN_OPINION = frozenset({"comment", "review", "user"})


def describe_facts(
    root: Table, blocks: Blocks, described: dict[Column, Features]
) -> Iterator[tuple[Table, Column, Features]]:
    """Yield every live column with its table and the features that tell a fact from furniture."""
    page: Features = {"samples": log1p(len(root.rows)), "page_columns": log1p(blocks.size)}
    page["page_facts"] = log1p(sum(column.fill for column in root.live if column.is_labelled or column.is_embedded))
    members: list[Column | Table] = [*root.live, *root.live_tables]
    stated = {concept_of(one.names[0].text) for one in members if one.place.embedded} - {None}
    waiting: list[tuple[Table, Table, Features]] = [(root, root, page)]
    for table, subject, shared in waiting:
        names: Counter[str] = Counter()
        wholes = {one.place.steps[-1].number for one in subject.live if one.place.is_whole and one.place.steps}
        value = table.value
        known = [Content(one, subject, subject) for one in subject.live if one.role]
        for column in sorted(table.live, key=_precedence):
            name = table.names[0] if column is value else column.names[0]
            features = shared | described.get(column, {}) | _of_name(name) | _of_block(column, blocks)
            if table is not subject:
                features |= beside_title(column, subject.title, subject, blocks, compare=False)
                features |= {f"far_{cue}": 1 for cue in blocks.cues(column.place, len(subject.place.steps))}
            features |= {} if column.role else _beside_roles(Content(column, table, table), known)
            features |= {
                f"has_role_{column.role}": 1,
                "has_role": bool(column.role),
                "namesakes_before": min(names[name.text], 3),
                "in_whole": not column.place.is_whole and column.is_inside(wholes),
                "is_value": column is value,
                "beside_value": bool(value) and column is not value,
                "stated_name": not column.is_embedded and concept_of(name.text) in stated,
                "on_other_pages": _on_other_pages(column, table),
            }
            names[name.text] += 1
            yield table, column, features
        for below in table.live_tables:
            scope = "in_main_list" if below.is_main else "below_main_list" if subject.is_main else "in_minor_list"
            own = {scope: 1.0} | ({} if below.is_main else _of_list(below, table) | {"nested": table is not subject})
            waiting.append((below, below if below.is_main else subject, page | own))


def choose(root: Table, blocks: Blocks) -> None:
    """Mark the columns to keep: the likeliest first, and none that only repeats one before it."""
    contents = [Content(column, root, root) for column in root.live]
    for above in root.walk():
        for table in above.live_tables:
            value = table.value
            contents += [Content(column, table, above if column is value else table) for column in table.live]
    is_list_page = any(table.is_main for table in root.live_tables)
    crowding = min(len(contents) / CROWDED, 1) ** 2
    kept: list[Content] = []
    for one in sorted(contents, key=_priority):
        if _is_told(one, is_list_page):
            one.column.kept = True
        elif one.column.score >= _least(one, is_list_page, blocks, crowding) and len(kept) < MAX_COLUMNS:
            others = (other for other in kept if other.holder is one.holder or not one.holder.is_main)
            is_beside_text = one.column.role in _SAID - {"text"} and _are_opinions(one.table)  # it goes as that does
            one.column.kept = is_beside_text or not any(map(one.repeats, others))
        kept += [one] if one.column.kept else []
    for table in root.live_tables:
        _keep_whole_records(table)


def _is_told(one: Content, is_list_page: bool) -> bool:
    """Return whether a column of the subject has a role, or a header of its own."""
    column = one.column
    if one.table.is_main:
        return bool(column.role) or (column.label_strength == "header" and column.is_text and not column.whole)
    return not one.table.paths and (column.is_title or (bool(column.role) and not is_list_page))


def _least(one: Content, is_list_page: bool, blocks: Blocks, crowding: float) -> float:
    """Return the chance that a column needs. It is lowest for a text that is shown outside any menu or other aside."""
    column, is_record = one.column, one.holder.is_main
    asides = blocks.cues(column.place, len(one.holder.place.steps) if is_record else 0) - _OF_AN_OPINION
    is_shown = column.is_text and bool(column.place.steps)
    is_labelled = column.is_labelled if one.holder is one.table else bool(one.table.label)
    if not is_record and blocks.is_outside_main(column.place) and not column.is_labelled:
        if blocks.samples == 1 and "crumb" not in asides and not column.is_embedded:
            return NEVER  # on one page, even the site's frame seems to vary
        asides.add("side")
    if asides <= _OF_A_CONTROL and _is_offered(one):
        return 0.0
    if column.role in _SAID and _are_opinions(one.table) and blocks.cues(one.table.place).isdisjoint(_OF_THE_SITE):
        return 0.0
    if "footer" in asides and not one.holder.paths and not column.is_embedded:
        least = IN_FURNITURE
    elif is_shown and column.is_labelled and one.holder.paths and not column.whole:
        least = SHOWN if is_record or not (asides or column.label_strength == "header") else OF_THE_SUBJECT
    elif not is_record and (one.holder.paths or (is_list_page and not column.role)):
        least = ELSEWHERE
    elif is_shown and not column.whole and (is_record or (is_labelled and asides.isdisjoint(FURNITURE))):
        least = SHOWN
    else:
        least = ELSEWHERE if is_record else OF_THE_SUBJECT
    is_count = is_list_page and not one.holder.paths and any(map(str.isdigit, column.present[0]))  # "1 to 20 of 95"
    return least * crowding if is_shown and not asides and not is_count else least


def _are_opinions(table: Table) -> bool:
    """Return whether a list's records are what people said: comments or reviews."""
    roles = {column.role for column in table.live}
    return bool(table.paths) and {"author", "text"} <= roles


def _is_offered(one: Content) -> bool:
    """Return whether a control tells what can be had: by a state such as "Sold out", or by its choices."""
    column = one.column
    if BUTTON not in column.place.tags or not column.is_text or (one.holder.paths and not one.holder.is_main):
        return False
    concept = concept_of(one.name.text)
    is_state = one.holder is one.table and 1 < column.distinct <= min(MAX_STATES, len(column.present) / 2)
    return is_state or (concept is not None and concept.key in ("size", "color", "variants"))


def _priority(one: Content) -> tuple[float, ...]:
    column = one.column
    is_stated = column.is_embedded and column.place.embedded != "meta_description"
    first = (one.holder.is_main, bool(column.role) and (one.table.is_main or not one.table.paths), is_stated)
    return (*(not flag for flag in first), not column.place.is_main_text, -column.score)


def _keep_whole_records(table: Table) -> None:
    """Keep a minor list with the text that says what each record is, or not at all."""
    for inner in table.live_tables:
        _keep_whole_records(inner)
    kept = [column for column in table.live if column.kept]
    lead = table.value or next((one for one in table.live if one.role == "text"), table.title)
    if lead and kept and not lead.kept and not table.is_main:
        lead.kept = len(kept) > 1 and lead.score >= OF_THE_SUBJECT / 2 and not _are_opinions(table)
        for column in kept:
            column.kept = lead.kept


def _precedence(column: Column) -> tuple[float, ...]:
    is_sure = column.is_embedded or column.is_labelled
    return not column.role, not is_sure, -round(2 * column.fill), bool(column.whole), column.place.position


def _on_other_pages(column: Column, table: Table) -> float:
    """Return on what share of the other samples a value stands too."""
    pairs = {(page, text) for page, text in zip(table.pages, column.values, strict=True) if text}
    return (len(pairs) / column.distinct - 1) / max(len(set(table.pages)) - 1, 1)


def _beside_roles(own: Content, known: list[Content]) -> Features:
    """Return how far a column only says again what the columns with a role say."""
    shares = [(own.share_within(one), one.share_within(own), one.column.role) for one in known]
    return {
        "within_role": max((mine for mine, _, role in shares if role not in ("text", "description")), default=0.0),
        "within_text": max((mine for mine, _, role in shares if role in ("text", "description")), default=0.0),
        "holds_role": max((theirs for _, theirs, _ in shares), default=0.0),
        "like_role": max((min(mine, theirs) for mine, theirs, _ in shares), default=0.0),
        "kind_has_role": any(one.column.kind == own.column.kind != "text" for one in known),
    }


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
