"""Drops the variants of a page that bring nothing new: its sort orders, filters, forms and share links.

A *modifier* is what makes a URL a variant: a `name=value` of its query other than the page number, or an action in its
path such as `/add`. Evidence is kept for each modifier, for each parameter over all its values, and for each
combination of parameters. A page that yields nothing new adds to it, and one that yields something clears it.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from itertools import compress
from typing import NamedTuple
from urllib.parse import unquote_plus

from rrspider.crawl.frontier.novelty import SLOTS, Memory
from rrspider.crawl.frontier.streaks import Streaks
from rrspider.extraction.templates.roles import is_listing, utility_of
from rrspider.parsing.controls.paging_labels import links_to_next_page
from rrspider.parsing.documents import Document
from rrspider.parsing.totals import Total, stated_total
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.modifiers import ACTIONS, action_in, first_page, is_ordering, is_paging, with_query
from rrspider.parsing.urls.shapes import family_of, split_url

# The pages in a row without a yield, after which each is dropped.
MODIFIER_TRIES = 2
LIST_TRIES = 3  # further pages of one filtered list
COMBINATION_TRIES = 6
PARAMETER_TRIES = 20  # with values that were never tried
UTILITY_WEIGHT = 5.0  # a form or a login counts as so many pages
WEAK_WEIGHT = 0.02  # a page that may merely be empty, as a product's tab without reviews or a calendar's month is

MIN_THINGS = 5  # links of one family, by which a page is known as a list of things that have other paths

MAX_REMEMBERED = 50_000
MAX_SHOWN = 60  # characters

_WIDENING = re.compile(
    r"(?<![a-z])(?:closed|resolved|archived?|past|sold|expired|inactive|completed?|done|merged|discontinued|all|any)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"[\d./:-]*")


class Variant(NamedTuple):
    """The modifiers of a URL. The first four name its site, and are the `names` that evidence is kept under."""

    modifiers: list[str]
    parameters: list[str]  # in the same order
    combination: str
    whole_list: str  # the URL without its page number
    pairs: list[str]  # the modifiers as the query has them; none for an action in the path
    is_paged: bool

    @property
    def names(self) -> set[str]:
        return {*self.modifiers, *self.parameters, self.combination, self.whole_list} - {""}


def variant_of(key: str) -> Variant | None:
    """Return the URL's modifiers, or None if it has none.

    >>> variant_of("http://a.example/p/7/reviews/add/").modifiers, variant_of("http://a.example/list?page=2")
    (['a.example /add'], None)
    """
    pairs = [pair for pair in split_url(key)[2] if not is_paging(pair)]
    if pairs:
        site, names, whole = site_of(key), [pair.partition("=")[0] for pair in pairs], first_page(key)
        modifiers, parameters = [f"{site} {pair}" for pair in pairs], [f"{site} {name}=" for name in names]
        combination = f"{family_of(key)}?{'&'.join(sorted(set(names)))}" if len(pairs) > 1 else ""
        return Variant(modifiers, parameters, combination, whole, pairs, whole != key)
    if action := action_in(key):
        modifiers = [f"{site_of(key)} /{action}"]
        return Variant(modifiers, modifiers, "", key, [], is_paged=False)
    return None


class Variants:
    """All URLs are keys. `dropped` are the modifiers, parameters and combinations that an earlier process gave up."""

    def __init__(self, dropped: Collection[str] = ()) -> None:
        self._inherited = frozenset(dropped)
        self._dropped = set(dropped)
        self._streaks = Streaks()
        self._totals: dict[str, Total] = {}  # what each plain list states
        self._known = Memory(SLOTS // 4)
        self._only_through: dict[int, tuple[str, str]] = {}  # links that only pages with one modifier have shown
        self._needed = Counter[str]()  # by modifier and parameter: such links, and pages with a text of their own

    @property
    def dropped(self) -> list[str]:
        """What has been given up so far, to be stored."""
        return sorted(self._dropped)

    def note(self, keys: Collection[str]) -> None:
        """Remember URLs that the crawl has or will have. A variant is dropped more readily if its original is one."""
        self._known.add("", keys)

    def exempt(self, keys: Collection[str]) -> None:
        """Never drop these, which a sitemap lists."""
        self._known.add("exempt", keys)

    def refinements(self, key: str, document: Document, links: Collection[str]) -> list[str]:
        """Return the links that filter or sort a list which is filtered already, or which has several pages.

        They wait until the plain list has been read. Before that, each would seem to bring new things.
        """
        path, own = key.partition("?")[0], variant_of(key)
        found = [link for link in links if link.startswith(f"{path}?") and variant_of(link)]
        if not found or (own is None and first_page(key) != key):
            return [link for link in found if self._known.has("", link)]  # its first page has had them too
        things = Counter(family_of(link) for link in links if link.partition("?")[0] != path)
        if max(things.values(), default=0) < MIN_THINGS and not (own and len(own.pairs) > 1):
            return []
        if own is None:
            return found if links_to_next_page(document) else []
        return [link for link in found if (other := variant_of(link)) and set(own.parameters) < set(other.parameters)]

    def learn(
        self, key: str, document: Document, links: Collection[str], fresh: list[str], *, news: bool, is_next_page: bool
    ) -> None:
        """Learn from a fetched page.

        `fresh` are those of its `links` that no page had before, and `news` says whether it has a new text.
        `is_next_page`: it differs from the pages whose URLs differ from its own only in a number.
        """
        self.note([key, *fresh])
        variant = variant_of(key)
        if variant is None:
            self._found_elsewhere(links)
            self._note_total(key, document, links)
            return
        found = [link for link in fresh if not _is_variant_of(link, key) and not action_in(link)]
        if utility_of(document):
            self._blame(key, variant, UTILITY_WEIGHT)
        elif self._is_longer(key, document):
            self._credit(variant, found, has_own_text=False)
        elif found or news:
            self._credit(variant, found, has_own_text=news and not is_listing(document))
        elif not is_next_page or not all(map(_is_numeric, variant.pairs)):
            self._blame(key, variant, 1 if _only_repeats(variant, document) else WEAK_WEIGHT)

    def _note_total(self, key: str, document: Document, links: Collection[str]) -> None:
        address = first_page(key).partition("?")[0]
        if (
            address not in self._totals
            and len(self._totals) < MAX_REMEMBERED
            and any(link.startswith(f"{address}?") for link in links)
        ):
            self._totals[address] = stated_total(document)

    def _is_longer(self, key: str, document: Document) -> bool:
        """Return whether a filtered list says that it has more than the plain one does."""
        plain = self._totals.get(first_page(key).partition("?")[0], Total())
        own = stated_total(document) if plain.rows or plain.pages else plain
        return own.rows > plain.rows if plain.rows else own.pages > plain.pages

    def redirected(self, key: str, target: str) -> None:
        """Learn from a link that leads to a login, or to another site as a share link does."""
        if (action_in(target) or site_of(target) != site_of(key)) and action_in(key) and (variant := variant_of(key)):
            self._blame(key, variant, 1)

    def cut(self, key: str) -> str | None:
        """Return what the URL is dropped for, such as `?sort=`, or None to fetch it."""
        variant = variant_of(key) if self._streaks or self._inherited else None
        if variant is None or self._known.has("exempt", key):
            return None
        causes = self._causes(key, variant)
        if not causes:
            return None
        self._dropped.update(cause for cause in causes if len(self._dropped) < MAX_REMEMBERED)
        name = variant.parameters[variant.modifiers.index(causes[0])] if causes[0] in variant.modifiers else causes[0]
        shown = name.partition(" ")[2] or name.partition("?")[2].replace("&", "=&") + "="
        return unquote_plus(f"?{shown}" if variant.pairs else f"...{shown}")[:MAX_SHOWN]

    def _causes(self, key: str, variant: Variant) -> list[str]:
        """Return what has had its tries, if nothing else in the URL promises anything."""
        spent = [self._spent(modifier, name) for modifier, name in zip(*variant[:2], strict=True)]
        if not variant.pairs:
            return [cause for cause in spent if cause]
        useless = {pair: cause for pair, cause in zip(variant.pairs, spent, strict=True) if cause}
        may_go_on = variant.is_paged and not self._streaks.is_spent(variant.whole_list, LIST_TRIES)
        if may_go_on or (len(variant.pairs) == 1 and _WIDENING.search(variant.pairs[0])):
            useless = {pair: cause for pair, cause in useless.items() if is_ordering(pair)}
        if useless and (self._is_known_without(key, useless) or any(map(_is_action, useless))):
            return list(useless.values())
        if may_go_on or not (action_in(key) or self._is_known_without(variant.whole_list, variant.pairs)):
            return []
        if len(useless) == len(set(variant.pairs)):
            return list(useless.values())
        all_tried = all(self._streaks.was_tried(one) or one in self._inherited for one in variant.modifiers)
        return [variant.combination] if all_tried and self._exceeds(variant.combination, COMBINATION_TRIES) else []

    def _is_known_without(self, key: str, pairs: Collection[str]) -> bool:
        return self._known.has("", with_query(key, [pair for pair in split_url(key)[2] if pair not in pairs]))

    def _spent(self, modifier: str, parameter: str) -> str | None:
        """Return the modifier or its parameter, if that has had its tries."""
        if self._needed[modifier]:
            return None
        if self._exceeds(modifier, MODIFIER_TRIES if modifier != parameter else 2 * UTILITY_WEIGHT):
            return modifier
        return parameter if not self._needed[parameter] and self._exceeds(parameter, PARAMETER_TRIES) else None

    def _exceeds(self, name: str, tries: float) -> bool:
        return name in self._inherited or self._streaks.is_spent(name, tries)

    def _blame(self, key: str, variant: Variant, weight: float) -> None:
        """Count a page against the modifiers that set it apart from a known URL, or against all if none does."""
        added = [_is_action(pair) or self._is_known_without(key, [pair]) for pair in variant.pairs]
        blamed = {name for names in variant[:2] for name in (compress(names, added) if any(added) else names)}
        blamed |= {variant.combination, variant.whole_list}
        self._streaks.missed(variant.names & blamed, weight)
        self._streaks.missed(variant.names - blamed, 0)

    def _credit(self, variant: Variant, found: list[str], *, has_own_text: bool) -> None:
        untried = [name for one, name in zip(*variant[:2], strict=True) if not self._streaks.was_tried(one)]
        self._streaks.yielded(variant.names)
        self._dropped -= variant.names - self._inherited
        if any(map(is_ordering, variant.pairs)) or len(self._needed) > MAX_REMEMBERED:
            return
        if has_own_text:
            self._needed.update(untried)  # such a parameter may be an id
        if len(variant.modifiers) == 1:
            self._needed[variant.modifiers[0]] += has_own_text
            for link in found[: MAX_REMEMBERED - len(self._only_through)]:
                self._only_through[hash(link)] = variant.modifiers[0], variant.parameters[0]
                self._needed.update(self._only_through[hash(link)])

    def _found_elsewhere(self, links: Collection[str]) -> None:
        """A filter that came before the list's second page was first with its links, but is not needed for them."""
        for link in links if self._only_through else ():
            for name in self._only_through.pop(hash(link), ()):
                self._needed[name] = max(self._needed[name] - 1, 0)


def _is_action(pair: str) -> bool:
    return ACTIONS.get(action_in(f"http://host/?{pair}") or "", "search") != "search"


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


def _only_repeats(variant: Variant, document: Document) -> bool:
    """Return whether a page without a yield shows that its modifiers are useless, and not just that it is empty."""
    worded = [pair for pair in variant.pairs if not _is_numeric(pair)]
    return (
        len(worded) > 1 or any(map(is_ordering, variant.pairs)) or bool(action_in(document.url)) or is_listing(document)
    )
