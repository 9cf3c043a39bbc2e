"""Takes a page's category from its trail of breadcrumbs."""

from __future__ import annotations

from rrspider.fields.candidates import Column, Name, Place, Table
from rrspider.fields.words import concept_of

NEAR = 4  # elements around a value
MOST = 0.5  # of the pages


def is_breadcrumb(place: Place) -> bool:
    return any("crumb" in name.lower() for step in place.steps[-NEAR:] for name in step.names)


def add_category(root: Table) -> None:
    """Add a column for the last crumb before the page itself, unless the page names its category."""
    members: list[Column | Table] = [*root.live, *root.live_tables]
    named = (one for one in members if (concept := concept_of(one.names[0].text)) and concept.key == "category")
    trail = next((one for one in root.live_tables if one.names[0].text == "breadcrumbs" and one.texts), None)
    if trail is None or any(one.place.embedded or one.label for one in named):
        return
    crumbs = max(trail.texts, key=lambda one: one.fill)
    titles = next((one.essences for one in root.live if one.is_title), [""] * len(root.rows))
    for entry in (-1, -2):
        source = crumbs.sources[0]._replace(within=trail.paths[-1], entry=entry)
        column = Column([source], [source.read(row) for row in root.rows], crumbs.place, role="category")
        own = sum(
            bool(crumb) and crumb[:20] == title[:20] for crumb, title in zip(column.essences, titles, strict=True)
        )
        is_home = column.distinct == 1 and column.present[0] == crumbs.present[0]
        if column.fill > MOST and own < MOST * len(column.present) and not is_home:
            column.names = [Name("category", "kind")]
            root.columns.append(column)
            return
