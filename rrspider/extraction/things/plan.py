"""Decides, on a sample of each template's pages, which templates and lists belong in one table."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from rrspider.extraction.template import ENDPOINT
from rrspider.extraction.templates import Role
from rrspider.extraction.things.pages import (
    LONG_TEXT,
    Data,
    PageData,
    PageIndex,
    matching_columns,
    records_in,
    same_records,
    texts_in,
)
from rrspider.parsing.urls.scope import names_media
from rrspider.parsing.values.sameness import values_agree

SAMPLE = 100  # pages of a template
NEARLY_ALL = 0.8
MOST = 0.5
PAGE = ""  # in place of a list's name: the page itself is the record


@dataclass
class Move:
    """Where the records of one list go."""

    template: str
    name: str  # of a list of that template
    columns: dict[str, str] = field(default_factory=dict)  # their names there
    left_out: frozenset[str] = frozenset()  # columns that only repeat the parent


@dataclass
class TablePlan:
    parents: dict[str, str] = field(default_factory=dict)  # of the templates whose pages lie below another's
    moves: dict[tuple[str, str], Move] = field(default_factory=dict)  # by template and list
    joined: dict[str, str] = field(default_factory=dict)  # list templates whose pages go into another's table
    links: dict[tuple[str, str], str] = field(default_factory=dict)  # the column with each record's own link
    keys: dict[tuple[str, str], set[str]] = field(default_factory=dict)  # the columns that all merged lists have
    absorbed: set[str] = field(default_factory=set)  # their pages only hold records of their parents, and get no table


def plan_for(pages: PageIndex, template_at: Callable[[str], str | None]) -> TablePlan:
    """Plan the tables for these pages. `template_at` gives the template of the stored page at a URL."""
    plan, below = TablePlan(), dict[str, list[tuple[PageData, PageData]]]()
    names = sorted(
        (name for name in pages.counts if pages.roles[name] != Role.UTILITY), key=lambda n: (-pages.counts[n], n)
    )
    for template in sorted(names, key=lambda name: next(pages.of(name)).source.url.rstrip("/").count("/")):
        if pairs := _with_parents(list(islice(pages.of(template), SAMPLE)), pages, plan):
            below[template] = pairs
            _plan_children(template, pairs, plan, below)
    listings = defaultdict[tuple[str, str], list[tuple[str, str, list[Data]]]](list)  # by site and what they lead to
    for template in (name for name in names if pages.roles[name] == Role.LIST and name not in plan.absorbed):
        for name, records in _lists_of(list(islice(pages.of(template), SAMPLE))).items():
            if not template.endswith(ENDPOINT) and (link := _own_link(records)):  # two JSON records may share a link
                plan.links[template, name] = link
                targets = Counter(template_at(one[link]) for one in records[:SAMPLE] if one.get(link))
                kind = max(filter(None, targets), key=targets.__getitem__, default=f"{template} {name}")
                listings[template.rpartition("/")[0], kind].append((template, name, records))
    for lists in sorted(listings.values(), key=lambda lists: -sum(len(records) for *_, records in lists)):
        _plan_listing(lists, plan)
    return plan


def _with_parents(sample: Sequence[PageData], pages: PageIndex, plan: TablePlan) -> list[tuple[PageData, PageData]]:
    """Return the pages with their parents, if nearly all have one of one template. A lone page is nobody's parent."""
    pairs = [(page, parent) for page in sample if (parent := pages.parent(page, plan.absorbed))]
    templates = Counter(parent.source.template for _, parent in pairs)
    pairs = [pair for name, _ in templates.most_common(1) for pair in pairs if pair[1].source.template == name]
    is_plural = bool(pairs) and pages.counts[pairs[0][1].source.template] > 1
    return pairs if is_plural and len(pairs) >= NEARLY_ALL * len(sample) else []


def _lists_of(sample: Sequence[PageData]) -> dict[str, list[Data]]:
    lists: dict[str, list[Data]] = defaultdict(list)
    for page in sample:
        for name, records in records_in(page.data).items():
            lists[name] += records[:SAMPLE]
    return lists


def _own_link(records: Sequence[Data]) -> str | None:
    """Return the column of links that tells the records apart best, if it does so about as well as their texts."""
    values: dict[str, set[str]] = defaultdict(set)
    for record in records:
        for name, text in texts_in(record).items():
            values[name].add(text)
    links = [name for name, texts in values.items() if all(map(is_page_link, texts))]
    best = max(links, key=lambda name: len(values[name]), default=None)
    return best if best and len(values[best]) >= NEARLY_ALL * max(map(len, values.values())) else None


def _plan_children(
    template: str,
    pairs: list[tuple[PageData, PageData]],
    plan: TablePlan,
    below: dict[str, list[tuple[PageData, PageData]]],
) -> None:
    """Move the records of pages such as `/p/7/reviews` and `/p/7/reviews/2` to their parents' list."""
    home = plan.parents[template] = pairs[0][1].source.template
    known = _parents_records(home, pairs, plan, below)
    repeated = _repeated_columns(pairs)
    moves = {}
    for name in _lists_of([page for page, _ in pairs]):
        own = [(parent.source.id, records_in(page.data).get(name, [])) for page, parent in pairs]
        moves[name] = _matching_list(home, own, known) or Move(home, name)
    if not any(move.columns for move in moves.values()):
        own = [(parent.source.id, [_without(page.data, repeated)]) for page, parent in pairs]
        names = {name for page, _ in pairs for name in texts_in(page.data)}
        if single := _matching_list(home, own, known):
            moves = {PAGE: Move(single.template, single.name, single.columns, repeated)}
        elif len(repeated) <= MOST * len(names) or any(_has_prose(page, repeated) for page, _ in pairs):
            return
    for name, move in moves.items():
        plan.moves[template, name] = move
        plan.absorbed.add(template)
        if move.columns:
            shared = set(move.columns.values())
            plan.keys[home, move.name] = (plan.keys.get((home, move.name), shared) & shared) or shared


def _parents_records(
    home: str,
    pairs: list[tuple[PageData, PageData]],
    plan: TablePlan,
    below: dict[str, list[tuple[PageData, PageData]]],
) -> dict[str, dict[str, list[Data]]]:
    """Return, by list and parent, the records that the parents show themselves or have been given so far."""
    known: dict[str, dict[str, list[Data]]] = defaultdict(dict)
    for _, parent in pairs:
        for name, records in records_in(parent.data).items():
            known[name][parent.source.id] = records
    for (template, name), move in plan.moves.items():
        for page, parent in below[template] if move.template == home and not move.columns else ():
            known[move.name].setdefault(parent.source.id, records_in(page.data).get(name, []))
    return known


def _matching_list(
    home: str, own: list[tuple[str, list[Data]]], known: dict[str, dict[str, list[Data]]]
) -> Move | None:
    """Return the move to the parents' list that has the most of these records, if it has a fair share of them."""
    shared = {
        name: [same_records(records, by_parent.get(parent, [])) for parent, records in own if records]
        for name, by_parent in known.items()
    }
    name = max(shared, key=lambda one: sum(map(bool, shared[one])), default=None)
    if name is None or sum(map(bool, shared[name])) <= (1 - NEARLY_ALL) * len(shared[name]):
        return None
    columns = matching_columns(pair for pairs in shared[name] for pair in pairs)
    return Move(home, name, columns) if columns else None


def _repeated_columns(pairs: list[tuple[PageData, PageData]]) -> frozenset[str]:
    """Return the columns that mostly hold a value of the parent, or one value on all pages."""
    filled, repeats, values = Counter[str](), Counter[str](), defaultdict[str, set[str]](set)
    for page, parent in pairs:
        theirs = texts_in(parent.data).values()
        long = [one for one in theirs if len(one) > 5]
        for name, text in texts_in(page.data).items():
            filled[name] += 1
            values[name].add(text)
            if text in theirs or (len(text) > 5 and any(values_agree(text, one) for one in long)):
                repeats[name] += 1
    return frozenset(
        name for name in filled if repeats[name] >= NEARLY_ALL * filled[name] or len(values[name]) == 1 < filled[name]
    )


def _has_prose(page: PageData, repeated: frozenset[str]) -> bool:
    return any(
        len(text) > LONG_TEXT and not is_page_link(text) for text in texts_in(_without(page.data, repeated)).values()
    )


def _without(data: Data, names: frozenset[str]) -> Data:
    return {name: value for name, value in data.items() if name not in names}


def _plan_listing(lists: list[tuple[str, str, list[Data]]], plan: TablePlan) -> None:
    """Join the lists that lead to one kind of thing, such as those of the home page, the categories and the tags."""
    lists = [one for one in lists if one[0] not in plan.joined]
    for home, home_name, home_records in lists[:1]:
        link = plan.links[home, home_name]
        by_link = {record.get(link): record for record in home_records}
        for template, name, records in lists[1:]:
            if template in plan.joined.values() and template != home:
                continue
            own = plan.links[template, name]
            columns = matching_columns(
                (one, by_link[one[own]]) for one in records if one.get(own) and one[own] in by_link
            )
            plan.moves[template, name] = Move(
                home, home_name, {n: c for n, c in columns.items() if c != link} | {own: link}
            )
            if template != home:
                plan.joined[template] = home


def is_page_link(text: str) -> bool:
    return text.startswith(("http://", "https://")) and not names_media(text)
