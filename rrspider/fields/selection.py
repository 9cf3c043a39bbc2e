"""Which of the ranked columns and lists an item gets, and which list is the page's main one."""

from __future__ import annotations

from math import log2

from rrspider.fields.candidates import Column, Table, width
from rrspider.fields.ranking import RECORD_MASS, Ranker
from rrspider.fields.words import COMMON, has_common_word

MAX_COLUMNS = 42  # of an item, lists' columns included
MAX_WITH_LABELS = 90  # labelled values go on beyond that: a long table of specifications is all data
MIN_SCORE = 2.0
MIN_SCORE_LABELLED = 0.5  # however rare, a labelled value counts unless it lies far out
MIN_SCORE_ALONE = 3.4  # with one sample nothing is seen to vary, so other evidence has to be strong
MENU_ENTRY = 15  # characters
MAIN_SCORE = 5.5
MAX_MAIN_COLUMNS = 30
MAX_SIDE_COLUMNS = 6
RARE = 0.05  # of a list's records


def main_list(root: Table, ranker: Ranker) -> list[Table]:
    """The lists from the page down to the one whose records are the page's point; none on a detail page."""
    ways = [[table] for table in root.live_tables]
    for way in ways:  # it grows while it is read
        ways += [[*way, inner] for inner in way[-1].live_tables if _holds_the_records(way[-1], inner)]
    best = max(ways, key=lambda way: ranker.weight(way[-1]), default=None)
    if best is None or len(best[-1].rows) < 2 or not ranker.weight(best[-1]) or _is_detail_page(root, best[-1], ranker):
        return []
    for table in best:
        table.is_main = True
    best[0].score = max(best[0].score, MAIN_SCORE)
    return best


def _holds_the_records(group: Table, inner: Table) -> bool:
    """Whether `group` is only headings over the records, and not a record with a list of tags."""
    own = sum(len(text) for column in group.live if column.is_text and not column.whole for text in column.present)
    theirs = sum(
        len(text)
        for table in inner.walk()
        for column in table.live
        if column.is_text and not column.whole
        for text in column.present
    )
    return theirs > (1.5 if width(inner) > 1 else 5) * own and len(inner.rows) >= len(group.rows)


def _is_detail_page(root: Table, table: Table, ranker: Ranker) -> bool:
    """A page with a price, facts or a long text of its own is about those, whatever lists come with them."""
    own = [
        one for one in root.live if one.fill >= 0.5 and one.score >= MIN_SCORE_ALONE and not (one.whole or one.is_title)
    ]
    facts = [
        one
        for one in own
        if (one.names[0][1] in ("label", "header", "embedded") or has_common_word(one.names[0][0]))
        and one.kind not in ("url", "image", "prose")
    ]
    facts = [one for one in facts if "a" not in one.place.tags or len(root.rows) > 1]
    priced = any(one.kind == "price" or one.names[0][0] == "price" for one in own)
    prose = sum(one.length for one in own if one.kind == "prose")
    stated = sum(bool(inner.place.embedded) and width(inner) == 1 for inner in root.live_tables)
    page = min(len(facts) + stated, 8) + 5 * priced + min(prose / (2 * RECORD_MASS), 8)

    linked = any(one.kind == "url" and one.fill > 0.8 for one in table.live)
    headed = any(one.names[0][1] == "header" for one in table.live)
    if (
        width(table) <= 2
        and linked
        and len(table.rows) < 5 * len(root.rows)
        and prose
        and all(one.length < MENU_ENTRY for one in table.live if one.is_text)
    ):
        return True  # a few short links are a menu
    opinions = len(facts) >= 2 and any(word in name for name, _ in table.names for word in ("comment", "review"))
    records = log2(len(table.rows) / len(root.rows) + 1)
    if len(root.rows) == 1 and linked and not priced and len(table.rows) >= 8:
        records += 2  # with one sample, the template's own words pass for facts
    return page > records + 2 * (linked or headed) + (width(table) >= 3) - 6 * max(
        ranker.outlying(table.place), 0.7 * opinions
    )


def choose(root: Table, is_list_page: bool) -> None:
    """Mark as junk all but the best."""
    for table in root.live_tables:
        _narrow(table)
    members: list[Column | Table] = [*root.live, *root.live_tables]
    least = MIN_SCORE if len(root.rows) > 1 and not is_list_page else MIN_SCORE_ALONE
    used = sum(width(member) for member in members if member.heir_of)
    for member in sorted(members, key=lambda member: -member.score):
        if member.heir_of:
            continue
        labelled = isinstance(member, Column) and member.is_text and not member.whole and member.names[0][1] == "label"
        fits = used + width(member) <= (MAX_WITH_LABELS if labelled else MAX_COLUMNS)
        main = isinstance(member, Table) and member.is_main
        needed = MIN_SCORE if labelled else least
        if labelled and isinstance(member, Column) and member.label_strength and not is_list_page:
            needed = MIN_SCORE_LABELLED
        member.junk = not main and not (fits and member.score >= needed and width(member))
        member.junk |= len(root.rows) == 1 and not main and not _stands_alone(member)
        used += 0 if member.junk else width(member)
    numbered = {one.whole for one in root.live if one.whole and one.names[0][1] == "position"}
    for member in members:  # numbered parts make sense only together
        if isinstance(member, Column) and member.whole in numbered:
            member.junk = False


def _narrow(table: Table) -> None:
    for inner in table.live_tables:
        _narrow(inner)
        inner.junk = not width(inner) and not inner.heir_of
    live = table.live
    texts = [column for column in live if column.is_text and not column.whole and column.fill > 0.2]
    if (
        not table.is_main
        and len(texts) == 1
        and not table.live_tables
        and texts[0].length < 30
        and not table.place.embedded
    ):
        live = texts  # tags and genres are words, though each is a link
    members: list[Column | Table] = [
        *(column for column in live if column.fill >= RARE or column.names[0][1] in ("label", "header")),
        *table.live_tables,
    ]
    if not table.is_main:
        members = [
            member
            for member in members
            if not (isinstance(member, Column) and member.whole and member.names[0][1] == "position")
        ]
        links = sorted(
            (one for one in members if isinstance(one, Column) and one.place.attribute == "href"),
            key=lambda one: (one.names[0][0] != "url", -one.score),
        )
        members = [member for member in members if member not in links[1:]]
    room = MAX_MAIN_COLUMNS if table.is_main else MAX_SIDE_COLUMNS
    kept: set[Column | Table] = set()
    for member in sorted(members, key=lambda member: -member.score):
        labelled = isinstance(member, Column) and member.is_text and member.names[0][1] in ("label", "header")
        if (
            width(member) <= room
            or (isinstance(member, Table) and member.is_main)
            or (labelled and room > -MAX_SIDE_COLUMNS)
        ):
            kept.add(member)
            room -= width(member)
    everything: list[Column | Table] = [*table.live, *table.live_tables]
    for member in everything:
        member.junk = member not in kept and not member.heir_of


def _stands_alone(member: Column | Table) -> bool:
    """With one sample nothing is seen to vary, so a class is not enough to tell a value from the template's words."""
    name, origin = member.names[0]
    if isinstance(member, Table):
        return (
            bool(member.place.embedded)
            or origin == "label"
            or has_common_word(name)
            or not member.place.tags.isdisjoint({"ol", "table"})
            or all(one.place.attribute != "href" for one in member.columns)
        )
    if member.is_title or member.label_strength or any(place.embedded for place in member.places):
        return True
    known = (
        origin == "embedded" or name in COMMON or member.kind in ("price", "date", "phone", "address", "email", "prose")
    )
    return known and not member.whole
