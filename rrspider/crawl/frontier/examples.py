"""Finds the pages that are like the user's examples, and ends the families of URLs that lead to none.

A page is *fruitful* if it is like an example, or has a new link to a family of URLs that has been fruitful. A family
ends after a few pages in a row that were not. The further pages of a fruitful list are always fetched.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from rrspider.crawl.frontier.novelty import SLOTS, Memory
from rrspider.extraction.templates import AKIN, ALIKE, UNLIKE, Profile, sketch_of
from rrspider.extraction.templates.roles import is_about_its_records
from rrspider.extraction.templates.sketch import Sketch
from rrspider.extraction.ungrouped import model_of, read_safely
from rrspider.parsing.controls.reading_links import pager_links
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.modifiers import ACTIONS, action_in, first_page
from rrspider.parsing.urls.shapes import family_of, shape_of, split_url
from rrspider.state import State
from rrspider.state.likeness import Likeness
from rrspider.wrapper import Reading

NOTE = "examples"
ASIDE = "leads to nothing like the example"

# Fruitless pages in a row that end a family.
PATIENCE_WITH_QUERY = 2
PATIENCE = 4
PATIENCE_AT_TOP = 25  # /shop stands beside /about and /terms
PATIENCE_WITH_THINGS = 100  # for the addresses that things have
FRUITFUL = 3  # times the patience, for a family that has been fruitful
SURE = 4.0  # the affinity that a page needs under a prefix of its name, such as "Help:", that no example has
MAX_PROFILES = 8
MAX_FAMILIES = 2000  # of a site

_PREFIX = re.compile(r"(?:^|[/=])([^\W\d]+:)[^/]")


def address_of(key: str) -> str:
    """Return what a URL shares with those of the things of its kind.

    >>> address_of("https://a.example/2031/05/tea/"), address_of("https://a.example/w.php?title=Help:Tea&page=2")
    ('a.example/#/** 3  ', 'a.example/w.php 1 Help: title')
    """
    _, segments, pairs = split_url(key := first_page(key))
    names = sorted({pair.partition("=")[0] for pair in pairs})
    return f"{family_of(key)} {len(segments)} {_prefix(key)} {'&'.join(names)}"


def families_of(key: str) -> list[str]:
    """Return a URL's shape, and each of its parameters."""
    key = first_page(key)
    names = {pair.partition("=")[0] for pair in split_url(key)[2]}
    return [f"{shape_of(key)} {_prefix(key)}", *(f"?{name}" for name in sorted(names))]


def _prefix(key: str) -> str:
    found = _PREFIX.search(unquote(key.split("/", 3)[-1]))
    return found[1] if found else ""


def _reading(document: Document) -> Reading:
    model = model_of(document)
    return read_safely(document, model) if model else Reading({})


def _has_records(document: Document) -> bool:
    lists = (value for value in _reading(document).data.values() if isinstance(value, list))
    return any(isinstance(entry, dict) for entries in lists for entry in entries)


@dataclass
class _Search:
    """What is known of one site."""

    awaited: list[str] = field(default_factory=list)  # the examples that are still to come
    things: list[Profile] = field(default_factory=list)
    lists: list[Profile] = field(default_factory=list)
    addresses: list[str] = field(default_factory=list)  # of the things
    fruitful: list[str] = field(default_factory=list)  # families
    streaks: Counter[str] = field(default_factory=Counter)  # fruitless pages, by family

    def to_json(self) -> dict[str, Any]:
        profiles = {name: [one.to_json() for one in vars(self)[name]] for name in ("things", "lists")}
        return vars(self) | profiles

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> _Search:
        things, lists = ([Profile.from_json(one) for one in stored[name]] for name in ("things", "lists"))
        return cls(
            stored["awaited"], things, lists, stored["addresses"], stored["fruitful"], Counter(stored["streaks"])
        )

    def is_thing(self, key: str, sketch: Sketch) -> bool:
        """A page with a further parameter, such as an old revision, is another view of a thing and no new one."""
        address = address_of(key)
        *_, prefix, names = address.split(" ")
        known = [one.split(" ")[-2:] for one in self.addresses]
        if sketch.utility or not any(set(names.split("&")) <= {"", *theirs.split("&")} for _, theirs in known):
            return False
        least = AKIN if address in self.addresses else ALIKE if any(prefix == one for one, _ in known) else SURE
        return any(profile.affinity(sketch) >= least for profile in self.things)

    def add_thing(self, key: str, sketch: Sketch) -> None:
        """A second example, or a known thing in a new design, may be of a further kind."""
        nearest = max(self.things, key=lambda profile: profile.affinity(sketch), default=None)
        if nearest is None or (nearest.affinity(sketch) < AKIN and len(self.things) < MAX_PROFILES):
            self.things.append(nearest := Profile())
        nearest.add(sketch)
        if address_of(key) not in self.addresses:
            self.addresses.append(address_of(key))

    def patience(self, family: str, key: str) -> int:
        if address_of(key) in self.addresses:
            return PATIENCE_WITH_THINGS
        is_at_top = family.partition("/")[2] in ("* ", "*.html ", "*.php ")
        plain = PATIENCE_WITH_QUERY if "?" in family else PATIENCE_AT_TOP if is_at_top else PATIENCE
        return plain * (FRUITFUL if family in self.fruitful else 1)


class Examples:
    def __init__(self, state: State, *, resumed: bool) -> None:
        """A new run gives every family a new chance."""
        self._state = state
        self._searches = {site: _Search.from_json(one) for site, one in state.notes.get(NOTE, {}).items()}
        for search in () if resumed else self._searches.values():
            search.streaks.clear()
        self._seen = Memory(SLOTS // 4 if self._searches else 2)
        self._onward: set[str] = set()  # further pages of fruitful lists
        self._early: list[tuple[str, Sketch]] = []  # pages that came before their site's example
        self._is_changed = False

    def __bool__(self) -> bool:
        return bool(self._searches)

    @staticmethod
    def begin(state: State, sites: Collection[str], examples: Iterable[str]) -> None:
        """Forget what an earlier crawl has learnt of these sites, and wait for the examples."""
        searches = {site: one for site, one in state.notes.get(NOTE, {}).items() if site not in sites}
        state.likeness.clear(sites)
        for key in map(key_of, examples):
            searches.setdefault(site_of(key), _Search().to_json())["awaited"].append(key)
            state.likeness.note(key, Likeness.EXAMPLE)
        state.notes.set(NOTE, searches)

    def save(self) -> None:
        if self._is_changed:
            self._state.notes.set(NOTE, {site: search.to_json() for site, search in self._searches.items()})
            self._is_changed = False

    def learn(self, key: str, document: Document, links: Collection[str]) -> None:
        """Judge a fetched page, and note what its links are worth."""
        if (search := self._searches.get(site_of(key))) is None:
            return
        self._is_changed = True
        likeness = self._judge(search, key, document)
        fresh = self._seen.add("", [*links, key])
        own, is_thing = families_of(key)[0], likeness not in (Likeness.UNLIKE, Likeness.LIST)
        leads_on = any(
            address_of(link) in search.addresses or own != families_of(link)[0] in search.fruitful
            for link in fresh
            if link != key
        )
        pagers = [link for url in pager_links(document) if (link := key_of(url)) in links]
        for link in pagers if likeness == Likeness.LIST else ():
            self._state.likeness.note(link, Likeness.LIST)
        is_list_of_things = sum(address_of(link) in search.addresses for link in links) > 1 and "?" not in own
        if is_thing or leads_on or (is_list_of_things and own in search.fruitful):
            self._onward.update(pagers)
        self._count(search, key, is_fruitful=is_thing or leads_on)

    def leads_on(self, key: str, target: str, *, is_redirect: bool) -> None:
        """Hear of a redirect, or of the next page that a JSON list names."""
        if (search := self._searches.get(site_of(key))) is None:
            return
        likeness = self._state.likeness.of(key)
        if is_redirect and key in search.awaited:
            self.failed(key)
            self._searches.setdefault(site_of(target), _Search()).awaited.append(target)
        if likeness and (is_redirect or likeness == Likeness.LIST):
            self._state.likeness.note(target, likeness)
        if is_redirect:
            self._onward.add(target)

    def failed(self, key: str) -> None:
        if search := self._searches.get(site_of(key)):
            self._is_changed = True
            search.awaited = [one for one in search.awaited if one != key]

    def cuts(self, key: str) -> bool:
        """Return whether a queued URL is not worth fetching."""
        search = self._searches.get(site_of(key))
        if search is None or search.awaited or self._state.likeness.of(key):
            return False
        if not search.things:
            return True
        if key in self._onward:
            return False
        if address_of(key) not in search.addresses and ACTIONS.get(action_in(key) or "", "search") != "search":
            return True
        least = PATIENCE_AT_TOP if self._is_below_a_thing(key) else 0  # most things have few reviews
        return any(search.streaks[one] >= max(least, search.patience(one, key)) for one in families_of(key))

    def _judge(self, search: _Search, key: str, document: Document) -> Likeness:
        before, sketch = self._state.likeness.of(key), sketch_of(document)
        if key in search.awaited:
            search.awaited.remove(key)
            is_list = is_about_its_records(document, _reading(document))
            likeness = Likeness.LIST if is_list else Likeness.EXAMPLE
            if is_list:
                search.lists.append(Profile())
                search.lists[-1].add(sketch)
        elif before == Likeness.LIST:
            is_known = self._state.pages.get(key) is not None
            is_akin = is_known or any(profile.affinity(sketch) > UNLIKE for profile in search.lists)
            likeness = Likeness.LIST if is_akin else Likeness.UNLIKE
        elif before is Likeness.PART or (first_page(key) != key and self._state.likeness.of(first_page(key))):
            likeness = Likeness.PART
        else:
            likeness = before or (Likeness.THING if search.is_thing(key, sketch) else Likeness.UNLIKE)
            if not likeness and self._is_below_a_thing(key) and _has_records(document):
                likeness = Likeness.PART
        self._state.likeness.note(key, likeness)
        if likeness in (Likeness.EXAMPLE, Likeness.THING):
            search.add_thing(key, sketch)
        elif search.awaited:
            self._early.append((key, sketch))
        for early, its_sketch in self._early if likeness == Likeness.EXAMPLE else ():
            if site_of(early) == site_of(key) and search.is_thing(early, its_sketch):
                self._state.likeness.note(early, Likeness.THING)
        return likeness

    def _is_below_a_thing(self, key: str) -> bool:
        """Return whether a URL is one step below a thing's, as that of all its reviews is."""
        above = key.rstrip("/").rpartition("/")[0]
        things = (Likeness.EXAMPLE, Likeness.THING)
        return "?" not in key and any(self._state.likeness.of(one) in things for one in (above, f"{above}/"))

    def _count(self, search: _Search, key: str, *, is_fruitful: bool) -> None:
        for family in families_of(key):
            if is_fruitful:
                del search.streaks[family]
                search.fruitful += [family] * (family not in search.fruitful and len(search.fruitful) < MAX_FAMILIES)
            elif family in search.streaks or len(search.streaks) < MAX_FAMILIES:
                search.streaks[family] += 1
