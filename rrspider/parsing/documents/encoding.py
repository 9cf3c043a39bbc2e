"""From bytes to text, as a browser does it."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, read_bom

# Western text has an accent here and there. Other alphabets have whole words of such bytes.
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}")
_WIDE_START = re.compile(rb"(?P<le>(?:[\t\n\r -~]\0){4})|(?P<be>(?:\0[\t\n\r -~]){4})")
_UTF_32_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)


class Decoded(NamedTuple):
    text: str
    encoding: str  # Python's name for it


def decode(body: bytes, content_type: str | None = None) -> Decoded:
    """Decode by byte order mark, header or meta tag, in that order, and else as UTF-8 or what it looks like.

    >>> decode(b"cr\\xe8me"), decode("<p>crème".encode("utf-16-be")).text
    (Decoded(text='crème', encoding='cp1252'), '<p>crème')
    """
    if body.startswith(_UTF_32_MARKS):
        return _as(body, "utf-32")
    if wide := _WIDE_START.match(body):
        return _as(body, f"utf-16-{wide.lastgroup}")
    encoding, text = html_to_unicode(content_type, body)
    if encoding.startswith("utf-16") and body.lstrip().startswith(b"<") and b"\0" not in body[:100]:
        return decode(body)  # the header claims UTF-16 for markup that is plain ASCII
    if encoding != "utf-8" and not _declared(body, content_type) and not _FOREIGN_WORD.search(body):
        return _as(body, "cp1252")  # too little to guess from: a lone £ would be taken for a Polish Ł
    return Decoded(text, encoding)


def _as(body: bytes, encoding: str) -> Decoded:
    return Decoded(body.decode(encoding, "replace"), encoding)


def _declared(body: bytes, content_type: str | None) -> bool:
    return bool(read_bom(body)[0] or http_content_type_encoding(content_type) or html_body_declared_encoding(body))
