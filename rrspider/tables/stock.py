"""The stored pages of one or more state folders, each page once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rrspider.state import PageRow, State, Verdict
from rrspider.urls import key_of, resolve


class Stock:
    """Where two folders hold a page, the later download counts, also if it found the page gone."""

    def __init__(self, states: Sequence[State]) -> None:
        self.states = states
        for state in states:
            state.db.execute("BEGIN")  # one view throughout, so that keys hold while a crawl goes on

    def pages(self, state: State, *verdicts: Verdict) -> Iterator[PageRow]:
        for row in state.pages.rows():
            if _verdict(row) in verdicts and (len(self.states) == 1 or self._latest(row.key) == (state, row)):
                yield row

    def kept(self, url: str) -> PageRow | None:
        """The kept page that a link leads to, through any redirects."""
        key = key_of(resolve(url, url) or url)
        row = next((row for state in self.states if (row := state.pages.find(key))), None)
        if row and len(self.states) > 1:
            _, row = self._latest(row.key)
        return row if row and _verdict(row) == Verdict.KEPT else None

    def _latest(self, key: str) -> tuple[State, PageRow]:
        copies = [(state, row) for state in self.states if (row := state.pages.get(key))]
        return max(copies, key=lambda copy: (_verdict(copy[1]) != Verdict.PENDING, copy[1].fetched_at))


def _verdict(row: PageRow) -> str:
    """A page that an interrupted run fetched again still has its template from the run before."""
    return Verdict.KEPT if row.verdict == Verdict.PENDING and row.template else row.verdict
