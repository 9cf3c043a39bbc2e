"""Finds the pages that are like the user's examples, and names the families of URLs that may lead to none.

A page is *fruitful* if it is like an example, or has a new link to a family of URLs that has been fruitful. The further
pages of a fruitful list are always fetched.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

from rrspider.crawl.frontier.families import Family
from rrspider.crawl.seeds import Seed
from rrspider.extraction.templates import AKIN, ALIKE, UNLIKE, Profile, sketch_of
from rrspider.extraction.templates.profile import outsiders, profile_of
from rrspider.extraction.templates.roles import is_about_its_records
from rrspider.extraction.templates.sketch import Sketch
from rrspider.extraction.ungrouped import model_of, read_safely
from rrspider.parsing.controls.reading_links import pager_links
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.modifiers import ACTIONS, action_in, first_page
from rrspider.parsing.urls.shapes import family_of, shape_of, split_url
from rrspider.state import State
from rrspider.state.stores import Likeness
from rrspider.wrapper import Reading

ASIDE = "leads to nothing like the example"

# Fruitless pages in a row that end a family.
PATIENCE_WITH_QUERY = 2
PATIENCE = 4
PATIENCE_AT_TOP = 25  # /shop stands beside /about and /terms
PATIENCE_WITH_THINGS = 100  # for the addresses that things have
FRUITFUL = 3  # times the patience, for a family that has been fruitful
SURE = 4.0  # the affinity that a page needs under a prefix of its name, such as "Help:", that no example has
MAX_PROFILES = 8
YOUNG = 12  # things, after which the first ones are judged again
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


def shapes_of(key: str) -> list[str]:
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
    onward: set[str] = field(default_factory=set)  # further pages of fruitful lists, until they are fetched

    def to_json(self) -> dict[str, Any]:
        profiles = {name: [one.to_json() for one in vars(self)[name]] for name in ("things", "lists")}
        return vars(self) | profiles | {"onward": sorted(self.onward)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> _Search:
        things, lists = ([Profile.from_json(one) for one in stored[name]] for name in ("things", "lists"))
        return cls(stored["awaited"], things, lists, stored["addresses"], stored["fruitful"], set(stored["onward"]))

    def is_thing(self, key: str, sketch: Sketch) -> bool:
        """Return whether the page is like the examples.

        A page with a further parameter, such as an old revision, is another view of a thing and no new one.
        """
        address = address_of(key)
        *_, prefix, names = address.split(" ")
        known = [one.split(" ")[-2:] for one in self.addresses]
        if sketch.utility or not any(set(names.split("&")) <= {"", *theirs.split("&")} for _, theirs in known):
            return False
        least = AKIN if address in self.addresses else ALIKE if any(prefix == one for one, _ in known) else SURE
        return any(profile.affinity(sketch) >= least for profile in self.things)

    def add_thing(self, key: str, sketch: Sketch) -> None:
        """Add a page to the profiles of things.

        A second example, or a known thing in a new design, may be of a further kind.
        """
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
    def __init__(self, state: State) -> None:
        self._state = state
        self._is_used = state.likeness.has_examples()
        self._searches: dict[str, _Search | None] = {}  # by site, as far as they were asked for
        self._changed: dict[str, _Search] = {}
        self._early: list[tuple[str, Sketch]] = []  # pages that came before their site's example
        self._first_things: dict[str, dict[str, Sketch]] = {}  # by site and key

    def __bool__(self) -> bool:
        return self._is_used

    @staticmethod
    def begin(state: State, seeds: Sequence[Seed]) -> None:
        """Forget what an earlier crawl has learnt of the seeds' sites, and wait for the examples among them."""
        state.likeness.clear({site_of(seed.url) for seed in seeds})
        searches: dict[str, _Search] = {}
        for key in (key_of(seed.url) for seed in seeds if seed.is_example):
            searches.setdefault(site_of(key), _Search()).awaited.append(key)
            state.likeness.note(key, Likeness.EXAMPLE)
        for site, search in searches.items():
            state.likeness.save_search(site, search.to_json())

    def save(self) -> None:
        while self._changed:
            site, search = self._changed.popitem()
            self._state.likeness.save_search(site, search.to_json())

    def forget(self, site: str) -> None:
        """Load the site's search from the state again."""
        self._searches.pop(site, None)
        self._changed.pop(site, None)

    def _search_for(self, key: str) -> _Search | None:
        if not self._is_used:
            return None
        if (site := site_of(key)) not in self._searches:
            stored = self._state.likeness.search_on(site)
            self._searches[site] = _Search.from_json(stored) if stored else None
        return self._searches[site]

    def learn(self, key: str, document: Document, links: Collection[str], fresh: list[str]) -> bool:
        """Judge a fetched page, and return whether it is fruitful. `fresh` are its links that no page had before."""
        if (search := self._search_for(key)) is None:
            return False
        self._changed[site_of(key)] = search
        search.onward.discard(key)
        likeness = self._judge(search, key, document)
        own, is_thing = shapes_of(key)[0], likeness not in (Likeness.UNLIKE, Likeness.LIST)
        leads_on = any(
            address_of(link) in search.addresses or own != shapes_of(link)[0] in search.fruitful for link in fresh
        )
        pagers = [link for url in pager_links(document) if (link := key_of(url)) in links]
        for link in pagers if likeness == Likeness.LIST else ():
            self._state.likeness.note(link, Likeness.LIST)
        is_list_of_things = sum(address_of(link) in search.addresses for link in links) > 1 and "?" not in own
        if is_thing or leads_on or (is_list_of_things and own in search.fruitful):
            search.onward.update(pagers)
        if is_thing or leads_on:
            search.fruitful = list(dict.fromkeys(search.fruitful + shapes_of(key)))[:MAX_FAMILIES]
        return is_thing or leads_on

    def leads_on(self, key: str, target: str, *, is_redirect: bool) -> None:
        """Hear of a redirect, or of the next page that a JSON list names."""
        if (search := self._search_for(key)) is None:
            return
        likeness = self._state.likeness.of(key)
        if is_redirect and key in search.awaited:
            self.failed(key)
            there = self._searches[site_of(target)] = self._search_for(target) or _Search()
            there.awaited.append(target)
            self._changed[site_of(target)] = there
        if likeness and (is_redirect or likeness == Likeness.LIST):
            self._state.likeness.note(target, likeness)
        if is_redirect:
            search.onward.add(target)

    def failed(self, key: str) -> None:
        if search := self._search_for(key):
            self._changed[site_of(key)] = search
            search.awaited = [one for one in search.awaited if one != key]

    def insists_on(self, key: str) -> bool:
        """Return whether a URL is fetched whatever its family has given: it is known, or goes on with a list."""
        search = self._search_for(key)
        if search is None or search.awaited or self._state.likeness.of(key):
            return True
        return bool(search.things) and key in search.onward

    def families_of(self, key: str) -> list[Family]:
        """Return a URL's families. Those of a login or a form have no patience, nor any if the example is a list."""
        if (search := self._search_for(key)) is None:
            return []
        is_action = address_of(key) not in search.addresses and ACTIONS.get(action_in(key) or "", "search") != "search"
        least = PATIENCE_AT_TOP if self._is_below_a_thing(key) else 0  # most things have few reviews
        tries = {
            one: max(least, search.patience(one, key)) if search.things and not is_action else 0
            for one in shapes_of(key)
        }
        return [Family(f"{site_of(key)} like {shape}", patience, ASIDE) for shape, patience in tries.items()]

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
            self._judge_again(search, key, sketch)
        elif search.awaited:
            self._early.append((key, sketch))
        for early, its_sketch in self._early if likeness == Likeness.EXAMPLE else ():
            if site_of(early) == site_of(key) and search.is_thing(early, its_sketch):
                self._state.likeness.note(early, Likeness.THING)
                self._judge_again(search, early, its_sketch)
        return likeness

    def _judge_again(self, search: _Search, key: str, sketch: Sketch) -> None:
        """Judge the first things again.

        One example says little of what its kind always has. The first dozen show which of them were of another.
        """
        first = self._first_things.setdefault(site_of(key), {})
        if len(search.things) > 1 or search.things[0].pages > YOUNG or len(first) >= YOUNG:
            return
        first[key] = sketch
        keys = list(first)
        wrong = [keys[place] for place in outsiders(list(first.values()))] if len(first) == YOUNG else []
        if wrong and all(self._state.likeness.of(one) is Likeness.THING for one in wrong):
            for one in wrong:
                self._state.likeness.note(one, Likeness.UNLIKE)
            search.things = [profile_of(first[one] for one in keys if one not in wrong)]

    def _is_below_a_thing(self, key: str) -> bool:
        """Return whether a URL is one step below a thing's, as that of all its reviews is."""
        above = key.rstrip("/").rpartition("/")[0]
        things = (Likeness.EXAMPLE, Likeness.THING)
        return "?" not in key and any(self._state.likeness.of(one) in things for one in (above, f"{above}/"))
