"""The item that carries a page to the wrapper pipeline."""

from __future__ import annotations

from copy import deepcopy
from typing import Any, NamedTuple, Self

from scrapy.http import Response, TextResponse

from rrspider.parsing.documents import Document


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
    def from_response(cls, response: Response, /, **fields: Any) -> Self:
        """Make the item for a response. `html` is its text, or its bytes if it has none, as with a PDF.

        :param response: The page to extract data from.
        :param fields: Fields of your own, which each of the page's items keeps.
        """
        page = cls({"url": response.url, "html": content_of(response), **fields})
        page._response = response
        return page

    @classmethod
    def _from_stored(cls, stored: Stored, response: Response | None = None) -> Self:
        page = cls(url=stored.document.url, html=stored.document.html)
        page._stored, page._response = stored, response
        return page

    def copy(self) -> Self:
        return self._with(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Copy the fields and share the response: a deep copy of it would be one of the whole crawler."""
        return self._with(deepcopy(dict(self), memo))

    __copy__ = copy

    def __getstate__(self) -> None:
        """Leave the response out: JOBDIR serialises a page that travels in a request, and could not serialise that."""

    def __repr__(self) -> str:
        return f"Page({self.get('url')!r})"

    def _with(self, fields: dict[str, Any]) -> Self:
        page = type(self)(fields)
        page._stored, page._response = self._stored, self._response
        return page


class ExtractedPage(Page):
    """What a page becomes in place of a plain dict, where a feed's `item_classes` asks for `Page`."""

    __repr__ = dict.__repr__


def content_of(response: Response) -> str | bytes:
    return response.text if isinstance(response, TextResponse) else response.body
