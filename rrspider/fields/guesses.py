"""Names for a column that the page does not name, from what its values and its links have in common."""

from __future__ import annotations

from collections.abc import Iterator

from rrspider.fields.candidates import HEADINGS, PAGE_TITLE, Column, Name, Table
from rrspider.fields.words import snake, url_topic


def unit_of(column: Column) -> str:
    """The words that follow a number in every value, as in "27 mpg city"."""
    tails = {value.partition(" ")[2] for value in column.present}
    return snake(tails.pop()) if len(tails) == 1 and column.present[0][0].isdigit() else ""


def from_address(column: Column, table: Table) -> Iterator[Name]:
    """A link to /team/12 shows a team."""
    for link in table.columns:
        if link.place.attribute == "href" and link.present and column.is_inside({link.place.steps[-1].number}):
            yield url_topic(link.present[:40]), "link"


def last_resorts(column: Column, table: Table) -> Iterator[Name]:
    has_title = any(one.is_title for one in table.live)
    if column.sources[0].key == PAGE_TITLE:
        yield "page_title", "heading"
    if column.place.attribute == "datetime":
        yield "datetime", "kind"
    if column.kind == "text" and column.is_text and "time" in column.place.tags:
        stamped = {one.place.steps[-1].number for one in table.live if one.place.attribute == "datetime"}
        yield "date_text" if column.is_inside(stamped) else "date", "kind"  # in any language
    if column.kind not in ("text", "prose", "number"):
        yield "website" if column.kind == "url" else column.kind, "kind"
    if column.distinct > 1:
        yield unit_of(column) or _shared_words(column), "words"
    if column.kind == "prose":
        yield (
            "description" if has_title and column.length < 600 and "\n\n" not in column.present[0] else "text",
            "position",
        )
    if column.place.attribute in ("alt", "title", "aria-label"):
        yield "caption", "position"
    if not column.place.tags.isdisjoint(HEADINGS):
        yield "heading", "position"
    bold = not {step.tag for step in column.place.steps[-1:]}.isdisjoint({"b", "strong", "cite"})
    if bold and table.paths and not has_title and column.kind == "text" and column.length < 40:
        yield "name", "position"
    yield "number" if column.kind == "number" else "text", "position"


def _shared_words(column: Column) -> str:
    """The words that stand between the numbers of every value: "27 City / 36 Hwy" is city_hwy."""
    if column.length > 50 or not all(any(map(str.isdigit, value)) for value in column.present):
        return ""
    rests = {snake(" ".join(word for word in value.split() if word.rstrip(".,").isalpha())) for value in column.present}
    return "_".join(list(dict.fromkeys(rests.pop().split("_")))[:3]) if len(rests) == 1 else ""
