"""How a refresh asks for a page of which it has a copy: a conditional GET, or HEAD where conditions are ignored."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import astuple, dataclass

from rrspider.state import PageRow
from rrspider.state.stores import Notes

CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
AUDIT = 10  # one in so many pages is downloaded anyway, since a site's validators may stand still while it changes

NOTE = "habits"
MAX_ASKED = 10_000  # far more than are under way at once


def conditions(stored: Mapping[str, str]) -> dict[str, str]:
    """Return the conditional headers for stored validators.

    >>> conditions({"etag": '"v1"', "content-type": "text/html"})
    {'If-None-Match': '"v1"'}
    """
    return {condition: stored[name] for name, condition in CONDITIONS.items() if name in stored}


def unchanged(stored: Mapping[str, str], sent: Mapping[str, str]) -> bool:
    """Return whether there are validators in common, and all agree.

    Compression makes a strong tag weak (RFC 9110, 8.8.3).
    """
    pairs = [(stored[name], sent[name]) for name in CONDITIONS if name in stored and name in sent]
    return bool(pairs) and all(old.removeprefix("W/") == new.removeprefix("W/") for old, new in pairs)


@dataclass
class ValidatorSupport:
    """How a site answered the conditional requests of one refresh."""

    needless: int = 0  # it answered 200 for a page that had not changed, with the same validators
    needed: int = 0  # it answered 304, or the validators had changed
    false: int = 0  # the page had changed under the same validators
    refused: int = 0  # HEAD requests

    def favour_head(self) -> bool:
        """Return whether to ask with HEAD first.

        A HEAD that shows a change is a request wasted, so most must show none.
        """
        return self.needless > self.needed and not self.false and not self.refused


class ConditionalRequests:
    """HEAD is used on the strength of an earlier refresh, which compared whole pages with their validators."""

    def __init__(self, notes: Notes, run: int) -> None:
        self._notes = notes
        self._run = run
        saved = notes.get(NOTE, {"run": run, "head": [], "sites": {}})
        self._habits = {site: ValidatorSupport(*counts) for site, counts in saved["sites"].items()}
        self._head = set(saved["head"])
        if saved["run"] != run:
            favoured = {site for site, habits in self._habits.items() if habits.favour_head()}
            self._head, self._habits = (self._head - self._habits.keys()) | favoured, {}
        self._asked: dict[int, None] = {}  # pages; one that is asked for a second time is downloaded

    def question(self, row: PageRow, *, first_try: bool) -> tuple[str, dict[str, str]]:
        """Return the method and the headers for asking whether a page has changed."""
        headers, habits = conditions(row.headers), self._habits.get(row.site, ValidatorSupport())
        first_try &= row.id not in self._asked
        self._asked[row.id] = None
        if len(self._asked) > MAX_ASKED:
            del self._asked[next(iter(self._asked))]
        trusted = row.site in self._head and not habits.false and not habits.refused
        return "HEAD" if headers and first_try and trusted and (row.id + self._run) % AUDIT else "GET", headers

    def is_unchanged(self, row: PageRow, status: int, headers: Mapping[str, str]) -> bool:
        """Return whether a 304, or the 200 of a HEAD, shows the page unchanged."""
        if status == 304:
            self._of(row).needed += 1
            return True
        same = unchanged(row.headers, headers)
        if same:
            self._of(row).needless += 1
        return same

    def head_failed(self, row: PageRow, *, refused: bool) -> None:
        if refused:
            self._of(row).refused += 1

    def downloaded(self, row: PageRow, headers: Mapping[str, str], *, same: bool) -> None:
        habits = self._of(row)
        if not unchanged(row.headers, headers):
            if conditions(row.headers):
                habits.needed += 1
        elif same:
            habits.needless += 1
        else:
            habits.false += 1

    def save(self) -> None:
        sites = {site: astuple(habits) for site, habits in self._habits.items()}
        self._notes.set(NOTE, {"run": self._run, "head": sorted(self._head), "sites": sites})

    def _of(self, row: PageRow) -> ValidatorSupport:
        return self._habits.setdefault(row.site, ValidatorSupport())
