"""From bytes to text, as a browser does it."""

from __future__ import annotations

import codecs

from w3lib.encoding import html_to_unicode


def decode(body: bytes, content_type: str | None = None) -> str:
    """Decode by byte order mark, header or meta tag, in that order, and else as UTF-8 or Windows-1252.

    >>> decode(b"cr\\xe8me"), decode("crème".encode())
    ('crème', 'crème')
    """
    try:
        encoding, text = html_to_unicode(content_type, body, auto_detect_fun=_guess)
        if encoding.startswith(("utf-16", "utf-32")) and "<" not in text and b"<" in body:
            return body.decode(_guess(body), "replace")  # it claims UTF-16 in a tag that is plain ASCII
    except (LookupError, UnicodeError):  # a codec that is not for text, such as "hex"
        return body.decode(_guess(body), "replace")
    return text


def _guess(body: bytes) -> str:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(body)  # a cut-off last letter is no reason to doubt it
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"
