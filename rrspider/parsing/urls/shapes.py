"""The shape of a URL: what it has in common with the URLs of pages of its kind."""

from __future__ import annotations

import re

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


def is_document(url: str) -> bool:
    """Return whether a URL ends as the name of a document does."""
    return _DOCUMENT.search(url) is not None


def family_of(url: str) -> str:
    """The coarse shape: the site, the first folder or the script, and whether the path goes on for one step or more.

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
    """The fine shape: also the plain folders below the first, the form of the name and the parameters' names.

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
    """
    >>> split_url("https://a.example/x/y/?a=1&b")
    ('https://a.example', ['x', 'y'], ['a=1', 'b'])
    """
    address, _, query = url.partition("?")
    parts = address.split("/")
    return "/".join(parts[:3]), list(filter(None, parts[3:])), query.split("&") if query else []


def looks_like_token(value: str) -> bool:
    """Whether a machine drew this at random. A product's id may look so too.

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
    """Where products and categories lie side by side, the longer names and the numbered ones are the products."""
    found = _EXTENSION.search(segment)
    stem, extension = (segment[: found.start()], found[0]) if found else (segment, "")
    stem = _ESCAPES.sub("x", stem)
    if stem.isdigit():
        return f"#{extension}"
    words = "*-*" if stem.count("-") + stem.count("_") > 1 else "*"
    return f"{words}{'#' if _DIGITS.search(stem) else ''}{extension}"
