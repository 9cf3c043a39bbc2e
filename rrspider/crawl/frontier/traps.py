"""Decides which queued URLs are not worth fetching: those of a family whose last pages were all barren.

A page is *barren* when it has no text or row of figures that is new to its folder, and no new link to a folder that
still yields. A folder ends only for the URLs that none but barren pages have linked to, so its size never counts
against it, nor does its depth. `Variants`, `SidePages` and `Examples` name finer families, with less patience.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import unquote_plus

from rrspider.crawl.frontier.examples import Examples
from rrspider.crawl.frontier.families import MAX_FAMILIES, MAX_SHOWN, TRAP, Families, Family
from rrspider.crawl.frontier.novelty import SLOTS, Memory, figures_of, texts_of
from rrspider.crawl.frontier.session_tokens import Tokens
from rrspider.crawl.frontier.variants import Variants
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import site_of
from rrspider.parsing.urls.shapes import family_of, split_url

PATIENCE = 100  # four years of empty months in each direction
MAX_SUSPECTS = 200_000  # a forgotten suspect is fetched, and its links are suspects again
MAX_NUMBERS = 4  # the last ones in a URL, any of which may count its pages

_NUMBER = re.compile(r"(?<![%\d])\d+")

TRIES = 2
MIN_NAME = 4  # characters: a shorter one is in many URLs by chance


class Traps:
    """All URLs are keys."""

    def __init__(
        self,
        patience: int = PATIENCE,
        exempt: str = "",
        saved: dict[str, Any] | None = None,
        ended: Collection[str] = (),
        examples: Examples | None = None,
    ) -> None:
        """Set up trap detection.

        `saved` are the session tokens and `ended` the families that an earlier process has learnt.
        """
        self.tokens = Tokens(saved)
        self.families = Families(ended)
        self._examples = examples
        self._patience = patience
        self._exempt = re.compile(exempt) if exempt else None
        self._memory = Memory()  # of texts
        self._urls = Memory(SLOTS // 2)
        self._series = Memory(SLOTS // 4)  # apart, since a trap would flood the other with it
        self.variants = Variants(self.families, self._urls)
        self.side_pages = SidePages(self.families)
        self._silent: set[str] = set()  # the families whose last page had no new text
        self._last_figures: dict[str, tuple[set[str], set[str]]] = {}  # by family, with the links beside them
        self._suspects: set[int] = set()
        self._older_suspects: set[int] = set()

    def learn(self, key: str, document: Document, links: Collection[str]) -> bool:
        """Learn from a fetched page and its links. Return whether it is a copy under another session token."""
        fresh = [link for link in self._urls.add("", [*links, key]) if link != key]
        if self._examples:
            self._count(self._examples.families_of(key), is_fruitful=self._examples.learn(key, document, links, fresh))
        if not self._applies(key):
            return False
        texts = texts_of(document)
        news = self._tells_news(family_of(key), key, texts, links)
        is_fruitful, next_pages = news or self._leads_on(fresh), []
        self._count([self._folder(key)], is_fruitful=is_fruitful)
        if is_fruitful:
            self._clear(links)
        else:
            self._suspect(fresh)
            self._clear(next_pages := self._next_pages(key, texts, links))
        self.side_pages.learn(key, document, fresh)
        self.variants.learn(key, document, links, fresh, news=news, is_next_page=bool(next_pages))
        return self.tokens.is_copy(key, hash((document.title, "".join(texts))), links, news=news)

    def recall(self, key: str) -> None:
        """Note a page that an earlier process has stored, so that a link to it is not taken for new."""
        self._urls.add("", [key])
        if self.tokens.meaningless and site_of(key) in self.tokens.meaningless:
            self.tokens.note(key)

    def trust(self, keys: Collection[str]) -> None:
        """Exempt these keys from being cut for their yield: a sitemap lists them."""
        self._clear(keys)
        self._urls.add("listed", keys)

    def tidied(self, url: str) -> str:
        """Return the link without its session token."""
        return self.tokens.without(url) if self.tokens.meaningless and self._applies(url) else url

    def cut(self, key: str) -> str | None:
        """Return why a queued URL should not be fetched."""
        if self._applies(key) and (place := self.tokens.repeats(key)):
            where = f"step {place[1:]} of the path" if place.startswith("/") else f"{place[:MAX_SHOWN]}="
            return f"{TRAP}a session token in {where}"
        family = self.families.spent(self._families_of(key))
        return family.reason if family else None

    def _families_of(self, key: str) -> Iterator[Family]:
        """Yield the families that can end a URL."""
        if self._examples and not self._examples.insists_on(key):
            yield from self._examples.families_of(key)
        if self._applies(key):
            yield from () if self._urls.has("listed", key) else self.variants.families_of(key)
            yield from self.side_pages.families_of(key)
            if hash(key) in self._suspects or hash(key) in self._older_suspects:
                yield self._folder(key)

    def _folder(self, key: str) -> Family:
        name = family_of(key)
        return Family(name, self._patience, f"{TRAP}nothing new in /{name.partition('/')[2][:MAX_SHOWN]}")

    def _count(self, families: list[Family], *, is_fruitful: bool) -> None:
        if is_fruitful:
            self.families.yielded(families)
        else:
            self.families.missed(families)

    def _applies(self, url: str) -> bool:
        return self._patience > 0 and not (self._exempt and self._exempt.search(url))

    def _clear(self, keys: Collection[str]) -> None:
        if self._suspects or self._older_suspects:
            self._suspects.difference_update(map(hash, keys))
            self._older_suspects.difference_update(map(hash, keys))

    def _tells_news(self, family: str, key: str, texts: list[str], links: Collection[str]) -> bool:
        if self._memory.tells_news(family, key, texts) or self._has_new_figures(family, key, texts, links):
            self._silent.discard(family)
            return True
        if len(self._silent) > MAX_FAMILIES:
            self._silent.clear()
        self._silent.add(family)
        return False

    def _has_new_figures(self, family: str, key: str, texts: list[str], links: Collection[str]) -> bool:
        """Return whether a page's figures are new together, as a day's readings are.

        One alone may be a counter, and those that change with the links to other families are a list's.
        """
        figures = figures_of(key, texts)
        if len(figures) < 2:
            return False
        outward = {link for link in links if family_of(link) != family}
        last, last_outward = self._last_figures.pop(family, (set(), outward))
        if len(self._last_figures) > MAX_FAMILIES:
            self._last_figures.clear()
        self._last_figures[family] = set(figures), outward
        is_own = len(set(figures) - last) > 1 + 2 * len(outward - last_outward)
        return is_own and bool(self._memory.add(f"{family} figures", ["\n".join(figures)]))

    def _leads_on(self, fresh: list[str]) -> bool:
        """Return whether a page's new links count as a yield.

        A list may yield nothing but links. An empty month's links to its empty days are no such yield.
        """
        return not self._silent.issuperset(map(family_of, fresh))

    def _next_pages(self, key: str, texts: list[str], links: Collection[str]) -> list[str]:
        """Return the links that continue the page's list.

        A list goes on while each page differs from its earlier ones, even if other lists have shown it all.
        """
        going_on = {
            series
            for series in _series_of(key)
            if self._series.tells_news(series, key, texts) & (not self._series.add("series", [series]))
        }
        return [link for link in links if not going_on.isdisjoint(_series_of(link))] if going_on else []

    def _suspect(self, keys: list[str]) -> None:
        if len(self._suspects) > MAX_SUSPECTS // 2:
            self._older_suspects, self._suspects = self._suspects, set()
        self._suspects.update(map(hash, keys))


def _series_of(url: str) -> Iterator[str]:
    """Yield the URL with each of its last numbers blanked.

    >>> list(_series_of("http://a1.example/shelf/7?page=2"))
    ['http://a1.example/shelf/#?page=2', 'http://a1.example/shelf/7?page=#']
    """
    for number in list(_NUMBER.finditer(url, url.find("/", len("https://"))))[-MAX_NUMBERS:]:
        yield f"{url[: number.start()]}#{url[number.end() :]}"


class SidePages:
    """A side page has another page's name in its URL, and is the only link of its form on that page."""

    def __init__(self, families: Families) -> None:
        self._forms: dict[int, str] = {}  # of the queued ones, by the hashes of their keys
        self._families = families
        self._open: set[str] = set()
        self.latest = ""  # the key of the last closed one that was fetched

    def learn(self, key: str, document: Document, fresh: Collection[str]) -> None:
        """Learn from a fetched page, and those of its links that are new."""
        families, form = self.families_of(key), self._forms.pop(hash(key), None)
        if document.robots >= {"noindex", "nofollow"}:
            self._families.missed(families)
            self.latest = key if families else ""
            return
        if form and len(self._open) < MAX_FAMILIES:
            self._open.add(form)
        _, segments, pairs = split_url(key)
        name = _spelt(segments[-1]) if segments and not pairs else ""
        if len(name) >= MIN_NAME and len(self._forms) < MAX_FAMILIES:
            spelt = {link: _spelt(link.split("/", 3)[-1]) for link in fresh}
            forms = {
                link: f"{site_of(link)}/{_NUMBER.sub('#', text.replace(name, '*'))}"
                for link, text in spelt.items()
                if name in text
            }
            counts = Counter(forms.values())
            self._forms |= {hash(link): form for link, form in forms.items() if counts[form] == 1}

    def families_of(self, key: str) -> list[Family]:
        """Return the family of a side page, unless one of its form was open to robots."""
        form = self._forms.get(hash(key))
        if form is None or form in self._open:
            return []
        return [
            Family(f"{form} side", TRIES, f"{TRAP}side pages closed to robots, /{form.partition('/')[2][:MAX_SHOWN]}")
        ]


def _spelt(text: str) -> str:
    """Return a name in one spelling. A name has spaces in a query, and underscores in a path."""
    return unquote_plus(text).replace(" ", "_")
