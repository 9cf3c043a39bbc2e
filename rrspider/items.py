"""The item that carries a page to the wrapper pipeline."""

from __future__ import annotations

from typing import Any, NamedTuple, Self

from scrapy.http import Response, TextResponse

from rrspider.documents import Document


class Stored(NamedTuple):
    """A page that is parsed and in the state folder."""

    document: Document
    id: int
    fetched_at: float


class Page(dict[str, Any]):
    """A dict with `url`, `html` and any fields of your own. It leaves the pipeline as items with `data`."""

    _response: Response | None = None
    _stored: Stored | None = None

    @classmethod
    def from_response(cls, response: Response, **fields: Any) -> Self:
        page = cls(url=response.url, html=response.text if isinstance(response, TextResponse) else "", **fields)
        page._response = response
        return page

    @classmethod
    def _from_stored(cls, stored: Stored, response: Response | None = None) -> Self:
        page = cls(url=stored.document.url, html=stored.document.html)
        page._stored, page._response = stored, response
        return page

    def __repr__(self) -> str:
        return f"Page({self.get('url')!r})"
