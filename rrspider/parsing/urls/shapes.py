"""The shape of a URL, which it shares with those of its kind, and how it relates to where it redirects."""

from __future__ import annotations

import re
from urllib.parse import unquote

from rrspider.parsing.urls.keys import site_of

MAX_DEPTH = 6  # deeper paths share one shape, so that a path that grows for ever has few
_DIGITS = re.compile(r"\d+")
_ESCAPES = re.compile(r"(?:%[0-9A-Fa-f]{2})+")
_EXTENSION = re.compile(r"\.[a-z]{2,5}$")
_DOCUMENT = re.compile(r"(?i)\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|txt|md|epub)$")
_LOCALE = re.compile(r"[a-z]{2}(?:[-_][A-Za-z]{2})?")
_PLAIN_WORD = re.compile(r"[A-Za-z_]{1,16}")
_TOKEN = re.compile(r"(?=\D*\d)(?=.*[A-Za-z])[\w%=.,()~-]{10,}|\d{9,}|(?=.*[a-z])(?=(?:.*[A-Z]){4})[A-Za-z]{16,}")
_SLUG = re.compile(r"(?:[a-z]+|[A-Z][a-z]+|\d{1,8})(?:[-_.](?:[a-z]+|[A-Z][a-z]+|\d{1,8}))*")

NO_SUCH_NUMBER = "987654321"  # more than a site has pages, and within a 32-bit column
_ENDING = re.compile(r"\.[a-z]{2,5}$")


def is_document(url: str) -> bool:
    """Return whether a URL ends as the name of a document does."""
    return _DOCUMENT.search(url) is not None


def family_of(url: str) -> str:
    """Return the coarse shape: the site, the first folder or the script, and whether one step follows or more.

    >>> family_of("https://www.a.example/en/events/2031/05?view=list")
    'a.example/en/events/**'
    >>> family_of("https://a.example/product/kettle"), family_of("https://a.example/index.php?id=1")
    ('a.example/product/*', 'a.example/index.php')
    """
    site, segments = site_of(url), split_url(url)[1]
    if len(segments) > 1 and _LOCALE.fullmatch(segments[0]):
        site += f"/{segments.pop(0)}"
    if len(segments) > 1:
        return f"{site}/{_folder(segments[0])}/{'*' if len(segments) == 2 else '**'}"
    return f"{site}/{''.join(map(_folder, segments)) if '?' in url else '*'}"


def shape_of(url: str) -> str:
    """Return the fine shape: also the plain folders below the first, the form of the name and the parameters' names.

    >>> shape_of("https://a.example/en/product/copper-kettle-42.html?size=2&colour=red")
    'a.example/en/product/*-*#.html?colour&size'
    >>> shape_of("https://a.example/blog/2020/page/3")
    'a.example/blog/#/page/#'
    """
    _, segments, pairs = split_url(url)
    if len(segments) > MAX_DEPTH:
        return family_of(url)
    path = [*map(_folder, segments[:1][: len(segments) - 1]), *map(_inner_folder, segments[1:-1])]
    names = sorted({_DIGITS.sub("#", pair.partition("=")[0]) for pair in pairs})
    path += [_folder(name) if names and "." in name[-5:] and "-" not in name else _name(name) for name in segments[-1:]]
    return f"{site_of(url)}/{'/'.join(path)}{'?' if names else ''}{'&'.join(names[:3])}"


def split_url(url: str) -> tuple[str, list[str], list[str]]:
    """Split a URL into its origin, path segments and query pairs.

    >>> split_url("https://a.example/x/y/?a=1&b")
    ('https://a.example', ['x', 'y'], ['a=1', 'b'])
    """
    address, _, query = url.partition("?")
    parts = address.split("/")
    return "/".join(parts[:3]), list(filter(None, parts[3:])), query.split("&") if query else []


def looks_like_token(value: str) -> bool:
    """Return whether a machine drew this at random. A product's id may look so too.

    >>> [looks_like_token(value) for value in ("9f86d081884c7d65", "1718000000", "copper-kettle-42", "2031-05-17")]
    [True, True, False, False]
    """
    return len(value) >= 9 and bool(_TOKEN.fullmatch(value[:200])) and not _SLUG.fullmatch(value[:200])


def _folder(segment: str) -> str:
    segment = segment.partition(";")[0]
    if looks_like_token(segment):
        return "*"
    return segment if "%" in segment else _DIGITS.sub("#", segment)


def _inner_folder(segment: str) -> str:
    return segment if _PLAIN_WORD.fullmatch(segment) else "#" if segment.isdigit() else "*"


def _name(segment: str) -> str:
    """Return the form of a URL's last segment.

    Where products and categories lie side by side, the longer names and the numbered ones are the products.
    """
    found = _EXTENSION.search(segment)
    stem, extension = (segment[: found.start()], found[0]) if found else (segment, "")
    stem = _ESCAPES.sub("x", stem)
    if stem.isdigit():
        return f"#{extension}"
    words = "*-*" if stem.count("-") + stem.count("_") > 1 else "*"
    return f"{words}{'#' if _DIGITS.search(stem) else ''}{extension}"


def impossible_beside(url: str) -> str:
    """Return the URL with another name, which the same script will look up.

    >>> impossible_beside("http://a.example/p/kettle-7.html"), impossible_beside("http://a.example/p/7/")
    ('http://a.example/p/no-such-page-987654321.html', 'http://a.example/p/987654321/')
    >>> impossible_beside("http://a.example/show.php?id=7&view=item"), impossible_beside("http://a.example/")
    ('http://a.example/show.php?id=987654321&view=item', 'http://a.example/no-such-page-987654321')
    """
    origin, steps, pairs = split_url(url)
    address = url.partition("?")[0]
    if pairs:
        place = _naming_pair(pairs)
        name, _, value = pairs[place].partition("=")
        pairs[place] = f"{name}={_another(value)}"
        return f"{address}?{'&'.join(pairs)}"
    last = steps.pop() if steps else ""
    stem = _ENDING.sub("", last)
    other = "/".join([origin, *steps, _another(stem) + last[len(stem) :]])
    return f"{other}/" if last and address[-1] == "/" else other


def keeps_name(url: str, target: str) -> bool:
    """Return whether the target has the page's own name or number, as after a move.

    >>> [keeps_name("http://a.example/p/7.html", f"https://b.example{path}") for path in ("/q/7/", "/v?id=7", "/")]
    [True, True, False]
    >>> keeps_name("http://a.example/p/7", "http://a.example/login?next=/p/7")
    False
    """
    _, steps, pairs = split_url(url)
    _, new_steps, new_pairs = split_url(target)
    if not pairs and not steps:
        return not new_steps
    name = pairs[_naming_pair(pairs)].partition("=")[2] if pairs else steps[-1]
    names = [*new_steps, *(pair.partition("=")[2] for pair in new_pairs)]
    return _ENDING.sub("", name) in (_ENDING.sub("", one) for one in names)


def is_above(target: str, url: str) -> bool:
    """Return whether the target is the site's home page, or a folder that the URL is in.

    >>> [is_above(f"http://a.example{path}", "http://a.example/en/p/7") for path in ("/?x=1", "/en/index.php", "/de/")]
    [True, True, False]
    """
    steps = [step for step in split_url(target)[1] if not step.startswith("index.")]
    _, own, pairs = split_url(url)
    above = own if pairs else own[:-1]
    return site_of(target) == site_of(url) and steps == above[: len(steps)]


def promises_return(target: str, url: str) -> bool:
    """Return whether the target is told where the visitor came from, as a login or a waiting room is.

    >>> promises_return("http://a.example/?next=%2Fp%2F7", "http://a.example/p/7")
    True
    """
    path = unquote(url.split("/", 3)[-1])
    return bool(path) and f"/{path}" in unquote(target.partition("?")[2])


def _naming_pair(pairs: list[str]) -> int:
    """Return the place of the last pair that has a digit in its value, or else of the last."""
    return max(range(len(pairs)), key=lambda place: (bool(re.search(r"=.*\d", pairs[place])), place))


def _another(name: str) -> str:
    return NO_SUCH_NUMBER if name.isdigit() else f"no-such-page-{NO_SUCH_NUMBER}"
