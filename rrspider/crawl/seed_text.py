"""Tells whether a text is a URL or a host name, and splits a line of them."""

from __future__ import annotations

import re

from rrspider.parsing.urls.scope import names_media

FILE_ENDINGS = (".txt", ".csv", ".tsv")
PADDING = " \t\xa0\"'“”‘’<>"
SCHEME = re.compile(r"[a-z][a-z0-9+.-]*://", re.IGNORECASE)
CREDENTIALS = re.compile(r"(?<=://)([^/?#]*)@")

_HOST = r"(?:(?:[^\W_][\w-]*\.)+[^\W\d_][\w-]+\.?|localhost|[0-9]{1,3}(?:\.[0-9]{1,3}){3}|\[[0-9a-f:]+\])"
_BARE = re.compile(
    rf"(?:[^\s/@:]+:[^\s/@]*@)?(?:{_HOST}(?::[0-9]+)?|[a-z][\w-]*:[0-9]{{2,5}})(?:[/?#].*)?", re.IGNORECASE
)
_PAGE_ENDING = re.compile(r"[^/]*\.(?:html?|php|aspx?|jsp|cfm|pdf|xml|json)(?:[?#].*)?", re.IGNORECASE)
_MISTYPED = re.compile(r"\bhttps?\s*[:;/]|:\s*//|\bwww[.,]|[^\W\d]\.[a-z]{2,}/", re.IGNORECASE)
_COMMENT = re.compile(r"\s+(?:#|//\s).*")
_BULLET = re.compile(r"\s*(?:[-*•]|#?[0-9]+[.)]?)\s+")
_UNCLEAR = re.compile(r"/[,;|]|\s")


def is_address(text: str) -> bool:
    """Return whether the text is a URL or a host name.

    >>> [is_address(text) for text in ("shop.example/a", "localhost:8000", "Shop Ltd.", "4.50", "ann@shop.example")]
    [True, True, False, False, False]
    """
    return bool(SCHEME.match(text) or _BARE.fullmatch(text))


def has_address(text: str) -> bool:
    return any(map(is_address, re.split(r"[\s#,;|\"'()<>]", text)))


def is_certain(address: str) -> bool:
    """Return whether an address is more than a bare host name, which may also be a company's name."""
    return "/" in address or address.lower().startswith("www.")


def is_media(address: str) -> bool:
    return names_media(address if SCHEME.match(address) else f"https://{address}")


def looks_mistyped(text: str) -> bool:
    return bool(_MISTYPED.search(text))


def quoted(text: str) -> str:
    """Return the text for a message: short, in quotes and without credentials."""
    return repr(re.sub(r"[^\s/@:]+:[^\s/@]*@", "", CREDENTIALS.sub("", text)).strip()[:200])


def split_addresses(text: str) -> list[str]:
    """Cut the text where a new seed starts, so that a comma inside a URL stays in it.

    >>> split_addresses("http://a.example/1,2.html,b.example, http://c.example/?q=x,y")
    ['http://a.example/1,2.html', 'b.example', 'http://c.example/?q=x,y']
    """
    parts: list[str] = []
    pieces = re.split(r"(\s*,\s*|;?\s+|[;|](?=https?://))", text.strip().strip(","))
    for gap, piece in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        has_path = bool(parts) and bool(re.search("[/?]", SCHEME.sub("", parts[-1], 1)))
        starts_anew = is_address(piece) and not _PAGE_ENDING.fullmatch(piece)
        is_file = piece.lower().endswith(FILE_ENDINGS)
        if parts and not starts_anew and (has_path or "," not in gap) and not (is_file and gap == ", "):
            parts[-1] += gap + piece
        elif piece:
            parts.append(piece)
    return parts


def addresses_in(line: str) -> list[str]:
    """Return the addresses that a line or a cell consists of, after any bullet and before any comment, or else none.

    >>> addresses_in("1. https://a.example/x, b.example  # ours"), addresses_in("https://a.example/x (outlet)")
    (['https://a.example/x', 'b.example'], [])
    """
    text = _COMMENT.sub("", line)
    parts = split_addresses((text[bullet.end() :] if (bullet := _BULLET.match(text)) else text).strip(PADDING + ";"))
    is_clear = all(is_address(part) and (not _UNCLEAR.search(part) or _ends_as_a_page(part)) for part in parts)
    return parts if is_clear else []


def _ends_as_a_page(address: str) -> bool:
    """Return whether the only oddity of a URL is a space in its file's name, as in `/price list.pdf`."""
    *start, end = address.split(" ")
    return bool(start) and bool(_PAGE_ENDING.fullmatch(end)) and not _PAGE_ENDING.fullmatch(start[0].rpartition("/")[2])
