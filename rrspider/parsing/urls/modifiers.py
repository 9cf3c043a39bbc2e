"""The parts of a URL that say how a page is shown and not which: its page number, its order, an action on it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import unquote_plus

from rrspider.parsing.urls.shapes import split_url
from rrspider.parsing.words import split_words

_PAGE = "page|pagina|seite|strona|sayfa"
_PAGE_NAME = re.compile(
    rf"(?!.*(?:per|size|id$))(?:.*(?:{_PAGE}).*|pg|pagen.*|(?:limit)?start|offset|skip|cursor|after|before)", re.I
)
_PAGE_IN_PATH = re.compile(rf"(?:/(?:[a-z]+-)?(?:{_PAGE})[-_/]?\d+/?|[-_](?:{_PAGE})[-_]?\d+(?=\.\w+))(\.\w+)?$", re.I)
_ORDER = re.compile(
    r".*(?:sort|order_?by|per_?page|page_?size).*|order|dir|direction|asc|desc|limit|layout|display|tri|orden", re.I
)
_ACTION_NAMES = frozenset({"action", "act", "do", "mode", "op", "task", "view", "format", "route"})
_COMPANIONS = frozenset(  # the words that stand beside an action's. With any other it is a slug: `new-kettle`.
    "php html htm asp aspx jsp wp a to my us form user account forgot lost reset change shopping review comment "  # noqa: SIM905
    "topic thread post ticket issue question friend".split()
)

ACTIONS = {
    word: action
    for action, words in {
        "login": "login signin logon logout signout register signup registration password lostpassword resendpwd "
        "anmelden registrieren connexion inscription accedi",
        "basket": "basket cart checkout wishlist warenkorb kasse panier carrito carrello winkelwagen koszyk",
        "search": "search suche recherche buscar cerca zoeken",
        "form": "add new create edit write reply replytocom quote delete flag report contact kontakt subscribe "
        "newticket share email print vote compare feedback enquire",
    }.items()
    for word in words.split()
}


def is_paging(pair: str) -> bool:
    """Return whether a `name=value` of a query selects a page of a list.

    >>> [is_paging(pair) for pair in ("page=2", "query-3-page=2", "offset=20", "per_page=50", "page=about")]
    [True, True, True, False, False]
    >>> is_paging("next=A-100"), is_paging("next=%2Faccount")
    (True, False)
    """
    name, _, value = pair.partition("=")
    if name.lstrip("_") == "next":  # a cursor, unless it is the address that a form goes back to
        return bool(value) and not unquote_plus(value).startswith(("/", "http"))
    return bool(_PAGE_NAME.fullmatch(name)) and (value.isdecimal() or name in ("cursor", "after", "before"))


def is_ordering(pair: str) -> bool:
    """Return whether a `name=value` of a query only sets a list's order or look."""
    return bool(_ORDER.fullmatch(pair.partition("=")[0]))


def with_query(url: str, pairs: list[str]) -> str:
    """Return the URL with these pairs in place of its query."""
    return url.partition("?")[0] + (f"?{'&'.join(pairs)}" if pairs else "")


def first_page(url: str) -> str:
    """Return the URL without its page number.

    >>> first_page("http://a.example/tag/tea/page/2/"), first_page("http://a.example/t?id=7&start=20")
    ('http://a.example/tag/tea/', 'http://a.example/t?id=7')
    """
    pairs = [pair for pair in split_url(url)[2] if not is_paging(pair)]
    address = _PAGE_IN_PATH.sub(lambda page: page[1] or ("/" if page[0].endswith("/") else ""), url.partition("?")[0])
    return with_query(address, pairs)


def has_cursor(url: str) -> bool:
    """Return whether a URL selects its page by a token, which may expire."""
    return any(is_paging(pair) and not pair.partition("=")[2].isdecimal() for pair in split_url(url)[2])


def page_number(url: str) -> int:
    """Return a URL's page number or offset, or 0 if it has none.

    >>> page_number("http://a.example/7/page/2/"), page_number("http://a.example/t?id=7&start=20")
    (2, 20)
    """
    numbers = Counter(re.findall(r"\d+", url)) - Counter(re.findall(r"\d+", first_page(url)))
    return int(next(iter(numbers), "0")[:15])


def ancestors(url: str) -> Iterator[str]:
    """Yield the URLs above this one, the nearest first, with and without a last slash. The site's root is none.

    >>> list(ancestors("http://a.example/p/7?tab=2"))
    ['http://a.example/p/7', 'http://a.example/p/', 'http://a.example/p']
    """
    origin, segments, pairs = split_url(url)
    if len(pairs) > 1:
        yield from (with_query(url, pairs[:at] + pairs[at + 1 :]) for at in range(len(pairs)))
    if pairs and segments:
        yield with_query(url, [])
    for length in range(len(segments) - 1, 0, -1):
        above = "/".join([origin, *segments[:length]])
        yield from (f"{above}/", above)


def action_in(url: str) -> str | None:
    """Return the word by which the end of the URL or its query names an action. `ACTIONS` has its kind.

    >>> [action_in(f"http://a.example/{path}") for path in ("p/7/reviews/add/", "cart/add/7", "w?id=tea&do=edit")]
    ['add', 'add', 'edit']
    >>> action_in("http://a.example/blog/how-to-add-a-shelf")
    """
    _, segments, pairs = split_url(url)
    parts = [segment for segment in segments if not segment.isdecimal()][-1:]
    for name, _, value in (pair.partition("=") for pair in pairs):
        parts.append(value if name in _ACTION_NAMES else name)
    for part in reversed(parts):
        words = [word for word in split_words(unquote_plus(part[:80])) if word not in _COMPANIONS]
        if "".join(words) in ACTIONS:
            return "".join(words)
        if words and all(word in ACTIONS for word in words):
            return words[0]
    return None
