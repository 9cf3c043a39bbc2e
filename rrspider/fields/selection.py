"""Decides which of the scored columns an item gets."""

from __future__ import annotations

from rrspider.fields.blocks import Blocks
from rrspider.fields.candidates import Column, Table
from rrspider.fields.redundancy import Content
from rrspider.parsing.visible.old_prices import OLD_PRICE

MIN_SCORE = 0.35
MIN_SCORE_MINOR = 0.55  # in a minor list, or beside a list page's records
MIN_SCORE_AGAIN = 0.6  # for a second column of one name
MAX_COLUMNS = 95
MAX_OPINIONS = 2  # lists
FEW = 16  # columns on a page: so plain a page has no noise to be picked from
USUAL = 0.5  # of the records

_OF_A_RECORD = frozenset({"author", "date", "description", "price", "rating"})
_FURNITURE = frozenset({"advert", "control", "footer", "hidden", "menu", "related"})


def choose(root: Table, blocks: Blocks) -> None:
    """Mark the columns to keep: the likeliest first, and none that only repeats one before it."""
    contents = [Content(column, root, root) for column in root.live]
    for above in root.walk():
        for table in above.live_tables:
            value = table.value
            contents += [Content(column, table, above if column is value else table) for column in table.live]
    passed_over = _further_opinions(root) | _related(root, blocks)
    is_list_page = any(table.is_main for table in root.live_tables)
    kept: list[Content] = []
    for one in sorted((one for one in contents if one.table not in passed_over), key=_priority):
        if _is_needed(one, blocks, is_list_page) or _is_likely(one, kept, is_list_page):
            others = [other for other in kept if other.holder is one.holder or not one.holder.is_main]
            if (
                one.column.role
                or (one.column.is_title and one.holder is one.table)
                or not any(map(one.repeats, others))
            ):
                one.column.kept = True
                kept.append(one)
    for table in root.live_tables:
        _keep_whole_records(table)


def _priority(one: Content) -> tuple[float, ...]:
    column = one.column
    first = (column.is_title and not one.table.paths, one.holder.is_main, not _is_summary(column), column.is_embedded)
    return (*(not flag for flag in first), not column.place.is_main_text, -column.score)


def _is_summary(column: Column) -> bool:
    """Return whether a column is only the description for search engines."""
    return column.place.embedded == "meta_description" and not any(place.steps for place in column.places)


def _further_opinions(root: Table) -> set[Table]:
    """Return the lists of comments or reviews beside the fullest of their kind, and the lists in those."""
    lists = [table for table in root.live_tables if table.opinions and not table.is_main]
    lists.sort(key=lambda table: -len(table.rows) * (1.25 if table.place.embedded else 1))
    kept: list[Content] = []
    others: set[Table] = set()
    for table in lists:
        text = Content(max(table.live, key=lambda one: (one.kind != "url", one.length)), table, table)
        if len(kept) >= MAX_OPINIONS or any(text.repeats(one) or one.repeats(text) for one in kept):
            others.update(table.walk())
        else:
            kept.append(text)
    return others


def _related(root: Table, blocks: Blocks) -> set[Table]:
    """Return the lists of links that the page calls related, similar or recent, or that one sample has for a menu."""
    minor = [table for table in root.live_tables if not (table.is_main or table.opinions)]
    linked = [table for table in minor if any(one.kind == "url" and one.fill > USUAL for one in table.live)]
    related = [table for table in linked if "related" in blocks.roles(table.place)]
    if blocks.samples == 1:  # with more, a menu is constant
        menus = [table for table in linked if blocks.is_outside_main(table.place)]
        related += [table for table in menus if table.names[0].text != "breadcrumbs"]
    return {inner for table in related for inner in table.walk()}


def _is_needed(one: Content, blocks: Blocks, is_list_page: bool) -> bool:
    """Return whether a column is kept whatever its score."""
    column, table = one.column, one.table
    if column.role or (column.is_title and not table.paths):
        return True
    if column.place.attribute == OLD_PRICE:
        return table.is_main or not table.paths
    if blocks.size <= FEW and _is_plain_value(one, blocks, is_list_page):
        return True
    if table.is_main and not column.whole:
        is_sure = column.label_strength == "header" or (one.name.text in _OF_A_RECORD and column.fill > USUAL / 2)
        is_own = column.is_text and (column.fill > USUAL or is_sure)
        return is_own or (column.names[0].text in ("url", "image") and column.names[0].source == "kind")
    if one.holder.is_main and one.holder is not table and column.is_text:
        return table.names[0].source not in ("none", "noun") and len(set(table.owners)) > USUAL * len(one.holder.rows)
    return False


def _is_plain_value(one: Content, blocks: Blocks, is_list_page: bool) -> bool:
    """Return whether a column is any text that varies, and no menu's, pager's or count of results."""
    column = one.column
    if not column.is_text or not column.place.steps or column.place.is_main_text:
        return False
    if one.holder.is_main:
        return True
    if is_list_page and not one.holder.paths and any(map(str.isdigit, column.present[0])):
        return False
    return (blocks.samples > 1 or column.is_labelled) and blocks.roles(column.place).isdisjoint(_FURNITURE)


def _is_likely(one: Content, kept: list[Content], is_list_page: bool) -> bool:
    column = one.column
    if "footer" in column.place.tags and not one.table.paths and column.place.tags.isdisjoint({"article", "main"}):
        return column.is_embedded
    is_beside_records = is_list_page and not one.holder.paths
    is_minor = is_beside_records or (one.holder.paths and not one.holder.is_main and not column.is_labelled)
    if column.score < (MIN_SCORE_MINOR if is_minor else MIN_SCORE) or len(kept) >= MAX_COLUMNS:
        return False
    if _is_summary(column):
        is_templated = any(other.column.is_title and other.is_within(one) for other in kept)
        return not (is_list_page or is_templated or any(other.topic == one.topic for other in kept))
    if is_beside_records and any(one.is_within(other) for other in kept if other.holder.is_main):
        return False
    if column.whole and one.name.source == "none":
        return False
    namesakes = [other for other in kept if other.holder is one.holder and other.phrase == one.phrase]
    if any(other.column.is_embedded for other in namesakes) and not column.is_labelled and column.kind != "prose":
        return False
    return not namesakes or column.score >= MIN_SCORE_AGAIN


def _keep_whole_records(table: Table) -> None:
    """Keep a minor list with the text that says what each record is, or not at all."""
    for inner in table.live_tables:
        _keep_whole_records(inner)
    kept = [column for column in table.live if column.kept]
    lead = table.value or next((column for column in table.live if column.is_title), None)
    if lead and kept and not lead.kept and not table.is_main:
        lead.kept = len(kept) > 1 and lead.score >= MIN_SCORE / 2
        for column in kept:
            column.kept = lead.kept
