"""Finds a page's own comments and reviews, and in them the text, the author, the date, the rating and the title."""

from __future__ import annotations

import re

from rrspider.fields.blocks import roles_in, roles_of
from rrspider.fields.candidates import HEADINGS, Column, Name, Step, Table
from rrspider.fields.roles import role_of
from rrspider.fields.words import concept_of

USUAL = 0.5  # of the records
MIN_TEXT = 12  # characters, on average
MAX_AUTHOR = 30
NEAR = 5  # elements around a list whose classes may say what it is

_PROFILE = re.compile(r"user|people|profile|member|author", re.IGNORECASE)


def find_opinions(table: Table, above: Table) -> None:
    """Mark a list of comments or reviews as one, and give its columns their roles."""
    if table.place.embedded:
        table.opinions = "reviews" if table.place.embedded == "reviews" else ""
        return
    texts = [one for one in table.texts if one.fill > USUAL and one.place.steps]
    text = max(texts, key=lambda one: one.length, default=None)
    if text is None or text.length < MIN_TEXT or not _is_own(text, table):
        return
    others = [one for one in table.live if one is not text and one.fill > USUAL and one.place.steps]
    date = next((one for one in others if _concept(one) == "date" or role_of(one) == "date"), None)
    rating = next((one for one in others if role_of(one) == "rating" or one.place.attribute == "class"), None)
    rating = rating or next((one for one in others if _concept(one) == "rating" and one.length < 6), None)
    words = [one for one in texts if one not in (text, date, rating) and one.kind == "text"]
    names = [one for one in words if one.length <= MAX_AUTHOR and one.distinct > min(3, len(one.present) / 2)]
    author = max(names, key=lambda one: _personality(one, table), default=None)
    near = [*text.place.steps[len(table.place.steps) :][:2], *table.place.steps[-NEAR:]]
    is_declared = any("opinions" in roles_of(step) for step in near) or "opinions" in roles_in(table.place.heading)
    is_signed = bool(date and author and _personality(author, table) >= 2) and not any(map(_is_headline, texts))
    if not ((is_declared and (author or date) and not _is_headline(text)) or is_signed):
        return
    title = next((one for one in words if one is not author and _is_heading(one, table)), None)
    for role, column in {"text": text, "author": author, "date": date, "rating": rating, "title": title}.items():
        if column:
            column.role = role
    for column in table.columns:
        column.is_title = column is title
    table.opinions = "reviews" if rating or any(map(_says_review, near)) else "comments"
    for replies in table.live_tables:
        if replies.opinions:
            _add_replies(table, replies, above)


def _add_replies(table: Table, replies: Table, above: Table) -> None:
    """Make the replies that stand inside comments records of the same list."""
    roles = {column.role: column for column in table.live if column.role}
    for column in replies.live:
        if twin := roles.get(column.role):
            twin.sources = twin.sources + column.sources
    table.paths = [*table.paths, *(outer + inner for outer in table.paths for inner in replies.paths)]
    table.tables.remove(replies)
    table.load(above)


def _is_own(text: Column, table: Table) -> bool:
    """Return whether a text belongs to its page. The site's latest comments are the same on many."""
    return len(set(zip(table.pages, text.values, strict=True))) <= 1.2 * text.distinct + 1


def _concept(column: Column) -> str:
    known = (concept for name in column.names if (concept := concept_of(name.text)))
    return next((concept.key for concept in known if concept.key != "title"), "")


def _personality(column: Column, table: Table) -> float:
    """Return how much speaks for a column being a person's name."""
    link = next((step.number for step in column.place.steps[len(table.place.steps) :] if step.tag == "a"), None)
    urls = (one.present[0] for one in table.columns if one.place.attribute == "href" and one.is_inside({link or -1}))
    return (
        3 * (_concept(column) in ("author", "user") or column.label.lower().rstrip(": ").endswith(" by"))
        + 2 * any(_PROFILE.search(url.split("/", 3)[-1]) for url in urls)
        + (Name("name", "known") in column.names)
        + 0.5 * (link is not None)
        + 2 * (column.fill - 1)
        - 2 * any(text[0].isdigit() for text in column.present[:1])
    )


def _is_headline(column: Column) -> bool:
    return column.length > MAX_AUTHOR and "a" in column.place.tags and not column.place.tags.isdisjoint(HEADINGS)


def _is_heading(column: Column, table: Table) -> bool:
    tags = {step.tag for step in column.place.steps[len(table.place.steps) :]}
    is_marked = not tags.isdisjoint({*HEADINGS, "a", "b", "strong"}) or Name("title", "known") in column.names
    varies = 2 * column.distinct > len(column.present) or (column.distinct > 2 and not tags.isdisjoint(HEADINGS))
    return is_marked and varies and not column.is_labelled


def _says_review(step: Step) -> bool:
    return "review" in f"{step.names} {step.label} {step.itemprop}".lower()
