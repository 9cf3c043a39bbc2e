"""Turns labels, classes and links into short snake_case names that are made of real words."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files

from rrspider.fields.vocabulary import Concept, vocabulary, words_of
from rrspider.parsing.words import split_words

MAX_WORDS = 5
MAX_LENGTH = 40

# Real words that a class uses for looks, layout or behaviour, and not for content.
_LAYOUT = frozenset(
    """
    accordion action active alert align all alpha alt anchor app area arrow atom auto background bar base basic big
    black block blue body bold border bottom box bubble bucket bullet button card cell center chip clamp class clear
    click collapse color column component container content control copy core current custom dark data default desktop
    detail display divider dot dynamic element ellipsis entry even expand extra fade field first fit flag flex float
    fluid font foot form frame full gap general global gray green grey grid group half head header heading hero hidden
    hide highlight holder horizontal hover icon indent info information inline inner inside item key label large last
    layout lead leading left light line link list load lockup main margin media medium meta micro middle mini mobile
    module more new next normal number odd official offset one only open orange outer overflow overlay pad padding page
    pane panel paragraph part pill placeholder plain plus primary print pull purple rail red regular relative right root
    row secondary section see shadow short show side simple single size skin slide slot small space spacing span split
    stack standard stripe strong style sub tab table template text theme three tile tiny toggle tool top track trigger
    attachment best cloud depth module presentation prose rich selector shared tablet web
    two type typography underline unit value vertical view white wide widget width window wrap wrapper yellow
    """.split()  # noqa: SIM905
)
_ALONE = frozenset({"color", "size", "type", "unit", "width"})  # content after all, as a class's only word
# What people most often want to know of a product, a work, a place, a person or a job, in schema.org's words.
COMMON = frozenset(
    """
    address artist asin author availability brand category company condition cuisine date director ean employer gtin
    genre genres height ingredients instructions isbn location make manufacturer model mpn msrp name phone price
    published publisher rated rating salary sku stock team type upc website weight
    """.split()  # noqa: SIM905
)
_SPELLINGS = {
    "addr": "address", "adr": "address", "amt": "amount", "avail": "availability", "byline": "author",
    "cat": "category", "cmt": "comment", "crumb": "breadcrumb", "desc": "description", "descr": "description",
    "descript": "description", "fn": "name", "img": "image", "nick": "author", "nickname": "author", "pic": "image",
    "prod": "product", "qty": "quantity", "tel": "phone", "thumb": "thumbnail", "username": "author",
}  # fmt: skip
_FUNCTION_WORDS = frozenset("a an and at for from in is of on or the to with".split())  # noqa: SIM905
_BY = frozenset({"by", "door", "par", "por", "von"})
_URL_FOLDER = re.compile(r"(?<=[^/]/)[A-Za-z_-]{3,24}(?=/[^/])|(?<=[?&])[A-Za-z_]{3,24}(?==)")
_SYMBOLS = {"%": " percent ", "#": " number ", "'": "", "’": "", "(s)": "s"}
_GLUED = re.compile(r"([a-z]{3,}?)(title|name|price|image|author|address|phone|rating|description|date|text|count)")
_UTILITY = re.compile(  # Tailwind's and Bootstrap's classes
    r"[:\[/]|^-?(?:absolute|align|antialiased|aspect|basis|bg|border|break|capitalize|col|cursor|d|decoration|divide"
    r"|duration|ease|fill|fixed|flex|float|font|fs|fw|gap|grid|grow|inset|italic|items|justify|leading|line|lowercase"
    r"|max|min|object|opacity|order|overflow|place|pointer|ring|rounded|scroll|select|self|shadow|shrink|space|sticky"
    r"|text|tracking|transform|transition|translate|truncate|whitespace|z)(?:$|-(?!.*(?:price|date|name|title|number)))"
)
_STYLE = re.compile(  # CSS's own words, in any framework's classes
    r"(?:font|text|is|has)-(?:weight|size|color)|(?:line|full|max|min)-?(?:height|width)|(?:hidden|visible)-|blend"
    r"|match-parent|pointer-events|circle|reset|aspect",
    re.IGNORECASE,
)


@lru_cache(8192)
def concept_of(name: str) -> Concept | None:
    """Return what the vocabulary knows under this very name."""
    return next(iter(vocabulary().named(words_of(name))), None)


def is_real_name(name: str) -> bool:
    """Return whether a name has a word that the word lists know, or is in a script that they do not cover."""
    return not name.isascii() or any(_is_real(word) or _is_real(_singular(word)) for word in name.split("_"))


@lru_cache(4096)
def snake(label: str) -> str:
    """Return a label as a name.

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


def label_name(label: str) -> str:
    """Return the name that a label gives, or "" if it is only a function word or has no letter."""
    name = snake(label)
    return "author" if name in _BY else "" if name in _FUNCTION_WORDS or not any(map(str.isalpha, name)) else name


@lru_cache(8192)
def class_words(name: str) -> tuple[str, ...]:
    """Return the real words of a class or id that say what its element holds.

    >>> class_words("product-card__priceValue"), class_words("col-md-7"), class_words("pencraft dywIes")
    (('product', 'price'), (), ())
    """
    if name in _ALONE:
        return (name,)
    if _UTILITY.search(name) or _STYLE.search(name):
        return ()
    parts = [split_words(part) for part in re.split(r"[-_]+", name.partition("--")[0])]
    words = [word for part in parts if not _is_hash(part) for glued in part for word in _unglued(glued)]
    spelt = (_SPELLINGS.get(word, word) for word in words)
    return tuple(dict.fromkeys(word for word in spelt if _is_content(word)))


def plural(name: str) -> str:
    """Return the name for a list of these.

    >>> plural("review"), plural("category"), plural("tags"), plural("größe")
    ('reviews', 'categories', 'tags', 'größe')
    """
    if not name.isascii() or name.endswith("s") or name == "text":
        return name
    return f"{name[:-1]}ies" if name.endswith("y") and name[-2:-1] not in "aeou" else f"{name}s"


def url_topic(urls: Sequence[str]) -> str:
    """Return the last folder or parameter that all these links have.

    >>> url_topic(["/nba/team/12", "/nba/team/7"]), url_topic(["/find?author=Ann", "/find?author=Bo"])
    ('team', 'author')
    """
    steps = [_URL_FOLDER.findall(f" {url}") for url in urls]
    shared = [
        "_".join(class_words(step))
        for step in steps[0]
        if all(step in others for others in steps) and (step in COMMON or f"/{step}/" in urls[0])
    ]
    return next((word for word in reversed(shared) if word not in ("", "id", "query", "search")), "")


def _is_hash(pieces: list[str]) -> bool:
    return len(pieces) >= 3 and sum(map(len, pieces)) / len(pieces) < 3


def _is_content(word: str) -> bool:
    singular = _singular(word)
    return singular not in _LAYOUT and word not in _LAYOUT and (_is_real(word) or _is_real(singular))


def _is_real(word: str) -> bool:
    return word in _nouns() or (len(word) > 2 and vocabulary().knows(word) and word not in vocabulary().filler)


def _unglued(word: str) -> tuple[str, ...]:
    """Return the parts of a word such as "productname"."""
    if _is_real(word) or _is_real(_singular(word)) or word in _SPELLINGS:
        return (word,)
    found = _GLUED.fullmatch(word)
    return found.groups() if found else vocabulary().phrase(word) if len(word) > 9 else (word,)


def _singular(word: str) -> str:
    return f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")


@cache
def _nouns() -> frozenset[str]:
    lines = (files("rrspider.data") / "nouns.txt").read_text("utf-8").splitlines()
    return frozenset(line for line in lines if not line.startswith("#"))
