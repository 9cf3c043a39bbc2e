"""The order of an item's fields: what matters most first, and otherwise as on the page."""

from __future__ import annotations

from rrspider.fields.candidates import Column, Table, width

LEAD = 19  # columns that a person sees without scrolling
Member = Column | Table


def in_reading_order(table: Table) -> list[Member]:
    members: list[Member] = [*table.live, *table.live_tables]
    if table.paths:
        return sorted(members, key=lambda member: (not _leads_record(member), member.place.position))
    start = next((column.place.position for column in table.live if column.is_title and column.place.steps), 0)
    lead, used = set(), 0.0
    for member in sorted(members, key=lambda member: -member.score):
        used += member.fill if isinstance(member, Column) else width(member)
        if used <= LEAD or (isinstance(member, Table) and member.is_main):
            lead.add(member)
    return sorted(members, key=lambda member: (member not in lead, _bulk(member), *_on_the_page(member, start)))


def _leads_record(member: Member) -> bool:
    """A record's title comes first, except in a table, whose columns keep their order."""
    return isinstance(member, Column) and member.is_title and member.label_strength != "header"


def _bulk(member: Member) -> int:
    """The title, then the price, then other short values, then long texts and lists of texts, then records."""
    if isinstance(member, Table):
        return 3 if width(member) == 1 else 4
    if member.is_title:
        return 0
    return 1 if member.names[0][0] == "price" else 3 if member.kind in ("prose", "url", "image") else 2


def _on_the_page(member: Member, start: int) -> tuple[int, int]:
    """Embedded data in its own order, then what follows the title, then what comes before it."""
    places = member.places if isinstance(member, Column) else [member.place]
    if embedded := [place.position for place in places if place.embedded and not place.embedded.startswith("meta_")]:
        return 0, embedded[0]
    return 1 if member.place.position >= start else 2, member.place.position
