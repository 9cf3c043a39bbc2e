"""From bytes to text, as a browser does it."""

from __future__ import annotations

import codecs
import re

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding, read_bom

# Western text has an accent here and there. Other alphabets have whole words of such bytes.
_FOREIGN_WORD = re.compile(rb"[\x80-\xff]{4}")
_WIDE_START = re.compile(rb"(?P<le>(?:[\t\n\r -~]\0){4})|(?P<be>(?:\0[\t\n\r -~]){4})")
_UTF_32_MARKS = (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)


def decode(body: bytes, content_type: str | None = None) -> str:
    """Decode by byte order mark, header or meta tag, in that order, and else as UTF-8 or what it looks like.

    >>> decode(b"cr\\xe8me"), decode("crème".encode()), decode("<p>crème".encode("utf-16-be"))
    ('crème', 'crème', '<p>crème')
    """
    if body.startswith(_UTF_32_MARKS):
        return body.decode("utf-32", "replace")
    if wide := _WIDE_START.match(body):
        return body.decode(f"utf-16-{wide.lastgroup}", "replace")
    encoding, text = html_to_unicode(content_type, body)
    if encoding.startswith("utf-16") and body.lstrip().startswith(b"<") and b"\0" not in body[:100]:
        return decode(body)  # the header claims UTF-16 for markup that is plain ASCII
    if encoding != "utf-8" and not _declared(body, content_type) and not _FOREIGN_WORD.search(body):
        return body.decode("cp1252", "replace")  # too little to guess from: a lone £ would be taken for a Polish Ł
    return text


def _declared(body: bytes, content_type: str | None) -> bool:
    return bool(read_bom(body)[0] or http_content_type_encoding(content_type) or html_body_declared_encoding(body))
