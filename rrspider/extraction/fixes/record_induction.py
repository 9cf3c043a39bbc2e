"""Finds the records of a list that the wrapper does not know, from an example of one of their values."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.locations import Location
from rrspider.extraction.fixes.rule import Rule
from rrspider.extraction.fixes.rule_induction import ExamplePage
from rrspider.extraction.fixes.selector_candidates import TagPath, routes_to
from rrspider.extraction.fixes.selectors import Element, Query, run_of, select, tidy

MAX_CLIMB = 7  # levels between a value and its record
MAX_LOCATIONS = 3  # of an example, the likeliest first
ALIKE = 0.5  # the share of its kinds of element that a record has in common with another
STRAY = -3  # a match that is no record of the list, where one that is counts 1


class _Candidate(NamedTuple):
    query: Query
    values: int  # the record's own texts, counted up to two
    texts: int  # the same with its labels


def taught_records(pages: Sequence[ExamplePage]) -> Rule:
    """Return the rule for the records that hold the examples. Raises `ArgumentError`.

    A record is the smallest element around the example that repeats and holds a second value.
    """
    shown = next(page for page in pages if any(page.examples))
    example = next(filter(None, shown.examples))
    for location in shown.locations(example)[:MAX_LOCATIONS]:
        chain = [location.element, *islice(location.element.iterancestors(), MAX_CLIMB)]
        candidates = [found for element in chain if (found := _candidate(element, shown, pages))]
        if candidates:
            best = max(candidates, key=lambda one: (one.values, one.texts))
            return Rule(best.query.css, best.query.xpath, records=True)
    raise ArgumentError(f"{example!r} stands in nothing that repeats, on any of the {len(pages)} pages checked")


def _candidate(element: Element, shown: ExamplePage, pages: Sequence[ExamplePage]) -> _Candidate | None:
    """Return the best selector for the element and its like, if some page has several side by side."""
    scored = []
    routes = routes_to(Location(element, "", "", (0, 0)))
    for query, worth in {route.query: route.worth for route in routes if not route.label}.items():
        own = [hit.element for hit in select(shown.document, query)]
        if element in own:
            found = [[hit.element for hit in select(page.document, query)] for page in pages]
            records = [_records_among(matches, element) for matches in found]
            if any(map(_has_siblings, records)) and all(map(_holds_examples, pages, found)):
                count = sum(map(len, records))
                scored.append((count + STRAY * (sum(map(len, found)) - count), worth, query, records))
    if not scored:
        return None
    *_, query, records = max(scored, key=lambda one: one[:2])
    texts = [set(_texts(record, some)) for some in records for record in some]
    on_one_page = max((Counter(text for one in some for text in set(_texts(one, some))) for some in records), key=len)
    labels = {text for text, count in on_one_page.items() if count > 1 or text.endswith(":")}
    return _Candidate(query, _most(len(one - labels) for one in texts), _most(map(len, texts)))


def _records_among(matches: Sequence[Element], model: Element) -> list[Element]:
    """Return the matches that are built like the model, and stand in its place or within such a one."""
    place, kinds = TagPath.of(model)._replace(label=""), _kinds(model)
    records: dict[Element, None] = {}
    for match in matches:
        theirs = _kinds(match)
        if len(kinds & theirs) >= ALIKE * max(len(kinds), len(theirs)) or _kind(match) == _kind(model) != (
            match.tag,
            "",
        ):
            nested = any(above in records for above in match.iterancestors())
            if nested or place.matches(TagPath.of(match)):
                records[match] = None
    return list(records)


def _has_siblings(records: Sequence[Element]) -> bool:
    return len({record.getparent() for record in records}) < len(records)


def _holds_examples(page: ExamplePage, matches: Sequence[Element]) -> bool:
    """Return whether each of the page's examples is in a record, and several are not all in the same."""
    starts = set(matches)
    owners = {part: match for match in matches for part in run_of(match, starts)} if any(page.examples) else {}
    places = [
        {owners.get(one) for at in page.locations(example) for one in (at.element, *at.element.iterancestors())}
        - {None}
        for example in filter(None, page.examples)
    ]
    return all(places) and (len(places) < 2 or len(set().union(*places)) > 1)


def _kind(element: Element) -> tuple[str, str]:
    return element.tag, next(iter(element.get("class", "").split()), "")


def _kinds(element: Element) -> set[tuple[str, str]]:
    return set(map(_kind, element.iter("*")))


def _texts(record: Element, records: Sequence[Element]) -> Iterator[str]:
    return (text for part in run_of(record, records) for piece in part.itertext() if len(text := tidy(piece)) > 1)


def _most(counts: Iterator[int]) -> int:
    """Return 2 if most records have two or more, else 1."""
    several = [count > 1 for count in counts]
    return 2 if 2 * several.count(True) > len(several) else 1
