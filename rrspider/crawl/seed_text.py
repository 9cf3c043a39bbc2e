"""Finds the addresses in a line that a person wrote."""

from __future__ import annotations

import re
from itertools import pairwise, takewhile
from typing import NamedTuple

from rrspider.parsing.urls.scope import names_media

FILE_ENDINGS = (".txt", ".csv", ".tsv")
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
_MARKDOWN_LINK = re.compile(r"\[[^\[\]]*\]\((?=https?://)")
_WORD = re.compile(r'[^\s"<>“”„«»，、。；（）]+')
_GLUED_LABEL = re.compile(r"[^/]*?[\W_](?=https?://)", re.IGNORECASE)
_GLUED_REMARK = re.compile(r"((?:[a-z]+://)?(?:[^/?#@]*@)?[^/?#,;|]+|[^?#]*/)[,;|](.+)", re.IGNORECASE)
_OPENING = re.compile(r"(?:[('‘`*{]|\[(?![0-9a-f:]+\])|//)*")
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_CLOSING = ".,;:!?|'’`*…"
_LABEL_END = re.compile(r"(?:[-–—:=,;|(\t]|\s\s|^)[\s\"'“<]*$")
_REMARK_START = re.compile(r"[\"'”>]*(?:$|\s*[-–—:=,;|()\[\]（，]|\t|\s\s)")


class UnclearLine(ValueError):
    """The addresses in a line cannot be told for certain. The message says why, and what to do."""


class Found(NamedTuple):
    addresses: list[str]
    trimmed: bool  # whether words, or marks that a URL may end in, were left out


def is_address(text: str) -> bool:
    """Return whether the text is a URL or a host name.

    >>> [is_address(text) for text in ("shop.example/a", "localhost:8000", "Shop Ltd.", "4.50", "ann@shop.example")]
    [True, True, False, False, False]
    """
    return bool(SCHEME.match(text) or _BARE.fullmatch(text))


def has_address(text: str) -> bool:
    return bool(_spans(text))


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


def addresses_in(line: str) -> Found:
    """Return the addresses in a line or a cell, without the label, remark and punctuation around them.

    Raises `UnclearLine` where that would be a guess.

    >>> addresses_in("1. Acme: <https://a.example/x>, b.example (outlet).")
    Found(addresses=['https://a.example/x', 'b.example'], trimmed=True)
    """
    text = _MARKDOWN_LINK.sub("(", _COMMENT.sub("", line))
    text = text[bullet.end() :] if (bullet := _BULLET.match(text)) else text.lstrip()
    spans = _spans(text)
    if not spans:
        return Found([], False)
    run = _first_run(text, spans)
    if not any(is_certain(text[span]) for span in run) and (later := [s for s in spans if is_certain(text[s])]):
        run = _first_run(text, spans[spans.index(later[0]) :])  # the first was a name, as in "Shop.com Ltd: https://"
    label, remark, found = text[: run[0].start], text[run[-1].stop :], [text[span] for span in run]
    several = len(found) > 1 and _has_words(label) and not label.rstrip(" \t\"'<[").endswith(":")
    if several or looks_mistyped(f"{label} {remark}") or (len(run) < len(spans) and not is_certain(found[0])):
        raise UnclearLine(f"cannot tell the seed in {quoted(line)}: keep one URL, or put # before the rest")
    if _has_words(label) and not is_certain(found[0]) and not _LABEL_END.search(label):
        raise UnclearLine(f"cannot tell whether {quoted(line)} is a seed: keep only the host name, or put # before it")
    if _has_words(remark) and not _REMARK_START.match(remark) and re.search(r"[^/:]/.*[^/]$", found[-1]):
        if _PAGE_ENDING.fullmatch(remark.rstrip()) and not _PAGE_ENDING.fullmatch(found[-1].rpartition("/")[2]):
            found[-1], remark = found[-1] + remark.rstrip(), ""
        elif "?" in found[-1] or re.search("[/=]", remark):
            advice = "write a space in it as %20, or put # before a remark"
            raise UnclearLine(f"cannot tell where the URL ends in {quoted(line)}: {advice}")
    return Found(found, _has_words(label + remark) or remark.startswith((".", "!", "?", ":")))


def _spans(text: str) -> list[slice]:
    """Return where the addresses are."""
    spans: list[slice] = []
    for word in _WORD.finditer(text):
        at = word.start()
        for part in split_addresses(word[0]):
            at = text.index(part, at)
            spans += _spans_in(part, at)
            at += len(part)
    return spans


def _spans_in(part: str, at: int) -> list[slice]:
    """Return where the addresses are in a text without spaces that starts at `at`."""
    spans = []
    while part:
        before = None if is_address(part) else _GLUED_LABEL.match(part) or _OPENING.match(part)
        start = before.end() if before else 0
        glued = _GLUED_REMARK.fullmatch(part, start)
        address = _without_closing_marks(glued[1] if glued else part[start:])
        if is_address(address) and not _PAGE_ENDING.fullmatch(address):
            spans.append(slice(at + start, at + start + len(address)))
        at, part = (at + glued.start(2), glued[2]) if glued else (at, "")
    return spans


def _without_closing_marks(text: str) -> str:
    """Return the text without punctuation at its end, but with a bracket that it opens itself."""
    while (text := text.rstrip(_CLOSING))[-1:] in _BRACKETS and text.count(text[-1]) > text.count(_BRACKETS[text[-1]]):
        text = text[:-1]
    return text


def _first_run(text: str, spans: list[slice]) -> list[slice]:
    """Return the first addresses with only separators between them. One in brackets is a remark."""
    gaps = (text[before.stop : after.start] for before, after in pairwise(spans))
    return spans[: 1 + len(list(takewhile(re.compile(r"[\s,;|\"'<>，、；]*").fullmatch, gaps)))]


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))
