"""The process that converts one document: bytes in; its format, a line break and HTML out.

A refusal is an empty line and the reason. It is run as a script, so that it starts without the rest of the package.
"""

from __future__ import annotations

import re
import sys
from contextlib import suppress

_REASONS = {
    "EncryptedError": "an encrypted document",
    "NeedsOcrError": "a scanned document, which needs OCR",
    "ResourceLimitError": "a document that takes too much memory",
    "UnsupportedError": "a document of an unknown format",
}
_FOOTNOTE = re.compile(r"\[\^(\w+)\]:?")
_EMPTY_ROW = re.compile(r"<tr>\n(?:<t[dh][^>]*></t[dh]>\n)+</tr>\n")


def convert(body: bytes) -> tuple[str, str]:
    import anydoc

    kind = anydoc.format_from_bytes(body)
    if kind is None and body.startswith(b"PK"):
        return "", "an archive"
    try:
        markdown = anydoc.to_markdown_bytes(body, kind, ocr="reject")  # the other choice uploads the document
    except anydoc.ConvertError as problem:
        return "", _REASONS.get(type(problem).__name__, "a broken document")
    if not markdown.strip():
        return "", "a document without text"
    return kind or "pdf", _html(markdown)


def _html(markdown: str) -> str:
    import cmarkgfm

    markdown = _FOOTNOTE.sub(r"\\[\1\\]", markdown)  # as plain text, or a note that nothing refers to would be lost
    raw_tags = cmarkgfm.Options.CMARK_OPT_UNSAFE  # line breaks in cells; it is a site's markup like any other
    html = cmarkgfm.markdown_to_html_with_extensions(markdown, raw_tags, ["table", "strikethrough"])
    return _EMPTY_ROW.sub("", html)


def _limit_memory(size: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # not every system has these limits
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (size, size))


if __name__ == "__main__":
    _limit_memory(int(sys.argv[1]))
    kind, answer = convert(sys.stdin.buffer.read())
    sys.stdout.buffer.write(f"{kind}\n{answer[: int(sys.argv[2])] if kind else answer}".encode())
