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
    >>> Wrapper.loads(wrapper.dumps()).extract(pages[0])
    {'title': 'Kettle', 'price': '£5'}

    A page is HTML as text or bytes. One that is too large or too deep to parse raises `ValueError`.
    """

    def __init__(self, model: Model) -> None:
        self._model = model

    @classmethod
    def learn(cls, pages: Iterable[str | bytes], *, subtrees: bool = True) -> Wrapper:
        """Infer a wrapper from pages of one template.

        :param pages: The pages' HTML. One list page or three detail pages are enough to start.
        :param subtrees: Whether free text with markup in it is read as one value (the paper's addSubtree).
        """
        if isinstance(pages, str | bytes):
            raise TypeError("Wrapper.learn takes a list of pages: for one page, write [html]")
        return cls(Model.learn([parse(page) for page in pages], subtrees=subtrees))

    def extract(self, html: str | bytes, url: str = "") -> Data:
        """Return a page's fields by name. An absent text is `None`, and an absent list `[]`.

        :param html: A page of the wrapper's template.
        :param url: The page's address, which makes its links absolute.
        """
        return self._model.read(parse(html, url)).data

    def records(self, html: str | bytes, url: str = "") -> list[Data]:
        """Return the records of a page's main list, or none if it is not a list page.

        :param html: A page of the wrapper's template.
        :param url: The page's address, which makes its links absolute.
        """
        return self._model.read(parse(html, url)).records

    def dumps(self) -> str:
        """Return the wrapper as JSON, with a format version."""
        return json.dumps(self._model.to_json(), separators=(",", ":"))

    @classmethod
    def loads(cls, text: str | bytes) -> Wrapper:
        """Return a stored wrapper. Raises `UserError` for damaged text or a newer format.

        :param text: What `dumps` returned, in this release or an earlier one.
        """
        try:
            stored = json.loads(text)
        except ValueError as error:
            raise UserError(f"this is not a stored wrapper: {error}") from error
        return cls(Model.from_json(stored))

    def __str__(self) -> str:
        """Return the wrapper in the paper's notation."""
        return str(self._model)
