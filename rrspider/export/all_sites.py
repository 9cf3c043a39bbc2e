"""Chooses the rows of the table across sites: each thing once, and no page that merely has a title."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from rrspider.extraction.templates import Role
from rrspider.extraction.things.pages import PageSource, digest
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.urls import site_of
from rrspider.parsing.values.kinds import find_date
from rrspider.parsing.values.sameness import disagreements, values_agree

Values = Mapping[str, str]

ENOUGH_VALUES = 4  # a record without a link that has just these of a thing is that thing
FEW_ROWS = 5  # a template with fewer is not a second kind of thing, but "About us" and "Imprint"


class AllSites:
    """Rows are offered as they are read, and judged when all are known."""

    def __init__(self, spool: Spool, taught: Callable[[str], set[str]]) -> None:
        """Start an empty table across sites.

        `taught` gives the fields that a template has through fixes. They make no other template a minor one.
        """
        self._taught = taught
        self._spool = spool
        self._queues: dict[str, int] = {}
        self._answered: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # by site and template
        self._counts: Counter[str] = Counter()

    def offer(self, page: PageSource, row_id: str, values: Values, leads_to: Sequence[str] | None) -> None:
        """Offer a row for the table.

        `leads_to` has the ids of the pages that a record links to, and is None for a page.
        """
        site, filled = site_of(page.url), {name for name, text in values.items() if text}
        if not filled or page.role == Role.UTILITY:
            return
        if site not in self._queues:
            self._queues[site] = self._spool.new_queue()
        self._answered[site][page.template] |= filled
        self._counts[page.template] += 1
        self._spool.put(self._queues[site], (page, row_id, values, leads_to))
        if leads_to is None:
            self._spool.remember(f"answers {row_id}", values)
            if page.role == Role.THING and len(filled) >= ENOUGH_VALUES:
                self._spool.remember(f"thing {digest([site, values])}", True)

    def rows(
        self, parents: Mapping[str, str], has_row: Callable[[PageSource], bool]
    ) -> Iterator[tuple[PageSource, str, Values]]:
        """Yield the table's rows.

        `parents` has the templates whose pages lie below another's. `has_row` is false of a repeated page.
        """
        for site, queue in sorted(self._queues.items()):
            answered = self._answered[site]
            left_out = {name for name in answered if self._is_minor(name, answered)}
            above = {
                name: answered[parent] - self._taught(parent) for name, parent in parents.items() if parent in answered
            }
            left_out |= {name for name in answered if len(answered[name]) <= len(above.get(name, ()))}
            has_things = self._complete_pages(queue, left_out)
            for page, row_id, values, leads_to in self._offers(queue, left_out):
                if leads_to is None:
                    if has_row(page) and not (page.role == Role.LIST and has_things):
                        yield page, row_id, self._spool.recall(f"answers {row_id}")
                elif not self._page_of(values, leads_to) and self._is_first(page, values, leads_to):
                    yield page, row_id, values

    def _offers(self, queue: int, left_out: set[str]) -> Iterator[tuple[PageSource, str, Values, list[str] | None]]:
        return (offer for offer in self._spool.rows(queue) if offer[0].template not in left_out)

    def _complete_pages(self, queue: int, left_out: set[str]) -> bool:
        """Give each thing the fields that only its card has. Return whether the site has more than list pages."""
        has_things = False
        for page, _, values, leads_to in self._offers(queue, left_out):
            has_things |= leads_to is not None or page.role != Role.LIST
            if page.role == Role.LIST and (page_id := self._page_of(values, leads_to or ())):
                known = self._spool.recall(f"answers {page_id}")
                gaps = {name: text for name, text in values.items() if text and not known.get(name)}
                self._spool.remember(f"answers {page_id}", known | gaps)
        return has_things

    def _page_of(self, record: Values, page_ids: Sequence[str]) -> str | None:
        """Return the linked page that agrees with most of the record, as a product's does and its brand's doesn't."""
        for page_id in page_ids:
            page = self._spool.recall(f"answers {page_id}") or {}
            same = [values_agree(text, page[name]) for name, text in record.items() if text and page.get(name)]
            is_another_day = any(
                find_date(page[name]) and find_date(record[name] or "") for name in disagreements(record, page)
            )
            if 2 * sum(same) > len(same) and not is_another_day:
                return page_id
        return None

    def _is_first(self, page: PageSource, record: Values, leads_to: Sequence[str]) -> bool:
        """Return whether no other page has shown this record. One value does not tell two records apart."""
        if page.role is None or (sum(map(bool, record.values())) < 2 and not leads_to):
            return True
        if not leads_to and self._spool.recall(f"thing {digest([site_of(page.url), record])}"):
            return False
        name = f"shown {digest([site_of(page.url), record, sorted(set(leads_to))])}"
        if (first := self._spool.recall(name)) is None:
            self._spool.remember(name, page.id)
        return first in (None, page.id)

    def _is_minor(self, template: str, answered: Mapping[str, set[str]]) -> bool:
        """Return whether a template has few of the fields that another has: home, about, contact."""
        own = answered[template]
        wider = [found for other in answered if own < (found := answered[other] - self._taught(other))]
        is_small = self._counts[template] < FEW_ROWS
        return any(len(own) == 1 or (2 if is_small else 3) * len(own) <= len(other) for other in wider)
