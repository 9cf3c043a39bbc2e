"""The words in classes, labels and headings that say what an element is. They are evidence, and no verdict."""

from __future__ import annotations

import re
from functools import lru_cache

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


@lru_cache(32_768)
def cues_in(names: str) -> frozenset[str]:
    """Return the cues in classes, ids or a label.

    >>> sorted(cues_in("product-card__priceWas col-md-7 username"))
    ['former', 'item', 'name', 'price', 'product', 'user']
    """
    return frozenset(cue for name in names.split() for cue in _cues_of(name))


@lru_cache(4096)
def heading_cues(heading: str) -> frozenset[str]:
    return frozenset(cue for cue, pattern in _HEADINGS.items() if pattern.search(heading))


@lru_cache(32_768)
def _cues_of(name: str) -> tuple[str, ...]:
    if ":" in name[:-1] or name.startswith(("text-", "items-", "grid-cols", "list-none", "col-", "justify-")):
        return ()  # a class for the looks alone
    found = []
    for word in split_words(name):
        parts = (word, *(word[:size] for size in _LENGTHS), *(word[-size:] for size in _LENGTHS))
        found += [_CUES[part] for part in parts if part in _CUES]
    return tuple(found)
