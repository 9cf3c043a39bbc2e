"""Tells by its bytes what a body is. The Content-Type only settles what they leave open."""

from __future__ import annotations

import re
import zlib
from typing import Literal

SNIFFED = 2048  # bytes or characters that are looked at
MAX_CONTROLS = 0.02  # text has next to no control characters, and compressed data has 10%

_SIGNATURES = {
    "an image": rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0|\0\0[\x01\x02]\0[^\0]\0"
    rb"|8BPS\0|\0\0\0.ftyp(?:avif|hei|mif1)|\0\0\0\x0c(?:jP  |JXL )",
    "audio or video": rb"\0\0..(?:ftyp|moov)|RIFF....(?:WAVE|AVI )|FORM....AIF|\x1aE\xdf\xa3|OggS\0|fLaC[\0\x80]"
    rb"|ID3[\x02-\x04]|\xff[\xf1\xf2\xf3\xf9\xfa\xfb]|FLV\x01|\0\0\x01[\xb3\xba]|0&\xb2u\x8ef|MThd\0",
    "a font": rb"wOF[F2](?:\0|OTTO|true)|OTTO\0|ttcf\0|\0\x01\0\0\0",
    "a program": rb"\x7fELF|MZ.[\0\x01]|\xca\xfe\xba\xbe|[\xce\xcf]\xfa\xed\xfe|\0asm|dex\n0\d\d\0",
    "an archive": rb"Rar!\x1a\x07|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY&SY|MSCF\0|!<arch>\n|\xed\xab\xee\xdb"
    rb"|.{257}ustar(?:\0|  \0)",
}
_MEDIA = {name: re.compile(pattern, re.DOTALL) for name, pattern in _SIGNATURES.items()}
_GZIP, _ZIP, _OLE = b"\x1f\x8b\x08", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ZIP_NAME_AT = 30
_OFFICE_PART = re.compile(
    rb"mimetype|\[|(?:_rels|docProps|word|xl|ppt|custom\w+|docMetadata|META-INF|Configurations2|Thumbnails|Pictures"
    rb"|Object \d+)[/\\]|(?:content|styles|meta|settings)\.xml|manifest\.rdf|layout-cache",
    re.IGNORECASE,
)
_PDF_OR_RTF = re.compile(rb"[^<]{0,1024}?(?:^|[^ -~])%PDF-\d|(?:\xef\xbb\xbf)?\s*\{\\rtf")

_HTML_TAGS = "html|head|body|meta|script|div|span|p|a|br|img|h[1-6]|ul|ol|li|dl|table|font|center|frameset|pre|b|i"
_HTML_TAG = re.compile(rf"<(?:!doctype\s+html|(?:{_HTML_TAGS})[\s/>])", re.IGNORECASE)
_ANY_TAG = re.compile(r"<[a-zA-Z!/]")
_ROOT = re.compile(r"(?:[\s\0\ufeff]|<\?.*?>|<!--.*?-->|<!(?!doctype\s+html)[^>]*>|\]>)*+<(!?[\w:.-]+)", re.I | re.S)
_CONTROL = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f]")

TextFormat = Literal["html", "xml", "svg", "csv", "text", "noise"]


def unwanted(start: bytes) -> bool:
    """Return whether a download that starts so can give no document. Gzip is judged by what it holds.

    >>> unwanted(b"GIF89a"), unwanted(b"%PDF-1.7"), unwanted(b"<html>"), unwanted(b"")
    (True, False, False, False)
    """
    if start.startswith(_GZIP):
        try:
            start = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(start[:SNIFFED], SNIFFED)
        except zlib.error:
            return False
    return _media(start) is not None


def refusal(body: bytes) -> str | None:
    """Return what the body is, if it is of a format that holds no document."""
    return "an archive" if body.startswith(_GZIP) else _media(body)


def _media(start: bytes) -> str | None:
    if start.startswith(_ZIP):
        size = int.from_bytes(start[26:28], "little")
        name = start[_ZIP_NAME_AT : _ZIP_NAME_AT + size]
        return "an archive" if name and len(name) == size and not _OFFICE_PART.match(name) else None
    return next((name for name, signature in _MEDIA.items() if signature.match(start)), None)


def is_office(body: bytes) -> bool:
    """Return whether the body is PDF, RTF, or one of the two containers that office files come in."""
    return body.startswith((_ZIP, _OLE)) or _PDF_OR_RTF.match(body) is not None


def text_format(text: str, content_type: str | None) -> TextFormat:
    """Return the format of a text.

    >>> text_format("<p>Hi", None), text_format("<?xml version='1.0'?><a1/>", None), text_format("a < b", None)
    ('html', 'xml', 'text')
    """
    start = text[:SNIFFED]
    declared = (content_type or "").partition(";")[0].strip().lower()
    if root := _ROOT.match(start):
        return _markup_format(root[1].lower(), start, declared)
    tagged = _HTML_TAG.search(start)
    if not tagged and len(_CONTROL.findall(start)) > MAX_CONTROLS * len(start):
        return "noise"
    if "html" in declared:
        return "html" if _ANY_TAG.search(text) else "text"
    if declared.startswith("text/") or declared.endswith(("json", "javascript")):
        return "csv" if declared == "text/csv" else "text"
    return "html" if tagged or _HTML_TAG.search(text) else "text"


def _markup_format(root: str, start: str, declared: str) -> TextFormat:
    if root in ("!doctype", "html") or root.endswith(":html"):
        return "html"
    if root == "svg" and "html" not in declared:
        return "svg"
    says_xml = start.lstrip().startswith("<?xml") or (declared.endswith("xml") and "html" not in declared)
    return "xml" if says_xml and not _HTML_TAG.match(f"<{root}>") else "html"
