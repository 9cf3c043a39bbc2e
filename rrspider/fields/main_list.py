"""Finds the list whose records are a page's point, and the lists that are its own comments or reviews."""

from __future__ import annotations

from math import log2

from rrspider.fields.blocks import RECORD_MASS, Blocks
from rrspider.fields.candidates import Column, Table
from rrspider.fields.words import concept_of

MENU_ENTRY = 15  # characters
SURE = 0.4  # the score of a column that is one of the page's facts
_OF_ANY_PAGE = ("image", "meta_description", "title")  # embedded keys
_DOUBTS = {"footer": 1.0, "advert": 0.8, "control": 0.5, "related": 0.5, "aside": 0.5, "hidden": 0.5, "menu": 0.5}


def heaviest_list(root: Table, blocks: Blocks) -> list[Table]:
    """Return the lists from the page down to the one that is most of it."""
    ways = [[table] for table in root.live_tables]
    for way in ways:  # it grows while it is read
        ways += [[*way, inner] for inner in way[-1].live_tables if _holds_the_records(way[-1], inner)]
    weights = [_weight(way[-1], blocks) for way in ways]
    return ways[weights.index(max(weights))] if any(weights) else []


def _mass(table: Table) -> int:
    return sum(len(text) for column in table.texts for text in column.present)


def _width(table: Table) -> int:
    return sum(len(inner.live) for inner in table.walk())


def _holds_the_records(group: Table, inner: Table) -> bool:
    """Return whether `group` is only headings over the records, and not a record with a list of tags."""
    theirs = sum(map(_mass, inner.walk()))
    return theirs > (1.5 if _width(inner) > 1 else 5) * _mass(group) and len(inner.rows) >= len(group.rows)


def _doubt(table: Table, blocks: Blocks) -> float:
    """Return 1 for a list in a footer, and less for one among adverts or in a sidebar."""
    roles = blocks.roles(table.place)
    if "menu" in roles and (blocks.samples < 3 or "nav" in table.place.tags):
        return 1.0  # with more samples a true menu is constant, and is gone already
    return max((_DOUBTS.get(role, 0.0) for role in roles), default=0.0)


def _weight(table: Table, blocks: Blocks) -> float:
    """Return how much of the page a list is, by its text, records, fields and links."""
    texts = [column for column in table.texts if column.kind != "image"]
    masses = [sum(len(column.values[row] or "") for column in texts) for row in range(len(table.rows))]
    for inner in table.live_tables:
        for column in inner.texts:
            for owner, text in zip(inner.owners, column.values, strict=True):
                masses[owner] += len(text or "")
    mass = sum(min(one, RECORD_MASS) for one in masses)
    fields = sum(column.fill for column in texts) + len(table.live_tables)
    linked = max((column.fill for column in table.live if column.kind == "url"), default=0.0)
    records = len(table.rows) / len(set(table.pages))
    fresh = max((column.distinct / len(column.present) for column in texts), default=0.0) ** 0.5
    shape = (1 + log2(1 + min(fields, 6))) * (0.6 + 0.4 * linked) * min(1.0, records / 5)
    return float(mass * shape * fresh * (1 - 0.9 * _doubt(table, blocks)) * (len(table.rows) > 1))


def is_made_of(text: Column, table: Table) -> bool:
    """Return whether what passes for a page's main text is mostly the records of this list."""
    if not text.place.is_main_text or len([one for one in table.texts if one.fill > 0.5]) < 2:
        return False
    is_around = text.place.steps[-1].number in {0, *(step.number for step in table.place.steps)}
    is_linked = any(one.kind == "url" and one.fill > 0.5 for one in table.live)
    return is_around and is_linked and sum(map(_mass, table.walk())) > 0.4 * sum(map(len, text.present))


def is_detail_page(root: Table, table: Table, blocks: Blocks) -> bool:
    """Return whether the page has a price, facts or a long text of its own, and so is about those and not `table`."""
    own = [one for one in root.live if one.fill >= 0.5 and one.score >= SURE and not (one.whole or one.is_title)]
    own = [one for one in own if not is_made_of(one, table) and one.place.embedded not in _OF_ANY_PAGE]
    facts = [
        one
        for one in own
        if (one.label or one.is_embedded or concept_of(one.names[0].text))
        and one.kind not in ("url", "image", "prose")
        and ("a" not in one.place.tags or len(root.rows) > 1)
    ]
    priced = any(one.kind == "price" or one.names[0].text == "price" for one in own)
    prose = sum(one.length for one in own if one.kind == "prose")
    stated = sum(
        inner.place.embedded not in ("", "breadcrumbs", "keywords") and _width(inner) == 1 for inner in root.live_tables
    )
    page = min(len(facts) + 3 * stated, 8) + 5 * priced + min(prose / (2 * RECORD_MASS), 8)

    linked = any(one.kind == "url" and one.fill > 0.8 for one in table.live)
    headed = any(one.label_strength == "header" for one in table.live)
    few = len(table.rows) < 5 * len(root.rows) and all(one.length < MENU_ENTRY for one in table.texts)
    if _width(table) <= 2 and linked and prose and few:
        return True  # a few short links are a menu
    records = log2(len(table.rows) / len(root.rows) + 1) + 2 * (linked or headed) + (_width(table) >= 3)
    if len(root.rows) == 1 and linked and not priced and len(table.rows) >= 8:
        records += 2  # with one sample, the template's own words pass for facts
    records += 4 * max(0.0, blocks.share_of(table) - 0.3)
    opinions = (len(facts) >= 2 or bool(prose)) and bool(table.opinions)
    return page > records - 6 * max(_doubt(table, blocks), 0.7 * opinions)
