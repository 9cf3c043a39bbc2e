"""Gives the usual roles, such as title, price and author, to a table's columns: each role once, by fitted models."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import combinations, product
from typing import NamedTuple

from rrspider.fields.blocks import cues_of
from rrspider.fields.candidates import Column, Table
from rrspider.fields.models import ROLE, Features, chance, odds
from rrspider.fields.words import concept_of
from rrspider.parsing.documents.tree import HEADING_TAGS
from rrspider.parsing.values.amounts import first_amount

TITLE, PRICE, OLD_PRICE = "title", "price", "old_price"
RIVAL = " rival"  # after the title, among a table's chances: that of the likeliest column that did not get it


class RoleCues(NamedTuple):
    """The words that speak for and against a role. How much they count is fitted."""

    concept: str  # of the vocabulary
    cues: str
    against: str


ROLES = {
    TITLE: RoleCues("title", "title name", "summary badge button category brand author user date price hidden crumb"),
    "url": RoleCues("url", "link title", "user author avatar cart vote comment button share category tag review brand"),
    "image": RoleCues("image", "image", "icon avatar badge user rating"),
    PRICE: RoleCues("price", "price sale", "former saving unit user cart"),
    OLD_PRICE: RoleCues("original_price", "former regular", "saving unit sale"),
    "author": RoleCues("author", "author user name", "badge count edited avatar quote place joined date"),
    "date": RoleCues("date", "date", "joined edited unit"),
    "text": RoleCues("text", "body", "signature quote meta user summary"),
    "description": RoleCues("description", "summary", "signature title author price hidden button"),
    "rating": RoleCues("rating", "rating", "count"),
    "review_count": RoleCues("review_count", "review count", "comment stock"),
    "brand": RoleCues("brand", "brand", "title category"),
    "sku": RoleCues("sku", "sku", "price count"),
}
# People rely on these names without looking, so only the role or the page's own word gives one.
TRUSTED = frozenset(ROLES) - {"image", "text", "description", "review_count"}

HOPEFUL = 0.004  # the chance that a role's own model must give a column, for all roles to be weighed together
MAX_OPTIONS = 7  # of a role
LIKELY = 0.35  # below this chance, no column has a role
LIKELY_TITLE = 0.1  # nearly every page and record has one
STANDS_IN = 0.5  # the chance that a further column needs, to give the role's value in some rows
MAX_SOURCES = 4  # columns
MAX_VALUE = 100  # characters of a price, a date or a name
FEW_ENTRIES = 3  # a page's list that has no more may be no list at all

_TELLING = ("not_shown", "in_h1", "is_whole", "constant", "embedded", "in_main_text")  # features
_CUE_PLACES = ("own", "near", "label", "says", "after", "url_says", "link_url_says", "inner")
_FIGURES = frozenset({PRICE, OLD_PRICE, "rating", "review_count", "sku"})
_IN_A_TEXT = frozenset({"blockquote", "ol", "pre", "ul", "#text"})
_OF_OPINIONS = frozenset({"table_comment", "table_review"})  # features
_AKIN = {  # the concepts that may stand for a role
    "author": "user title first_name last_name artist source comments reviews text description",
    "brand": "company seller title publisher",
    "sku": "id mpn gtin title",
}
_MAX_LENGTHS = {TITLE: 400, "text": 10**9, "description": 10**4}


def role_candidates(table: Table) -> list[Column]:
    """Return the columns that may have a role: the constant ones too, whole texts, and the ends of short lists."""
    own = [one for one in table.columns if one.present and not (one.junk and _is_template_text(one, table))]
    wholes = [one for one in table.wholes if one.present]
    return [*own, *wholes, *_list_ends(table, table, ()), *_reduced_prices(table)]


def may_have(role: str, column: Column) -> bool:
    """Return whether a column's values are of the type that a role needs."""
    if role in ("url", "image") or column.kind in ("url", "image"):
        return column.kind == role
    if column.whole and (column.whole.is_labelled or column.whole.kind == "price"):
        return False  # the page says what it is a part of, or it is one end of a range
    if (column.many and role != "author") or (column.is_entry and role == "text"):
        return False
    if (
        role in _FIGURES
        and column.place.attribute != "class"
        and not any(map(str.isdigit, "".join(column.present[:9])))
    ):
        return False
    return column.length < _MAX_LENGTHS.get(role, MAX_VALUE) and (
        role not in ("text", "description") or column.length > 9
    )


def as_role(role: str, column: Column, features: Features) -> Features:
    """Return the features that say whether the page's own words point to a role. All roles share their weights."""
    cues = _cue_features(role)
    found: Features = {name: 1 for cue in filter(cues.__contains__, features) for name in cues[cue]}
    for rank, name in enumerate(column.names[:3]):
        known = concept_of(name.text)
        if name.text == role or (known and known.key == ROLES[role].concept):
            found[f"role_named_{name.source}"] = found["role_named" if rank else "role_named_first"] = 1
        elif rank == 0 and name.source not in ("none", "shape"):
            found[f"role_unlike_{name.source}"] = 1
            if known and role in _AKIN and known.key not in _AKIN[role].split():
                found["role_called_otherwise"] = found[f"role_called_otherwise_{name.source}"] = 1
    return found


@cache
def _cue_features(role: str) -> dict[str, list[str]]:
    """Return, for each feature of a column that speaks for or against a role, the features that say so."""
    found = defaultdict(list)
    for side, cues in (("for", ROLES[role].cues), ("against", ROLES[role].against)):
        for where, cue in product(_CUE_PLACES, cues.split()):
            found[f"{where}_{cue}"].append(f"role_{side}_{where}")
    return dict(found)


def likeliest_title(described: dict[Column, Features]) -> Column | None:
    """Return the column that is likeliest the title. The other roles' models ask how a column lies to it."""
    chances = {one: _chance(TITLE, one, features) for one, features in described.items() if may_have(TITLE, one)}
    return max((one for one in chances if chances[one] >= LIKELY_TITLE), key=chances.__getitem__, default=None)


def describe_options(table: Table, described: dict[Column, Features]) -> Iterator[tuple[str, Column, Features]]:
    """Yield the hopeful columns of each role, with how each stands to its rivals and to the other roles."""
    chances = {
        role: {
            column: _chance(role, column, features)
            for column, features in described.items()
            if may_have(role, column) and (role in (TITLE, "text") or not features.get("whole_around_title"))
            if role != "url" or table.paths or column.is_embedded or column.label  # else it leads to any page
        }
        for role in ROLES
    }
    best = {role: max(some.values(), default=0.0) for role, some in chances.items()}
    scope = "record" if table.paths else "page"
    for role, some in chances.items():
        hopeful = sorted((column for column in some if some[column] > HOPEFUL), key=lambda column: -some[column])
        for column in hopeful[:MAX_OPTIONS]:
            rivals = [some[one] for one in hopeful[:MAX_OPTIONS] if one is not column and one.occurs_with(column)]
            is_first = some[column] >= max(rivals, default=0.0)
            features: Features = {
                "odds": odds(some[column]),
                f"odds_of_{role}": odds(some[column]),
                "lead": odds(some[column]) - odds(max(rivals, default=0.0)),
                "share": some[column] / (some[column] + sum(rivals)),
                "is_first": is_first,
                "is_best": column is hopeful[0],
                f"first_{role}_of_{scope}": is_first,
                "other_role": max(chances[other].get(column, 0.0) for other in ROLES if other != role),
                "fill": column.fill,
            }
            features |= {f"{role}_beside_{other}": best[other] for other in ROLES if other != role and is_first}
            yield role, column, features | {name: described[column].get(name, 0) for name in _TELLING}


def assign(table: Table, described: dict[Column, Features]) -> None:
    """Give each role to its likeliest columns, the surest pair first."""
    options = [(chance(ROLE, features), role, column) for role, column, features in describe_options(table, described)]
    options.sort(key=lambda option: -option[0])
    chosen: dict[str, list[Column]] = {}
    taken: set[Column] = set()
    for likelihood, role, column in options:
        least = LIKELY_TITLE if role == TITLE else LIKELY
        if likelihood >= (STANDS_IN if column.is_entry else least) and (column not in taken or role == OLD_PRICE):
            firsts = chosen.setdefault(role, [])
            if not firsts or (likelihood >= STANDS_IN and _stands_in(column, firsts)):
                firsts.append(column)
                taken.update([column] if role != OLD_PRICE else [])
    for likelihood, role, column in reversed(options):
        table.chances[role] = round(likelihood, 3)
        if role == TITLE and role in chosen and column not in taken and _differs(column, chosen[role][0]):
            table.chances[role + RIVAL] = round(likelihood, 3)
    if "author" in chosen and any(_OF_OPINIONS & features.keys() for features in described.values()):
        if "text" not in chosen and "description" in chosen:
            chosen["text"] = chosen.pop("description")
        parts = _parts_of_an_opinion([one for one in table.live if one not in taken and not one.whole])
        if "text" not in parts | chosen and "text" in _parts_of_an_opinion(chosen.get(TITLE, [])):
            chosen["text"] = chosen.pop(TITLE)
        chosen = parts | chosen
    for role in sorted(chosen, key=lambda one: one == OLD_PRICE):
        columns = [_with_quotes(one, table) for one in chosen[role]] if role == "text" else chosen[role]
        _give(role, list(dict.fromkeys(columns)), table, described)


def _parts_of_an_opinion(free: list[Column]) -> dict[str, list[Column]]:
    """Return the text, the heading and the stars of a comment or review, which it has however short they are."""
    stars = [one for one in free if one.place.attribute == "class"]
    words = (one for one in free if one.is_text and one.kind in ("text", "prose"))
    usual = [one for one in words if one.fill > 0.5 and one.place.steps]
    headings = [one for one in usual if not HEADING_TAGS.isdisjoint(step.tag for step in one.place.steps[-2:])]
    texts = [one for one in usual if one not in headings and "a" not in one.place.tags]
    found = {TITLE: headings[:1], "text": sorted(texts, key=lambda one: one.length)[-1:], "rating": stars[:1]}
    return {role: columns for role, columns in found.items() if columns}


def _with_quotes(text: Column, table: Table) -> Column:
    """Return the whole text around a post's paragraphs, if all else in it is quotes, lists and the like."""
    around = [one for one in table.wholes if one.place.steps[-1] in text.place.steps[:-1]]
    whole = max(around, key=lambda one: len(one.place.steps), default=None)
    if whole is None:
        return text
    depth = len(whole.place.steps)
    pieces = [one.place.steps for inner in table.walk() for one in inner.texts]
    branches = {one[depth] for one in pieces if one[:depth] == whole.place.steps and len(one) > depth}
    others = branches - {text.place.steps[depth]}
    return whole if all(step.tag in _IN_A_TEXT or "quote" in cues_of(step) for step in others) and others else text


def _differs(column: Column, other: Column) -> bool:
    return any(mine and mine != theirs for mine, theirs in zip(column.essences, other.essences, strict=True))


def _chance(role: str, column: Column, features: Features) -> float:
    return chance(role, features | as_role(role, column, features))


def _stands_in(column: Column, others: list[Column]) -> bool:
    """Return whether a column has values where the others have none, and is not said to be something else."""
    labels = {one.label.casefold() for one in (column, *others) if one.is_labelled}
    rows = zip(column.values, *(one.values for one in others), strict=True)
    return len(others) < MAX_SOURCES and len(labels) < 2 and any(mine and not any(rest) for mine, *rest in rows)


def _give(role: str, columns: list[Column], table: Table, described: dict[Column, Features]) -> None:
    """Make one column of those that have a role. One that also has other values stays beside it."""
    main = max(columns, key=lambda one: one.fill)
    if role != OLD_PRICE and any(one.many for one in columns):
        columns = [main]
    sources = [source for one in columns for source in one.sources]
    joined = replace(main, sources=sources, also=list(main.also), role=role, junk=False, is_spare=False, whole=None)
    if role == OLD_PRICE and main.label_strength != "header":
        joined.floor = next((one.sources for one in table.columns if one.role == PRICE), [])
        if not joined.floor:
            return
    joined.set_values([joined.read(row) for row in table.rows])
    if not joined.present:
        return
    for column in columns:
        if column is not main:
            joined.absorb(column, reads=False)
    used = [one for one in columns if all(a in (None, b) for a, b in zip(one.values, joined.values, strict=True))]
    table.columns = [joined, *(one for one in table.columns if one not in (columns if joined.floor else used))]
    for part in table.columns:
        part.whole = joined if part.whole in used else part.whole
    described[joined] = described[main]
    for column in used:
        column.role = role


def _is_template_text(column: Column, table: Table) -> bool:
    is_word = column.is_constant and (column.place.is_label or not column.is_text or not table.paths)
    return not any(column.essences) or (is_word and column.kind not in ("price", "date") and not column.place.embedded)


def _reduced_prices(table: Table) -> Iterator[Column]:
    """Yield a price that only some rows have, filled in with a higher one that the others have too."""
    prices = sorted((one for one in table.live if one.kind == "price"), key=lambda one: -one.fill)[:MAX_SOURCES]
    for usual, rare in combinations(prices, 2):
        pairs = list(zip(rare.values, usual.values, strict=True))
        lower = [first_amount(mine) < first_amount(theirs) for mine, theirs in pairs if mine and theirs]
        if lower and all(lower) and rare.fill < usual.fill and not (rare.whole or usual.whole):
            values, sources = [mine or theirs for mine, theirs in pairs], rare.sources + usual.sources
            yield replace(rare, sources=sources, values=values, also=list(rare.also), is_spare=True)


def _list_ends(table: Table, holder: Table, way: tuple[str, ...]) -> Iterator[Column]:
    """Yield the first and last entry of each list in a record. The first image of a gallery is the record's."""
    for inner in holder.live_tables:
        is_short = len(inner.rows) <= FEW_ENTRIES * len(set(inner.owners))
        is_own = table.paths or (is_short and (inner.value or len(inner.texts) == 2))
        if len(inner.paths) > 1 or inner.is_main or inner.place.embedded or not is_own:
            continue
        within = way + inner.paths[0]
        for column in (*inner.live, *inner.wholes):
            is_one = is_short or column.kind in ("image", "url")
            if is_one and len(column.sources) == 1 and not column.sources[0].within and not column.whole:
                ends = [column.sources[0]._replace(within=within, entry=entry) for entry in (0, -1)]
                first, last = ([source.read(row) for row in table.rows] for source in ends)
                for source, values in zip(
                    ends, (first, last) if is_short and first != last else (first,), strict=False
                ):
                    if any(values):
                        yield replace(column, sources=[source], values=values, also=list(column.also), is_spare=True)
        yield from _list_ends(table, inner, within) if table.paths and len(within) < FEW_ENTRIES else ()
