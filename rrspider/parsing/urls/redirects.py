"""How a page's URL relates to where it redirects, and a URL beside it that cannot exist."""

from __future__ import annotations

import re
from urllib.parse import unquote

from rrspider.parsing.urls.keys import site_of
from rrspider.parsing.urls.shapes import split_url

NO_SUCH_NUMBER = "987654321"  # more than a site has pages, and within a 32-bit column
_ENDING = re.compile(r"\.[a-z]{2,5}$")


def impossible_beside(url: str) -> str:
    """The URL with another name, which the same script will look up.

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
    return "/".join([origin, *steps, _another(stem) + last[len(stem) :]]) + "/" * (bool(last) and address[-1] == "/")


def keeps_name(url: str, target: str) -> bool:
    """Whether the target has the page's own name or number, as after a move.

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
    """Whether the target is the site's home page, or a folder that the URL is in.

    >>> [is_above(f"http://a.example{path}", "http://a.example/en/p/7") for path in ("/?x=1", "/en/index.php", "/de/")]
    [True, True, False]
    """
    steps = [step for step in split_url(target)[1] if not step.startswith("index.")]
    _, own, pairs = split_url(url)
    return site_of(target) == site_of(url) and steps == own[: min(len(steps), len(own) - (not pairs))]


def promises_return(target: str, url: str) -> bool:
    """Whether the target is told where the visitor came from, as a login or a waiting room is.

    >>> promises_return("http://a.example/?next=%2Fp%2F7", "http://a.example/p/7")
    True
    """
    path = unquote(url.split("/", 3)[-1])
    return bool(path) and f"/{path}" in unquote(target.partition("?")[2])


def _naming_pair(pairs: list[str]) -> int:
    """The last that has a digit in its value, or else the last."""
    return max(range(len(pairs)), key=lambda place: (bool(re.search(r"=.*\d", pairs[place])), place))


def _another(name: str) -> str:
    return NO_SUCH_NUMBER if name.isdigit() else f"no-such-page-{NO_SUCH_NUMBER}"
