"""The URLs that a worker has taken and not yet acknowledged in Redis, and how far each has come.

A dead worker's state folder may never be opened again. So a page is acknowledged only when its items have been
written to the feeds, and the feeds and the folder to the disk.
"""

from __future__ import annotations

from collections.abc import Iterator

from rrspider.crawl.frontier.base import Entry


class InflightUrls:
    def __init__(self) -> None:
        self._open: dict[str, Entry] = {}  # all of them, by key
        self._held: dict[int, Entry] = {}  # by page: its items are not made yet
        self._sending: dict[int, Entry] = {}
        self._written: dict[str, Entry] = {}  # the next commit makes them durable

    def __bool__(self) -> bool:
        return bool(self._open)

    def __contains__(self, entry: Entry) -> bool:
        return self._open.get(entry.lead.key) is entry

    def sites(self) -> set[str]:
        return {entry.lead.site for entry in self._open.values()}

    def holding_sites(self) -> set[str]:
        return {entry.lead.site for entry in self._held.values()}

    def taken(self, entry: Entry) -> None:
        self._open[entry.lead.key] = entry

    def closed(self, entry: Entry) -> None:
        del self._open[entry.lead.key]

    def fetched(self, entry: Entry) -> None:
        """Unless `hold` follows, it gives no items."""
        self._written[entry.lead.key] = entry

    def hold(self, entry: Entry, page: int) -> None:
        self._held[page] = self._written.pop(entry.lead.key)

    def send(self, page: int) -> bool:
        """Its items are on their way. False if the page is not, or no longer, this worker's."""
        if page in self._held:
            self._sending[page] = self._held.pop(page)
        return page in self._sending

    def sent(self, page: int) -> None:
        if entry := self._sending.pop(page, None) or self._held.pop(page, None):
            self.fetched(entry)

    def give_up_held(self) -> None:
        """Nothing is held any more, so a fault has swallowed these. They must not keep the crawl from ending."""
        for page in list(self._held):
            self.sent(page)

    def committed(self) -> Iterator[Entry]:
        written, self._written = self._written, {}
        for entry in written.values():
            self.closed(entry)
            yield entry
