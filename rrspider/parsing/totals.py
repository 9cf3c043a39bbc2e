"""Reads how long a page says that its list is: "1–25 of 90", "page 2 of 5", or a total in JSON."""

from __future__ import annotations

import re
from typing import NamedTuple

from rrspider.parsing.documents import Document
from rrspider.parsing.documents.json_documents import PAGE, PAGES, json_page, leaves_of, number_in, total_in

_OF = r"(?:of|von|sur|de|di|van|av|af|z|из)"
_NUMBER = r"(\d{1,3}(?:[.,\u00a0 ]\d{3})+|\d+)"
_RANGE = re.compile(rf"\b(\d+) ?(?:[-–—]|to|bis|à|a) ?(\d+) (?:[^\W\d]+ )?{_OF} {_NUMBER}(?![\d+])")
_PAGE = re.compile(
    rf"\b(?:page|seite|p[aá]gina|sida|side|strona|страница):? (\d+) ?(?:{_OF}|/) ?{_NUMBER}", re.IGNORECASE
)


class Total(NamedTuple):
    """Each is 0 where the page does not say."""

    rows: int = 0
    pages: int = 0
    page: int = 0  # its own number


def stated_total(document: Document, shown: int = 0) -> Total:
    """Return what the page says. A range counts only if it is about as long as the `shown` records, if any are given.

    >>> from rrspider.parsing.documents import parse
    >>> stated_total(parse("<p>Showing <b>26–50</b> of 1,090</p><p>Page 2 of 44</p>"), 25)
    Total(rows=1090, pages=44, page=2)
    >>> stated_total(parse("<p>Serves 2-4 of 6</p>"), 25).rows
    0
    """
    if (listed := json_page(document)) is not None:
        leaves = list(leaves_of(listed.envelope))
        pages, number = ((number_in(leaves, name) or ("", 0))[1] for name in (PAGES, PAGE))
        return Total(total_in(leaves) if total_in(leaves) > shown else 0, pages, number)
    text = document.body.text()
    ranges = ((int(first), int(last), _whole(total)) for first, last, total in _RANGE.findall(text))
    totals = (total for first, last, total in ranges if first <= last <= total and _is_like(last - first + 1, shown))
    page = _PAGE.search(text)
    return Total(next(totals, 0), *((_whole(page[2]), int(page[1])) if page else ()))


def _is_like(length: int, shown: int) -> bool:
    """Return whether a stated range fits the rows shown.

    A page that a form or a button has extended shows many times its first range.
    """
    return not shown or length <= 2 * shown <= 4 * length or (length >= 5 and shown > length)


def _whole(number: str) -> int:
    return int(re.sub(r"\D", "", number)[:15])
