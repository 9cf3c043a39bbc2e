"""The stored pages of one or more state folders, each page once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rrspider.state import PageRow, State, Verdict
from rrspider.urls import key_of, origin_of, resolve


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
        """The kept page at a URL, or at a spelling that usually redirects to it."""
        for key in _spellings(key_of(resolve(url, url) or url)):
            if found := self._latest(key):
                return found[1] if _verdict(found[1]) == Verdict.KEPT else None
        return None

    def _latest(self, key: str) -> tuple[State, PageRow] | None:
        copies = [(state, row) for state in self.states if (row := state.pages.get(key))]
        return max(copies, key=lambda copy: (_verdict(copy[1]) != Verdict.PENDING, copy[1].fetched_at), default=None)


def _verdict(row: PageRow) -> str:
    """A page that an interrupted run fetched again still has its template from the run before."""
    return Verdict.KEPT if row.verdict == Verdict.PENDING and row.template else row.verdict


def _spellings(key: str) -> Iterator[str]:
    origin = origin_of(key)
    host, path = origin.partition("://")[2], key.removeprefix(origin)
    twin = host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"
    paths = [path] if "?" in path else [path, path[:-1] if path.endswith("/") else f"{path}/"]
    for start in dict.fromkeys([origin, f"https://{host}", f"https://{twin}"]):
        yield from (start + end for end in paths)
