"""Tells what each element of a template holds, and what its markup says that it is: evidence, and no verdict."""

from __future__ import annotations

import re
from bisect import bisect
from collections import Counter
from functools import lru_cache
from itertools import chain

from rrspider.fields.candidates import Place, Step, Table, shared_steps
from rrspider.parsing.words import split_words

# A cue, and the starts of the words that give it.
_STEMS = {
    "title": "title titel titre titulo titolo headline subject hed",
    "name": "name nom nombre fn",
    "heading": "head",
    "price": "price pric preis prix precio prezzo prijs amount money cost",
    "sale": "sale special now current final offer reduced",
    "former": "compare was old original strike rrp msrp previous before retail",
    "regular": "regular",
    "saving": "save saving discount percent",
    "unit": "unit per instal shipping deliver",
    "author": "author autor auteur byline poster creator writer by submitter",
    "user": "user member profile nick account reviewer",
    "date": "date datum fecha time publish posted created pubdate ago age",
    "joined": "join regist since",
    "edited": "edit updat modif last",
    "summary": "desc excerpt summar teaser snippet abstract dek intro blurb synopsis standfirst subtitle",
    "body": "body content text message cooked prose rte bb md",
    "signature": "signature sig",
    "quote": "quote",
    "image": "image img photo thumb picture cover media gallery",
    "avatar": "avatar gravatar",
    "icon": "icon logo emoji swatch",
    "brand": "brand vendor manufactur maker marque marke",
    "sku": "sku mpn model code asin upc",
    "rating": "rating star score rated",
    "review": "review avis bewertung testimonial",
    "comment": "comment reply replies answer cmt kommentar",
    "count": "count num total stat",
    "vote": "vote like reaction point reput",
    "category": "categor section topic genre kicker eyebrow",
    "tag": "tag keyword",
    "place": "locat address city venue from",
    "stock": "stock avail sold inventory",
    "badge": "badge label flag ribbon rank role",
    "product": "product pdp",
    "post": "post article story entry thread",
    "item": "item card tile row result listing",
    "list": "list grid collection feed",
    "main": "main primary",
    "meta": "meta info detail spec",
    "related": "related similar recommend recs upsell cross also popular trending recent featured suggest",
    "slider": "slid carousel swiper slick splide",
    "menu": "menu nav dropdown drawer",
    "crumb": "breadcrumb crumb",
    "footer": "foot copyright",
    "faq": "faq accordion collaps",
    "side": "side aside widget",
    "filter": "filter facet sort",
    "pager": "pagin pager paging",
    "hidden": "hidden hide sr visually offscreen mobile",
    "button": "btn button push cta action control tool",
    "cart": "cart basket buy wishlist quick",
    "share": "share social",
    "dialog": "modal popup dialog tooltip newsletter login cookie",
    "advert": "ad ads advert promo sponsor banner",
    "link": "link permalink anchor url",
}
_EXACT = 3  # letters: a stem that is no longer must be the whole word
_CUES = {stem: cue for cue, stems in _STEMS.items() for stem in stems.split()}
_LENGTHS = sorted({len(stem) for stem in _CUES if len(stem) > _EXACT}, reverse=True)
_HEADINGS = {
    "related": re.compile(
        r"related|similar|recommend|also (?:like|view|bought)|more (?:like|from)|you m(?:ay|ight)|popular|trending"
        r"|see also|recent(?:ly| )|latest|nearby|ähnlich|similaire|relacionad|gerelateerd|correlat"
        r"|相关|推荐|热门|похож",
        re.IGNORECASE,
    ),
    "advert": re.compile(r"^ads?$|sponsor|advert|promoted|anzeige|werbung|publici|реклам|广告", re.IGNORECASE),
    "review": re.compile(r"review|bewertung|\bavis|opinion|recension|短评|レビュー|отзыв", re.IGNORECASE),
    "comment": re.compile(r"comment|replies|responses|kommentar|comentario|reacties|评论|коммент", re.IGNORECASE),
}

RECORD_MASS = 200  # characters: a longer text counts for no more
MOST = 0.7  # of a page's text: an element that holds so much is the page, whatever its classes say
MIN_BLOCK = 5  # columns

FURNITURE = frozenset({"menu", "crumb", "footer"})
ASIDES = FURNITURE | {"advert", "button", "cart", "comment", "dialog", "filter", "hidden", "pager", "related"}
ASIDES |= {"review", "share", "side", "slider", "signature", "quote", "user"}


@lru_cache(32_768)
def cues_in(names: str) -> frozenset[str]:
    """Return the cues in classes, ids or a label.

    >>> sorted(cues_in("product-card__priceWas col-md-7 username"))
    ['former', 'item', 'name', 'price', 'product', 'user']
    """
    return frozenset().union(*map(_cues_of, names.split()))


@lru_cache(4096)
def heading_cues(heading: str) -> frozenset[str]:
    return frozenset(cue for cue, pattern in _HEADINGS.items() if pattern.search(heading))


@lru_cache(32_768)
def _cues_of(name: str) -> tuple[str, ...]:
    if ":" in name[:-1] or name.startswith(("text-", "items-", "grid-cols", "list-none", "col-", "justify-")):
        return ()  # a class for the looks alone
    return tuple(chain.from_iterable(map(_cues_of_word, split_words(name))))


@lru_cache(8192)
def _cues_of_word(word: str) -> list[str]:
    parts = (word, *(word[:size] for size in _LENGTHS), *(word[-size:] for size in _LENGTHS))
    return [_CUES[part] for part in parts if part in _CUES]


@lru_cache(16_384)
def cues_of(step: Step) -> frozenset[str]:
    """Return what an element's tag, classes and label say that it is. That is evidence, and no verdict."""
    return cues_in(" ".join((step.tag, step.itemprop, *step.names))) | heading_cues(step.label)


def is_furniture(step: Step) -> bool:
    return not FURNITURE.isdisjoint(cues_of(step))


class Blocks:
    """Counts the columns below each element of a template."""

    def __init__(self, root: Table) -> None:
        self.samples = len(root.rows)
        self.texts: Counter[int] = Counter()  # by element: the columns of text below it
        self.labelled: Counter[int] = Counter()  # those with a label
        self.linked: Counter[int] = Counter()  # those in a link
        self.stated: Counter[int] = Counter()  # those that the embedded data has too
        self._mass: Counter[int] = Counter()  # their characters
        self._total = 1
        self._around_heading: set[int] = set()
        self._has_main = False
        positions = []
        for column in (one for table in root.walk() for one in table.texts if one.place.steps):
            numbers = [step.number for step in column.place.steps]
            mass = sum(min(len(text), RECORD_MASS) for text in column.present)
            self._total += mass
            for number in numbers:
                self._mass[number] += mass
            self.texts.update(numbers)
            self.labelled.update(numbers if column.is_labelled else ())
            self.linked.update(numbers if "a" in column.place.tags else ())
            self.stated.update(numbers if column.is_embedded else ())
            self._around_heading.update(numbers if "h1" in column.place.tags else ())
            self._has_main |= "main" in column.place.tags
            positions.append(column.place.position)
        self._positions = sorted(positions)

    @property
    def size(self) -> int:
        return len(self._positions)

    def cues(self, place: Place, depth: int = 0) -> set[str]:
        """Return the kinds of aside that a place is in. What holds the main heading, or most of the text, is none."""
        found = set() if depth else set(heading_cues(place.heading))
        for step in place.steps[depth:]:
            is_page = step.number in self._around_heading or self._mass[step.number] > MOST * self._total
            if not is_page or step.tag == "footer":
                found |= {"menu"} if step.tag == "header" and not depth else cues_of(step) & ASIDES
        return found

    def is_outside_main(self, place: Place) -> bool:
        """Return whether the template has a `<main>` element, and a place is shown outside it."""
        return self._has_main and bool(place.steps) and "main" not in place.tags

    def between(self, start: Place, end: Place) -> int:
        """Return how many columns lie between two places: a negative number if `end` comes first."""
        return bisect(self._positions, end.position) - bisect(self._positions, start.position)

    def around_both(self, one: Place, other: Place) -> int:
        """Return how many columns the smallest element has that holds both places."""
        shared = shared_steps(one, other)
        return self.texts[one.steps[shared - 1].number] if shared else self.size

    def block_of(self, place: Place) -> int:
        """Return the nearest element around a place that has enough columns to be judged as a whole."""
        return next((step.number for step in reversed(place.steps) if self.texts[step.number] >= MIN_BLOCK), 0)
