"""Finds the families of a page's variants: its sort orders, filters, forms and share links.

A *modifier* is what makes a URL a variant: a `name=value` of its query other than the page number, or an action in its
path such as `/add`. Each modifier is a family, and so is each parameter and each combination of parameters.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from urllib.parse import unquote_plus

from rrspider.crawl.frontier.families import MAX_FAMILIES, MAX_SHOWN, TRAP, Families, Family
from rrspider.crawl.frontier.novelty import Memory
from rrspider.extraction.templates.roles import is_listing, utility_of
from rrspider.parsing.controls.paging_labels import links_to_next_page
from rrspider.parsing.documents import Document
from rrspider.parsing.totals import Total, stated_total
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.modifiers import ACTIONS, action_in, first_page, is_ordering, is_paging, with_query
from rrspider.parsing.urls.shapes import family_of, split_url

# The barren pages in a row that end each.
MODIFIER_TRIES = 2
LIST_TRIES = 3  # further pages of one filtered list
COMBINATION_TRIES = 6
ACTION_TRIES = 10
PARAMETER_TRIES = 20  # with values that were never tried
UTILITY_WEIGHT = 5.0  # a form or a login counts as so many pages
WEAK_WEIGHT = 0.02  # a page that may merely be empty, as a product's tab without reviews or a calendar's month is

MIN_THINGS = 5  # links of one family, by which a page is known as a list of things that have other paths

_WIDENING = re.compile(
    r"(?<![a-z])(?:closed|resolved|archived?|past|sold|expired|inactive|completed?|done|merged|discontinued|all|any)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"[\d./:-]*")


def modifiers_of(key: str) -> list[str]:
    """Return the pairs of a URL's query other than its page number."""
    return [pair for pair in split_url(key)[2] if not is_paging(pair)]


def is_variant(key: str) -> bool:
    """Return whether a URL has a modifier.

    >>> is_variant("http://a.example/p/7/reviews/add/"), is_variant("http://a.example/list?page=2")
    (True, False)
    """
    return bool(modifiers_of(key) or action_in(key))


class Variants:
    """All URLs are keys."""

    def __init__(self, families: Families, known: Memory) -> None:
        """Set up the test of URL variants. `known` has the URLs that the crawl has or will have."""
        self._families = families
        self._known = known
        self._totals: dict[str, Total] = {}  # what each plain list states
        self._needed: set[str] = set()  # the families that have led to things, and are never ended

    def families_of(self, key: str) -> Iterator[Family]:
        """Yield the families that can end a URL: those by which it differs from a URL that the crawl has anyway."""
        pairs, whole = modifiers_of(key), first_page(key)
        if not pairs:
            yield from (family for family in _action_families(key) if family.name not in self._needed)
            return
        goes_on = whole != key and not self._families.spent([_list_family(key)])
        is_spared = goes_on or (len(pairs) == 1 and _WIDENING.search(pairs[0]))
        for pair in self._added(key, pairs):
            modifier, parameter = _pair_families(key, pair)
            if modifier.name not in self._needed and (is_ordering(pair) or not is_spared):
                yield from [modifier] if parameter.name in self._needed else [modifier, parameter]
        if len(pairs) > 1 and not goes_on and self._is_known_without(whole, pairs):
            are_tried = all(self._families.was_tried(_pair_families(key, pair)[0]) for pair in pairs)
            yield from [_combination(key, pairs)] if are_tried else []

    def learn(
        self, key: str, document: Document, links: Collection[str], fresh: list[str], *, news: bool, is_next_page: bool
    ) -> None:
        """Learn from a fetched page.

        `fresh` are those of its `links` that no page had before, and `news` says whether it has a new text.
        `is_next_page`: it differs from the pages whose URLs differ from its own only in a number.
        """
        pairs = modifiers_of(key)
        if not is_variant(key):
            self._note_total(key, document, links)
            return
        every = [family for pair in pairs for family in _pair_families(key, pair)] or _action_families(key)
        wider = [_list_family(key), _combination(key, pairs)] if pairs else []
        is_utility = utility_of(document)
        leads_on = any(not _is_variant_of(link, key) and not action_in(link) for link in fresh)
        if not is_utility and (leads_on or news or self._is_longer(key, document)):
            self._note_needed(key, pairs, leads_on=leads_on, has_own_text=news and not is_listing(document))
            self._families.yielded(every + wider)
            return
        if is_next_page and not is_utility and all(map(_is_numeric, pairs)):
            return
        weight = UTILITY_WEIGHT if is_utility else 1 if _only_repeats(pairs, document) else WEAK_WEIGHT
        blamed = [family for pair in self._added(key, pairs) for family in _pair_families(key, pair)]
        self._families.missed(every, 0)
        self._families.missed((blamed or every) + wider, weight)

    def redirected(self, key: str, target: str) -> None:
        """Learn from an action that leads to a login, or to another site as a share link does."""
        if action_in(key) and (action_in(target) or site_of(target) != site_of(key)):
            pairs = (family for pair in modifiers_of(key) for family in _pair_families(key, pair))
            self._families.missed([*pairs] or _action_families(key))

    def refinements(self, key: str, document: Document, links: Collection[str]) -> list[str]:
        """Return the links that filter or sort a list which is filtered already, or which has several pages.

        They wait until the plain list has been read. Before that, each would seem to bring new things.
        """
        path, own = key.partition("?")[0], _names(modifiers_of(key))
        found = [link for link in links if link.startswith(f"{path}?") and modifiers_of(link)]
        if not found or (not own and first_page(key) != key):
            return [link for link in found if self._known.has("", link)]  # its first page has had them too
        things = Counter(family_of(link) for link in links if link.partition("?")[0] != path)
        if max(things.values(), default=0) < MIN_THINGS and len(own) < 2:
            return []
        if not own:
            return found if links_to_next_page(document) else []
        return [link for link in found if own < _names(modifiers_of(link))]

    def _added(self, key: str, pairs: list[str]) -> list[str]:
        """Return the pairs without which the URL is a known one; all of them, if it is a form's or a login's."""
        if ACTIONS.get(action_in(key) or "", "search") != "search":
            return pairs
        return [pair for pair in pairs if self._is_known_without(key, [pair])]

    def _is_known_without(self, key: str, pairs: Collection[str]) -> bool:
        return self._known.has("", with_query(key, [pair for pair in split_url(key)[2] if pair not in pairs]))

    def _note_needed(self, key: str, pairs: list[str], *, leads_on: bool, has_own_text: bool) -> None:
        """Spare a filter that alone has led to things, and a parameter whose new value has, since it may be an id."""
        if any(map(is_ordering, pairs)) or len(self._needed) > MAX_FAMILIES:
            return
        for modifier, parameter in (_pair_families(key, pair) for pair in pairs):
            if len(pairs) == 1 and (leads_on or has_own_text):
                self._needed |= {modifier.name, parameter.name}
            elif has_own_text and not self._families.was_tried(modifier):
                self._needed.add(parameter.name)
        if not pairs and (leads_on or has_own_text):
            self._needed.update(family.name for family in _action_families(key))

    def _note_total(self, key: str, document: Document, links: Collection[str]) -> None:
        address = first_page(key).partition("?")[0]
        if (
            address not in self._totals
            and len(self._totals) < MAX_FAMILIES
            and any(link.startswith(f"{address}?") for link in links)
        ):
            self._totals[address] = stated_total(document)

    def _is_longer(self, key: str, document: Document) -> bool:
        """Return whether a filtered list says that it has more than the plain one does."""
        plain = self._totals.get(first_page(key).partition("?")[0], Total())
        own = stated_total(document) if plain.rows or plain.pages else plain
        return own.rows > plain.rows if plain.rows else own.pages > plain.pages


def _family(name: str, patience: int, shown: str) -> Family:
    return Family(name, patience, f"{TRAP}nothing new with {unquote_plus(shown)[:MAX_SHOWN]}", lasts=True)


def _action_families(key: str) -> list[Family]:
    action = action_in(key)
    return [_family(f"{site_of(key)} /{action}", ACTION_TRIES, f".../{action}")] if action else []


def _pair_families(key: str, pair: str) -> tuple[Family, Family]:
    """Return the family of a `name=value`, and that of its name with any value."""
    site, name = site_of(key), pair.partition("=")[0]
    modifier = _family(f"{site} {pair}", MODIFIER_TRIES, f"?{name}=")
    return modifier, _family(f"{site} {name}=", PARAMETER_TRIES, f"?{name}=")


def _combination(key: str, pairs: list[str]) -> Family:
    names = sorted(_names(pairs))
    return _family(f"{family_of(key)}?{'&'.join(names)}", COMBINATION_TRIES, f"?{'=&'.join(names)}=")


def _list_family(key: str) -> Family:
    return Family(first_page(key), LIST_TRIES, "")


def _names(pairs: list[str]) -> set[str]:
    return {pair.partition("=")[0] for pair in pairs}


def _is_numeric(pair: str) -> bool:
    return bool(_NUMERIC.fullmatch(pair.partition("=")[2]))


def _is_variant_of(link: str, key: str) -> bool:
    """Return whether a link only changes the page's filters or its page. One with a new number may be a thing's."""
    if first_page(link).partition("?")[0] != first_page(key).partition("?")[0]:
        return False
    own = split_url(key)[2]
    names = {pair.partition("=")[0] for pair in own}
    added = [pair for pair in split_url(link)[2] if pair not in own and not is_paging(pair)]
    keeps_query = not own or not set(own).isdisjoint(split_url(link)[2])
    return keeps_query or all(pair.partition("=")[0] in names or is_ordering(pair) for pair in added)


def _only_repeats(pairs: list[str], document: Document) -> bool:
    """Return whether a page without a yield shows that its modifiers are useless, and not just that it is empty."""
    worded = [pair for pair in pairs if not _is_numeric(pair)]
    return len(worded) > 1 or any(map(is_ordering, pairs)) or bool(action_in(document.url)) or is_listing(document)
