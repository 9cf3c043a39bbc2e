"""Keeps a crawl from acting in the user's name."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress

from rrspider.crawl.frontier.base import SEED, SITEMAP, UNVOUCHED, Lead
from rrspider.crawl.seeds import Seed
from rrspider.parsing.controls.actions import link_acts, url_acts, url_agrees
from rrspider.parsing.documents import Document, Link, Unreadable, links_of
from rrspider.parsing.redaction import names_secret, secrets_in
from rrspider.parsing.urls import key_of, site_of
from rrspider.parsing.urls.scope import Scope, domain_of, names_media
from rrspider.state import PageRow, State, Verdict
from rrspider.state.site_stats import SiteStats

ACTS = "a link that may act, such as log out or delete"
UNKNOWN = "a link that is not known to only read (-a allow=REGEX follows it)"
AGREES = "a link that agrees to cookies or terms"

_LONG_VALUE = re.compile(r"(?<==)[^&]{12,}")  # it may be a token

NOTE = "links_unchecked"  # the migration sets it


class ActionFilter:
    """Where the user is logged in, passes only the links that are known to read. It passes none that agrees."""

    def __init__(self, site_stats: SiteStats, seeds: Iterable[Seed], scope: Scope) -> None:
        self._site_stats = site_stats
        self._scope = scope
        self._domains = {domain_of(site_of(seed.url)) for seed in seeds if _has_login(seed)}
        self.everywhere = False  # whether every request carries a login, in a header that the user has set
        self._acting: set[int] = set()  # the hashes of keys: another link to one may have a harmless label
        self._reading = {hash(key_of(seed.url)) for seed in seeds}
        self._record_shapes: set[str | None] = set()  # of the URLs that have been a record's own
        self._unknown: dict[str, dict[str, None]] = defaultdict(dict)  # by site, the keys that no link vouches for

    @property
    def has_logins(self) -> bool:
        return self.everywhere or bool(self._domains)

    def is_logged_in(self, url: str) -> bool:
        return self.everywhere or (bool(self._domains) and domain_of(site_of(url)) in self._domains)

    def harmless(self, document: Document) -> list[Link]:
        """Return the page's links that may be followed. The others are counted as skipped."""
        links = links_of(document)
        if not self.has_logins:
            return links
        from rrspider.parsing.controls.reading_links import numbered_shape, reading_links

        keys = {link.url: key_of(link.url) for link in links if self._is_guarded(link.url)}
        for link in links:
            if link.url in keys and hash(keys[link.url]) not in self._acting and link_acts(link):
                self._acting.add(hash(keys[link.url]))
                self._site_stats[site_of(link.url)].skip(ACTS, _as_example(link.url))
        keys = {url: key for url, key in keys.items() if hash(key) not in self._acting}
        known = reading_links(document, links)
        self._record_shapes.update(numbered_shape(url) for url in known.records & keys.keys())
        self._record_shapes.discard(None)
        for url, key in keys.items():
            is_known = url in known.records or url in known.others or numbered_shape(url) in self._record_shapes
            if is_known or self._scope.names(url):
                self.vouch_for(key)
        for url, key in keys.items():
            if hash(key) not in self._reading and self._scope.allows(url):
                self._doubt(key)
        passed = {url for url, key in keys.items() if hash(key) in self._reading}
        return [link for link in links if link.url in passed or not self._is_guarded(link.url)]

    def vouch_for(self, key: str) -> None:
        """Note that a URL only reads. If another link to it was counted as skipped, it is so no longer."""
        if not self.has_logins:
            return
        self._reading.add(hash(key))
        if key in (unknown := self._unknown[site_of(key)]):
            del unknown[key]
            self._site_stats[site_of(key)].unskip(UNKNOWN, _as_example(next(iter(unknown), "")))

    def unvouched(self) -> list[str]:
        """Return the keys that the pages so far link to, and never as known to read."""
        return [key for keys in self._unknown.values() for key in keys]

    def refusal(self, lead: Lead) -> str | None:
        """Return why a queued URL must not be fetched: it may have come from a sitemap or a redirect."""
        if lead.flags & SITEMAP or (lead.flags & SEED and not lead.hops):
            return None
        if lead.flags & UNVOUCHED and hash(lead.key) not in self._reading:
            return UNKNOWN
        return ACTS if self.acts(lead.url) else AGREES if url_agrees(lead.url) else None

    def acts(self, url: str) -> bool:
        return self.is_logged_in(url) and (hash(key_of(url)) in self._acting or url_acts(url))

    def _is_guarded(self, url: str) -> bool:
        return self.is_logged_in(url) and self._scope.has(site_of(url)) and not names_media(url)

    def _doubt(self, key: str) -> None:
        if key not in (unknown := self._unknown[site_of(key)]):
            unknown[key] = None
            self._site_stats[site_of(key)].skip(UNKNOWN, _as_example(key))


def _has_login(seed: Seed) -> bool:
    return bool(seed.login or seed.credentials) or any(names_secret(one.name) for one in secrets_in([seed.url]))


def _as_example(url: str) -> str:
    return _LONG_VALUE.sub("", url)


def check_stored_links(state: State, actions: ActionFilter, read: Callable[[PageRow], Document]) -> None:
    """Flag, once, the frontier's URLs that the stored pages link to, and never as known to only read."""
    if not state.notes.get(NOTE):
        return
    state.notes.set(NOTE, False)
    if actions.has_logins:
        for row in state.pages.rows(Verdict.KEPT):
            with suppress(Unreadable):
                actions.harmless(read(row))
        keys = ((key,) for key in actions.unvouched())
        state.db.executemany(f"UPDATE urls SET flags = flags | {UNVOUCHED} WHERE key = ? AND hops = 0", keys)
