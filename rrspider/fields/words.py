"""From labels and class names to short snake_case words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from rrspider.parsing.words import split_words

MAX_WORDS = 5
MAX_LENGTH = 40

# What a class says about looks, layout or its place in a framework, and not about its content.
LAYOUT = frozenset(
    """
    a active align aligned alpha alt auto b bar base basic bd bg big black blk block blue body bold border bordered
    bottom box btn bullet button card cell center centered clear clearfix clr col collapse color colors cols column
    columns component cont container content contents copy css ctl ctr current d dark data default desktop detail
    details display div el elem element em entry even field first flex float fluid font foot ft full gap gray green
    grey grid group h half has hd hdr head header heading hidden holder horizontal hover i icon info inline inner
    innerbox is item items js justify l label large last layout lbl lead leading left lft lg li light line link links
    list m main margin mb md media medium mid middle ml mobile mod module more mr ms mt muted mx my new no none normal
    nowrap numeric odd odds offset omega on only orange outer overflow p pad padding page panel pb pl placeholder
    plain pos pr primary pt pull px py r red region regular relative responsive rgt right rounded row rows sans sc
    secondary section selected semibold serif shadow show single size skin sm small space spacing span sprite sr
    standard strong style styled styles sub tab table tabs tbl td text tiny top tr txt type typography u ui ul
    underline unit unstyled uppercase v val value vertical view visible w white widget with wp wrap wrapper x xl xs
    xxl
    """.split()  # noqa: SIM905
)
# What people most often want to know of a product, a work, a place, a person or a job, in schema.org's words.
COMMON = frozenset(
    """
    address artist asin author availability brand category company condition cuisine date director ean employer gtin
    genre genres height ingredients instructions isbn location make manufacturer model mpn msrp name phone price
    published publisher rated rating salary sku stock team type upc website weight
    """.split()  # noqa: SIM905
)
_ABBREVIATIONS = {
    "addr": "address", "adr": "address", "amt": "amount", "cat": "category", "desc": "description",
    "descript": "description", "avail": "availability", "fn": "name",
    "img": "image", "num": "number", "pic": "image", "prod": "product", "qty": "quantity", "tel": "phone",
    "thumb": "thumbnail",
}  # fmt: skip
_FUNCTION_WORDS = dict.fromkeys(["a", "and", "at", "for", "from", "in", "of", "on", "or", "the", "to"], "") | {
    "by": "author"
}
_URL_FOLDER = re.compile(r"(?<=[^/]/)[A-Za-z_-]{3,24}(?=/[^/])|(?<=[?&])[A-Za-z_]{3,24}(?==)")
_SYMBOLS = {"%": " percent ", "#": " number ", "'": "", "’": "", "(s)": "s"}
_NOUNS = "title|name|price|image|author|address|phone|rating|description|date|text|info|details|box|links?|list"
_GLUED = re.compile(rf"([a-z]{{4,}}?)({_NOUNS})|({_NOUNS})({_NOUNS}|value|wrap)")
_UTILITY = re.compile(  # Tailwind's and Bootstrap's classes
    r"[:\[/]|^-?(?:absolute|align|antialiased|aspect|basis|bg|border|break|capitalize|col|cursor|d|decoration|divide"
    r"|duration|ease|fill|fixed|flex|float|font|fs|fw|gap|grid|grow|inset|italic|items|justify|leading|line|lowercase"
    r"|max|min|object|opacity|order|overflow|place|pointer|ring|rounded|scroll|select|self|shadow|shrink|space|sticky"
    r"|text|tracking|transform|transition|translate|truncate|whitespace|z)(?:$|-(?!.*(?:price|date|name|title|number)))"
)
_PRONOUNCEABLE = re.compile(r"(?!.*[^aeiouy]{5})(?=.*[aeiouy]).{3,}|sku|mpn|mpg|msrp|id")


def snake(label: str) -> str:
    """
    >>> snake("ISBN-13:"), snake("Größe (cm)"), snake("FG%"), snake("价格")
    ('isbn_13', 'größe_cm', 'fg_percent', '价格')
    """
    label = re.sub(r"#(?=\w)", "", label)
    for symbol, word in _SYMBOLS.items():
        label = label.replace(symbol, word)
    spaced = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in unicodedata.normalize("NFKC", label))
    words = spaced.lower().split()[:MAX_WORDS]
    while len(words) > 1 and len("_".join(words)) > MAX_LENGTH:
        words.pop()
    return "_".join(words)[:MAX_LENGTH]


def class_words(name: str) -> list[str]:
    """The words of a class or id that say what its element holds.

    >>> class_words("product-card__priceValue"), class_words("col-md-7"), class_words("css-1x2kq9z")
    (['product', 'price'], [], [])
    """
    if _UTILITY.search(name):
        return []
    parts = [part for part in re.split(r"[-_]+", name.partition("--")[0]) if not _is_hash(part)]
    words = [
        _ABBREVIATIONS.get(word, word) for part in parts for glued in split_words(part) for word in _unglued(glued)
    ]
    return list(dict.fromkeys(word for word in words if word not in LAYOUT and _PRONOUNCEABLE.fullmatch(word)))


def _is_hash(part: str) -> bool:
    pieces = split_words(part)
    return len(pieces) >= 3 and len(part) / len(pieces) < 3


def label_name(label: str) -> str:
    name = snake(label)
    return _FUNCTION_WORDS.get(name, name)


def plural(name: str) -> str:
    """
    >>> plural("review"), plural("category"), plural("tags"), plural("größe")
    ('reviews', 'categories', 'tags', 'größe')
    """
    if not name.isascii() or name.endswith("s"):
        return name
    return f"{name[:-1]}ies" if name.endswith("y") and name[-2:-1] not in "aeou" else f"{name}s"


def url_topic(urls: Sequence[str]) -> str:
    """The last folder or parameter that all these links have.

    >>> url_topic(["/nba/team/12", "/nba/team/7"]), url_topic(["/find?author=Ann", "/find?author=Bo"])
    ('team', 'author')
    """
    steps = [_URL_FOLDER.findall(f" {url}") for url in urls]
    shared = [
        "_".join(class_words(step))
        for step in steps[0]
        if all(step in others for others in steps) and (step in COMMON or f"/{step}/" in urls[0])
    ]
    return next((word for word in reversed(shared) if word not in ("", "id", "ref", "query", "search")), "")


def has_common_word(name: str) -> bool:
    return not COMMON.isdisjoint(name.split("_"))


def _unglued(word: str) -> tuple[str, ...]:
    """
    >>> _unglued("productname"), _unglued("pricebox"), _unglued("update")
    (('product', 'name'), ('price', 'box'), ('update',))
    """
    found = _GLUED.fullmatch(word)
    return tuple(filter(None, found.groups())) if found else (word,)
