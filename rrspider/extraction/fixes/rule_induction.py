"""Learns a rule from examples: of all the routes to them, the one that does best on the template's other pages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice, permutations
from statistics import mean
from typing import NamedTuple

from rrspider.errors import ArgumentError
from rrspider.extraction.data_paths import Data, records_at
from rrspider.extraction.fixes.applying import cut_hits
from rrspider.extraction.fixes.locations import Location, is_example, locations_of, nearest_text, patterns_for, widened
from rrspider.extraction.fixes.rule import Rule
from rrspider.extraction.fixes.selector_candidates import RECURRING_LABEL, TagPath, routes_to
from rrspider.extraction.fixes.selectors import Element, Hit, Holders, Query, placed, select
from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Document
from rrspider.parsing.values.kinds import find_price

MAX_SELECTORS = 80  # tried on all the pages
LENGTH_RATIO = 6  # a value so many times longer or shorter than the example is of another kind

# What each page adds to a rule's score.
LIKELY = 1.0
UNLIKELY = 0.3  # in the right place, but not like the example
AMBIGUOUS = 0.4  # the first of several different values
STRAY = -3.0  # under another label or in another part of the page: a wrong value is much worse than none
# And what the rule itself adds.
CONSTANT = -0.4
LONELY = -0.2  # it finds the example and nothing else
NAMED = 0.3  # the field's name is in the selector
OUTSHOWN = -1.0  # it takes an attribute, a part or another case, where the page shows just the example
HIDDEN = -0.1  # an attribute, or the page's head
HIDDEN_PART = -1.0  # a part of such a text, as of the page's keywords, where the example can be seen
BOILERPLATE = -0.2
EXCEPTED = -0.5  # it leaves out a rejected value by its very text

MAX_ORDERS = 24  # of the rules for several places, that are tried


class ExamplePage(NamedTuple):
    document: Document
    data: Data  # as the wrapper read it
    examples: tuple[str, ...] = ()  # one that is empty says that the page has no such value
    clicked: Mapping[str, Element] = {}  # where an example stands, if the user has pointed at it
    rejected: tuple[str, ...] = ()  # values on it that are not the field's
    is_optional: bool = False  # a rule may give nothing in place of its examples: another rule is for them

    def locations(self, example: str) -> list[Location]:
        """Return where the example may stand."""
        return locations_of(self.document, example, self.clicked.get(example))


@dataclass(frozen=True)
class TaughtExamples:
    """What to teach. The examples' pages come first."""

    path: str  # in the wrapper's names
    pages: Sequence[ExamplePage]
    many: bool = False
    records: Rule | None = None  # of the taught list that the field is in
    left_out: frozenset[str] = frozenset()  # the paths in the pages' data that are no fields

    def holders(self, page: ExamplePage) -> Holders:
        """Return the page's data, or the records that the field is in."""
        if self.records:
            return select(page.document, self.records.query)
        return records_at(page.data, self.path.rpartition(".")[0])

    def gives_lists(self, rule: Rule) -> bool:
        """Return whether the selector mostly has several different matches where it has any."""
        trial = _Trial(self)
        groups = [hits for page in self.pages for hits in trial.groups(rule, page) if hits]
        return sum(len({hit.text for hit in hits}) > 1 for hits in groups) * 2 > len(groups)

    def check_present(self) -> None:
        """Raise `ArgumentError` for an example that is not on its page."""
        for page in self.pages:
            for example in filter(None, page.examples):
                if not page.locations(example):
                    near = nearest_text(page.document, example)
                    hint = f"; the nearest text is {near!r}" if near else ""
                    raise ArgumentError(f"{example!r} is not on {page.document.url}{hint}")


def taught(taught: TaughtExamples, prior: Sequence[Rule] = ()) -> list[Rule]:
    """Return the sources that together give the examples, in their order. Raises `ArgumentError`.

    `prior` are those that the field has. They stay first unless an example contradicts them, and else fill the gaps.
    """
    trial = _Trial(taught)
    unmet = [page for page in taught.pages if not trial.fits(prior, [page])]
    if prior and (more := _sources_for(_only(taught, unmet) if unmet else taught)) and trial.fits([*prior, *more]):
        return [*prior, *(more if trial.texts([*prior, *more]) != trial.texts(prior) else ())]
    if prior and not unmet:
        return list(prior)
    if new := _sources_for(taught):
        rest = [one for one in prior if one not in new]
        return [*new, *rest] if trial.fits([*new, *rest]) and trial.leaves_right_values(new, rest) else new
    taught.check_present()
    if "." in taught.path and not all(taught.holders(page) for page in taught.pages if any(page.examples)):
        raise ArgumentError("the example's page has no record of this list: take another page, or name a new list")
    raise ArgumentError("no one rule gives these examples: try other examples, or --css or --xpath")


def _sources_for(taught: TaughtExamples) -> list[Rule]:
    """Return one rule that gives all the examples, or else one for each of their places, or none."""
    trial, shown = _Trial(taught), [page for page in taught.pages if any(page.examples)]
    if not shown or (rule := _best(taught, shown[0])):
        return [rule] if shown and rule else []
    rules: list[Rule] = []
    for page in shown if len(shown) > 1 else ():
        if not trial.fits(rules, [page]):
            lenient = replace(taught, pages=[one._replace(is_optional=one is not page) for one in taught.pages])
            rules += filter(None, [_best(lenient, page) or _best(_only(taught, [page]), page)])
    return next((list(order) for order in islice(permutations(rules), MAX_ORDERS) if trial.fits(order)), [])


def _best(taught: TaughtExamples, page: ExamplePage) -> Rule | None:
    """Return one of the wrapper's candidates, which outlasts a redesign, unless a selector does better.

    The candidates alone would not do: one example then gives an F1 of 0.95 on SWDE, where selectors give 0.98.
    """
    trial = _Trial(taught)
    selector = trial.best(page)
    for rule in (one for one in _copies(taught) if trial.fits([one])):
        pairs = zip(trial.texts([rule]), trial.texts([selector]), strict=True) if selector else ()
        if all(own == selected for own, selected in pairs):
            return rule
    return selector


class _Trial:
    def __init__(self, taught: TaughtExamples) -> None:
        self._taught = taught
        self._hits: dict[tuple[Query, Document], list[Hit]] = {}
        self._holders = {page.document: taught.holders(page) for page in taught.pages}.__getitem__
        self._groups: dict[tuple[Document, tuple[Hit, ...]], list[list[Hit]]] = {}
        self._place = cache(TagPath.of)
        self._is_usual = cache(self._is_on_most_pages)
        self._is_label = cache(self._recurs)
        self._examples = [example for page in taught.pages for example in page.examples if example]

    def best(self, page: ExamplePage) -> Rule | None:
        """Return the best rule for this page's example. One that cannot beat the best so far is not tried."""
        worths = dict(sorted(self._candidates(page), key=lambda pair: pair[1]))
        scores: dict[Rule, float] = {}
        queries: set[Query] = set()
        for rule in sorted(worths, key=lambda rule: -worths[rule]):
            if scores and round(worths[rule] + LIKELY, 3) < max(scores.values()):
                break
            if (rule.query in queries or len(queries) < MAX_SELECTORS) and self.fits([rule]):
                queries.add(rule.query)
                scores[rule] = round(worths[rule] + self._score(rule), 3)
        return max(scores, key=lambda rule: (scores[rule], -len(str(rule.entry))), default=None)

    def fits(self, rules: Sequence[Rule], pages: Sequence[ExamplePage] = ()) -> bool:
        """Return whether the first values of these sources are as the examples of these pages, or of all, say."""
        for page in pages or self._taught.pages:
            hits = self._given(rules, page) if page.examples or page.rejected else []
            if any(is_example(hit.text, wrong, page.document.base) for hit in hits for wrong in page.rejected):
                return False
            for example in page.examples if hits or not page.is_optional else ():
                if not any(_gives(hit, example, page) for hit in hits) if example else hits:
                    return False
        return True

    def texts(self, rules: Sequence[Rule]) -> list[list[str]]:
        return [[" ".join(hit.text.split()) for hit in self._given(rules, page)] for page in self._taught.pages]

    def leaves_right_values(self, new: Sequence[Rule], old: Sequence[Rule]) -> bool:
        """Return whether the old sources are likely right where the new give nothing, as a price beside a sale is.

        They are not if the new ones are for nearly all pages, and never agree with them.
        """
        pairs = [(mine, theirs) for mine, theirs in zip(self.texts(new), self.texts(old), strict=True) if theirs]
        left, agreeing = sum(not mine for mine, _ in pairs), sum(mine == theirs for mine, theirs in pairs)
        are_prices = all(map(find_price, self._examples)) and all(find_price(theirs[0]) for _, theirs in pairs)
        return bool(agreeing) or (left > 0 and (are_prices or 4 * left >= len(pairs)))

    def _candidates(self, page: ExamplePage) -> Iterator[tuple[Rule, float]]:
        words = set(re.findall(r"[^\W_]{3,}", self._taught.path.rpartition(".")[2].lower()))
        example = next(filter(None, page.examples))
        locations = page.locations(example)
        is_shown = any(_shows(one, example) and not _in_boilerplate(one) for one in locations)
        is_visible = any(one.visible for one in locations)
        for location in [wider for one in locations for wider in widened(one)] if self._taught.many else locations:
            tags = set(TagPath.of(location.element).tags)
            place = HIDDEN if location.attribute or "head" in tags else 0.0
            if tags & BOILERPLATE_TAGS:
                place += BOILERPLATE
            if is_shown and not _shows(location, example):
                place += OUTSHOWN
            if is_visible and not location.visible and not location.whole:
                place += HIDDEN_PART
            patterns = patterns_for(location)
            for query, worth, label in routes_to(location):
                if label and self._is_usual(label):
                    worth += RECURRING_LABEL
                named = NAMED if any(word in f"{query.css}{query.xpath}".lower() for word in words) else 0.0
                for pattern, gain in patterns.items():
                    rule = Rule(query.css, query.xpath, pattern=pattern, many=self._taught.many)
                    yield rule, worth + gain + place + named
                    yield from ((one, worth + gain + place + cost) for one, cost in self._narrowed(rule, location))

    def _narrowed(self, rule: Rule, location: Location) -> Iterator[tuple[Rule, float]]:
        """Yield a rule without the rejected values: by a class that the example lacks, or else by their texts."""
        if rule.css and "::" not in rule.css:
            own = location.element.get("class", "").split()
            for name in (one for one in self._rejected_classes if one not in own):
                yield replace(rule, css=f"{rule.css}:not(.{name})"), 0.0
        if (texts := [one for page in self._taught.pages for one in page.rejected]) and not rule.pattern:
            yield replace(rule, pattern=f"(?s)^(?!(?:{'|'.join(map(re.escape, texts))})$).+"), EXCEPTED

    @cached_property
    def _rejected_classes(self) -> list[str]:
        found = (one for page in self._taught.pages for text in page.rejected for one in page.locations(text))
        elements = (wider.element for one in found for wider in widened(one))
        return sorted(
            {name for one in elements for name in re.findall(r"(?<!\S)[a-zA-Z][\w-]*(?!\S)", one.get("class", ""))}
        )

    def _is_on_most_pages(self, label: str) -> bool:
        """Return whether most pages have a text."""
        return len(self._page_texts) > 2 and 2 * sum(label in text for text in self._page_texts) > len(self._page_texts)

    def groups(self, rule: Rule, page: ExamplePage) -> list[list[Hit]]:
        holders = self._holders(page.document)
        if rule.column:
            values = [holder.get(rule.column) or [] if isinstance(holder, dict) else [] for holder in holders]
            texts = [[one] if isinstance(one, str) else one for one in values]
            return [cut_hits(rule, [Hit(text, None) for text in some]) for some in texts]
        if (key := (rule.query, page.document)) not in self._hits:
            self._hits[key] = select(page.document, rule.query)
        hits = cut_hits(rule, self._hits[key])
        if "." not in self._taught.path:
            return [hits]
        if (found := (page.document, tuple(hits))) not in self._groups:  # many selectors match the same elements
            self._groups[found] = placed(hits, holders, page.document)
        return self._groups[found]

    def _given(self, rules: Sequence[Rule], page: ExamplePage) -> list[Hit]:
        firsts: Iterable[list[Hit]] = (
            next(filter(None, groups), []) for groups in zip(*(self.groups(one, page) for one in rules), strict=True)
        )
        return [hit for hits in firsts for hit in (hits if self._taught.many else hits[:1])]

    def _score(self, rule: Rule) -> float:
        places = {
            self._place(hit.element)
            for page in self._taught.pages
            for example in filter(None, page.examples)
            for hit in self._given([rule], page)
            if is_example(hit.text, example, page.document.base)
        }
        places = {place if self._is_label(place.label) else place._replace(label="") for place in places}
        groups = [hits for page in self._taught.pages for hits in self.groups(rule, page)]
        values = [tuple(hit.text for hit in hits) for hits in groups if hits]
        merit = mean(self._merit(hits, places) for hits in groups)
        if len(values) > 2 and len(set(values)) == 1:
            return merit + CONSTANT
        return merit + LONELY if len(values) == 1 < len(groups) else merit

    def _recurs(self, label: str) -> bool:
        """Return whether the text is a label of the template. A heading may be the page's own title."""
        if "." in self._taught.path:  # "Ann says:" is a record's own text
            return sum(text.count(label) for text in self._page_texts) != 1
        return label.endswith(":") or sum(label in page.document.html for page in self._taught.pages) != 1

    @cached_property
    def _page_texts(self) -> list[str]:
        return [page.document.body.text() for page in self._taught.pages]

    def _merit(self, hits: list[Hit], places: set[TagPath]) -> float:
        if not hits:
            return 0.0
        if self._taught.many:
            return mean(self._likeness(hit, places) for hit in hits) - AMBIGUOUS / len(hits)
        merit = self._likeness(hits[0], places)
        return min(merit, AMBIGUOUS) if len({hit.text for hit in hits}) > 1 else merit

    def _likeness(self, hit: Hit, places: set[TagPath]) -> float:
        if not any(map(self._place(hit.element).matches, places)):
            return STRAY
        return LIKELY if any(_alike(hit.text, example) for example in self._examples) else UNLIKELY


def _gives(hit: Hit, example: str, page: ExamplePage) -> bool:
    """Return whether the hit is the example, and stands where the user has pointed."""
    if not is_example(hit.text, example, page.document.base):
        return False
    clicked = page.clicked.get(example)
    if clicked is None or hit.element is None or hit.element is clicked:
        return True
    return clicked in hit.element.iterancestors() or hit.element in clicked.iterancestors()


def _shows(location: Location, example: str) -> bool:
    return location.visible and location.whole and location.spells(example)


def _in_boilerplate(location: Location) -> bool:
    """Return whether it is in a menu or a footer. A breadcrumb is about the page, although it stands in a `nav`."""
    above = list(location.element.iterancestors())
    is_trail = any("crumb" in f"{one.get('class')} {one.get('aria-label')}".lower() for one in above)
    return not is_trail and not BOILERPLATE_TAGS.isdisjoint(one.tag for one in above)


def _alike(text: str, example: str) -> bool:
    if example.endswith(("...", "…")):
        return True
    shorter, longer = sorted((len(text), len(example)))
    return longer <= LENGTH_RATIO * shorter and _is_numeric(text) == _is_numeric(example)


def _is_numeric(text: str) -> bool:
    return sum(map(str.isdigit, text)) * 8 >= len(text)


def _copies(taught: TaughtExamples) -> Iterator[Rule]:
    """Yield a copy of each of the wrapper's candidates of the same shape, those that it left out last."""
    fields = {
        name: value
        for page in taught.pages
        for holder in taught.holders(page)
        if isinstance(holder, dict)
        for name, value in holder.items()
        if value
    }
    parent, own = taught.path.rpartition(".")[0], taught.path.rpartition(".")[2]
    spare = {name for name in fields if f"{parent}.{name}".lstrip(".") in taught.left_out}
    for name in sorted(fields, key=lambda one: (one in spare, one != own)):
        is_texts = isinstance(fields[name], list) and isinstance(fields[name][0], str)
        if is_texts if taught.many else isinstance(fields[name], str):
            yield Rule(spare=name) if name in spare else Rule(copy=name)


def _only(taught: TaughtExamples, shown: Sequence[ExamplePage]) -> TaughtExamples:
    """Return the examples of these pages alone."""
    documents = {page.document for page in shown}
    return replace(
        taught, pages=[one if one.document in documents else one._replace(examples=()) for one in taught.pages]
    )
