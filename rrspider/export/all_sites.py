"""Which rows belong in the table across sites: each thing once, and no page that merely has a title."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple

from rrspider.export.table import Source
from rrspider.export.table_builder import Spool
from rrspider.parsing.urls import site_of

Values = Mapping[str, str]


class AllSites:
    """Rows are offered as they are read, and judged when all are known."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._shelves: dict[str, int] = {}
        self._answered: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # by site and template

    def offer(self, page: Source, row_id: str, values: Values, leads_to: Sequence[str]) -> None:
        """`leads_to` has the ids of the pages that a record links to."""
        site, filled = site_of(page.url), {name for name, text in values.items() if text}
        if not filled:
            return
        if site not in self._shelves:
            self._shelves[site] = self._spool.new_template_store()
        self._answered[site][page.template] |= filled
        self._spool.put(self._shelves[site], (astuple(page), row_id, values, leads_to))
        if not leads_to:
            self._spool.remember(row_id, values)

    def rows(self) -> Iterator[tuple[Source, str, Values]]:
        for site, template_store in sorted(self._shelves.items()):
            bystanders = _bystanders(self._answered[site])
            for parts, row_id, values, leads_to in self._spool.rows(template_store):
                page = Source(*parts)
                if page.template not in bystanders and not any(self._repeats(values, other) for other in leads_to):
                    yield page, row_id, values

    def _repeats(self, record: Values, page_id: str) -> bool:
        """Whether the linked page has most of the record's values, as a product's does and its brand's doesn't."""
        page = self._spool.recall(page_id) or {}
        same = [_alike(text, page.get(name, "")) for name, text in record.items() if text]
        return 2 * sum(same) > len(same)


def _bystanders(answered: Mapping[str, set[str]]) -> set[str]:
    """The templates with just one of the fields, on a site where another has that and more: home, about, contact."""
    return {name for name, own in answered.items() if len(own) == 1 and any(own < other for other in answered.values())}


def _alike(one: str, other: str) -> bool:
    """A list may shorten a title or embellish a price.

    >>> _alike("A Light in the ...", "A light in the attic"), _alike("from £5.00", "£5.00"), _alike("£5", "")
    (True, True, False)
    """
    shorter, longer = sorted(("".join(filter(str.isalnum, text.casefold())) for text in (one, other)), key=len)
    return bool(shorter) and shorter in longer
