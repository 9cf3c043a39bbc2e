"""The wrapper for use without Scrapy."""

from __future__ import annotations

import json
from collections.abc import Iterable

from rrspider.errors import UserError
from rrspider.fields import Data
from rrspider.parsing.documents import parse
from rrspider.wrapper.model import Model


class Wrapper:
    """Learns what pages of one template have in common, and gives what differs as named data.

    >>> pages = [f"<h1>{name}</h1><p>Price: <b>{price}</b></p>" for name, price in [("Kettle", "£5"), ("Pan", "£7")]]
    >>> wrapper = Wrapper.learn(pages)
    >>> print(wrapper)
    <body><h1>#PCDATA</h1><p>Price:<b>#PCDATA</b></p></body>
    >>> wrapper.extract("<h1>Ladle</h1><p>Price: <b>£2</b></p>")
    {'title': 'Ladle', 'price': '£2'}

    A page is HTML as text or bytes. One that is too large or too deep to parse raises `ValueError`.
    """

    def __init__(self, model: Model) -> None:
        self._model = model

    @classmethod
    def learn(cls, pages: Iterable[str | bytes], *, subtrees: bool = True) -> Wrapper:
        """`subtrees=False` turns addSubtree off."""
        if isinstance(pages, str | bytes):
            raise TypeError("Wrapper.learn takes a list of pages: for one page, write [html]")
        return cls(Model.learn([parse(page) for page in pages], subtrees=subtrees))

    def extract(self, html: str | bytes, url: str = "") -> Data:
        """The page's data. With `url`, its links are absolute."""
        return self._model.read(parse(html, url)).data

    def records(self, html: str | bytes, url: str = "") -> list[Data]:
        """The records of the page's main list; none if it is not a list page."""
        return self._model.read(parse(html, url)).records

    def dumps(self) -> str:
        return json.dumps(self._model.to_json(), separators=(",", ":"))

    @classmethod
    def loads(cls, text: str | bytes) -> Wrapper:
        try:
            stored = json.loads(text)
        except ValueError as error:
            raise UserError(f"this is not a stored wrapper: {error}") from error
        return cls(Model.from_json(stored))

    def __str__(self) -> str:
        return str(self._model)
