"""The one way from a response's bytes to a document."""

from __future__ import annotations

from rrspider.documents.builder import build
from rrspider.documents.document import Document
from rrspider.documents.encoding import decode
from rrspider.documents.limits import Limits, Unreadable, nests_deeper
from rrspider.documents.regions import Regions


class Reader:
    """Reads page after page, and shares what they repeat. Use each reader from one thread."""

    def __init__(self, limits: Limits | None = None) -> None:
        self._limits = limits or Limits()
        self._regions = Regions()

    def read(self, body: bytes | str, url: str = "", content_type: str | None = None) -> Document:
        """Raises `Unreadable`."""
        if len(body) > self._limits.html_bytes:
            raise Unreadable("too much HTML (RRSPIDER_MAX_HTML_SIZE)")
        html = body if isinstance(body, str) else decode(body, content_type)
        if nests_deeper(html, self._limits.nesting):
            raise Unreadable("nested too deeply (RRSPIDER_MAX_NESTING)")
        return build(html, url, self._regions)


def parse(body: bytes | str, url: str = "", content_type: str | None = None) -> Document:
    """Read a single page. Raises `Unreadable`."""
    return Reader().read(body, url, content_type)
