"""Decides whether a page that answers with something else is gone, or its site only unavailable for now.

A removed page and a site in trouble can give the very same answer. What tells them apart is asked for at the end of a
refresh, template by template: a *witness* (a page like it that is still there), a URL that cannot exist, each absent
page once more, and the witness again.
"""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from rrspider.crawl.failures import GONE
from rrspider.crawl.refresh.notices import Notice, names_a_wall
from rrspider.junk import Kind
from rrspider.parsing.documents import Document, Unreadable, links_of
from rrspider.parsing.documents.empty_pages import is_shell
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.redirects import impossible_beside, is_above, promises_return
from rrspider.state import State
from rrspider.state.pages import PageRow, Pages, Verdict
from rrspider.terminal import counted

SMALL_TEMPLATE = 3  # with fewer pages, any of the site's may stand witness

MAX_HOPS = 5
MAX_LANDINGS = 20  # that are remembered: absent pages lead to a few places
MIN_LISTED = 3  # links to a template's pages that make a page a list of them
FEW = 5  # pages that may go at once, even if they are most of their template
UNANSWERED, OUT_OF_SCOPE = 0, -1  # in place of a status


class Instead(IntEnum):
    JUNK = 1  # or an empty shell
    REDIRECT = 2
    MOVE = 3  # a redirect for good
    PAGE = 4  # which has little of what this one had


class Absence(NamedTuple):
    row: PageRow
    instead: Instead
    target: str | None  # of a redirect
    lasting: bool  # an earlier refresh found it absent too


class Absences:
    def __init__(self, db: sqlite3.Connection, since: int, run: int) -> None:
        """Only the pages of run `since` and later are known."""
        self._db = db
        self._since = since
        self._run = run

    def note(self, page: int, instead: Instead, target: str | None = None) -> None:
        self._db.execute(
            "INSERT INTO absences VALUES (:page, :instead, :target, :run, 1)"
            " ON CONFLICT DO UPDATE SET instead = :instead, target = :target, open = 1",
            {"page": page, "instead": instead, "target": target, "run": self._run},
        )

    def forget(self, page: int) -> None:
        self._db.execute("DELETE FROM absences WHERE page = ?", (page,))

    def clear(self) -> None:
        self._db.execute("DELETE FROM absences")

    def close(self, page: int) -> bool:
        """It has been asked about. Returns whether it is still absent."""
        return self._db.execute("UPDATE absences SET open = 0 WHERE page = ?", (page,)).rowcount > 0

    def open_sites(self) -> list[str]:
        query = "SELECT DISTINCT site FROM absences JOIN pages ON id = page WHERE open"
        return [site for (site,) in self._db.execute(query)]

    def open_on(self, site: str) -> dict[str, list[Absence]]:
        """By template."""
        query = "SELECT key, instead, target, first_run FROM absences JOIN pages ON id = page WHERE open AND site = ?"
        found: dict[str, list[Absence]] = {}
        for key, instead, target, first_run in self._db.execute(query, (site,)).fetchall():
            row = Pages(self._db).get(key)
            assert row is not None
            found.setdefault(str(row.template), []).append(
                Absence(row, Instead(instead), target, first_run < self._run)
            )
        return found

    def size_of(self, template: str) -> int:
        query = "SELECT COUNT(*) FROM pages WHERE template = ? AND verdict = ? AND run >= ?"
        return int(self._db.execute(query, (template, Verdict.KEPT, self._since)).fetchone()[0])

    def witness(self, site: str, template: str) -> PageRow | None:
        """Of the template's pages that are not absent, the one that was seen last."""
        row = self._db.execute(
            "SELECT key FROM pages WHERE site = ? AND (template = ? OR ?) AND verdict = ? AND run >= ?"
            " AND id NOT IN (SELECT page FROM absences)"
            " ORDER BY MAX(fetched_at, IFNULL((SELECT MAX(at) FROM visits WHERE page = id), 0)) DESC LIMIT 1",
            (site, template, self.size_of(template) < SMALL_TEMPLATE, Verdict.KEPT, self._since),
        ).fetchone()
        return Pages(self._db).get(row[0]) if row else None


@dataclass
class Answer:
    url: str
    status: int = UNANSWERED
    location: str | None = None  # absolute
    document: Document | None = None
    junk: str | None = None  # its kind
    stands: bool = False  # set by the removal check: it is the page after all, and is to be compared as usual


Asking = Generator[str, Answer, Answer]
Hearing = Generator[str, Answer, None]


@dataclass
class RemovalCheck:
    state: State
    absences: Absences
    copy_of: Callable[[PageRow], Document]
    is_displaced: Callable[[PageRow, Document], bool]
    in_scope: Callable[[str], bool]
    bury: Callable[[PageRow], None]
    _landings: dict[str, Answer] = field(default_factory=dict)

    def hearing(self, site: str) -> Hearing:
        """Yields each URL that is to be fetched, and is sent its answer."""
        kept = 0
        for template, absences in self.absences.open_on(site).items():
            try:
                gone = yield from self._hear(site, template, absences)
            except Unreadable:  # a stored copy, under limits that were lowered since
                gone = set()
            for absence in absences:
                if absence.row.id in gone:
                    self.absences.forget(absence.row.id)
                    if absence.row.verdict == Verdict.KEPT:
                        self.bury(absence.row)
                elif self.absences.close(absence.row.id):
                    kept += absence.row.verdict == Verdict.KEPT
        if kept:
            remark = f"Kept as before: {counted(kept, 'page')} that gave another answer, with no proof of being gone."
            self.state.site_stats[site].remark(remark)

    def _hear(self, site: str, template: str, absences: list[Absence]) -> Generator[str, Answer, set[int]]:
        witness = self.absences.witness(site, template)
        sound = witness is not None and self._is_itself(witness, (yield from self._follow(witness.url)))
        leaving = sum(absence.row.verdict == Verdict.KEPT for absence in absences)
        exodus = leaving > max(FEW, self.absences.size_of(template) / 2)
        targets = Counter(_place(absence.target) for absence in absences if absence.target)
        nowhere: Answer | None = None
        moved, missing, steady = set(), set(), True
        for row, instead, target, lasting in absences:
            alone = instead == Instead.MOVE and targets[_place(target or "")] == 1
            provable = sound and (lasting or not exodus)
            if not (provable or alone or instead == Instead.PAGE):
                continue
            nowhere = nowhere or (yield from self._follow(impossible_beside((witness or row).url)))
            answer = yield from self._follow(row.url)
            stayed = key_of(answer.url) == row.key
            if stayed and self._is_itself(row, answer):
                answer.stands, steady = True, False
            elif self._is_shut(row, answer):
                continue
            elif alone and not stayed:
                moved.add(row.id)
            elif (instead == Instead.MOVE and not stayed) or self._is_missing(row, answer, nowhere):
                missing |= {row.id} if provable else set()
            else:
                answer.stands = stayed and instead == Instead.PAGE and not answer.junk
            if answer.stands:
                self.absences.forget(row.id)
        if missing and steady and witness and self._is_itself(witness, (yield from self._follow(witness.url))):
            return moved | missing
        return moved

    def _follow(self, url: str) -> Asking:
        """The answer at the end of the redirects."""
        asked = [key_of(url)]
        answer = yield url
        while (target := answer.location) and len(asked) <= MAX_HOPS:
            key = key_of(target)
            if not self.in_scope(target):
                return Answer(target, OUT_OF_SCOPE)
            answer = self._landings.get(key) or (yield target)
            if key not in asked and not answer.location:
                if len(self._landings) >= MAX_LANDINGS:
                    del self._landings[next(iter(self._landings))]
                self._landings[key] = answer
            asked.append(key)
        return answer

    def _is_itself(self, row: PageRow, answer: Answer) -> bool:
        document = answer.document
        return document is not None and not answer.junk and not self.is_displaced(row, document)

    def _is_shut(self, row: PageRow, answer: Answer) -> bool:
        """Whether the answer is an error, a challenge, a login or a promise to be back."""
        if answer.status in GONE:
            return False
        if answer.junk == Kind.BLOCKED or (answer.url != row.url and names_a_wall(answer.url)):
            return True
        if answer.document is None:
            return answer.status != OUT_OF_SCOPE or promises_return(answer.url, row.url)
        notice = Notice.of(answer.document, self.copy_of(row))
        if notice.is_missing or self._is_known(row, answer):
            return notice.asks_password and not is_above(answer.url, row.url)
        empty = answer.junk not in (None, Kind.ERROR) or is_shell(answer.document)
        return notice.is_passing or empty or promises_return(answer.url, row.url)

    def _is_known(self, row: PageRow, answer: Answer) -> bool:
        """Whether it is one of the site's other pages as we know it, whose words are then no notice."""
        other = self.state.pages.get(key_of(answer.url))
        if other is None or other.id == row.id or other.verdict != Verdict.KEPT:
            return False
        return self._is_itself(other, answer) and not promises_return(answer.url, row.url)

    def _is_missing(self, row: PageRow, answer: Answer, nowhere: Answer) -> bool:
        """It says so, it is what a URL that cannot exist gets, or it is the home page or a list of such pages."""
        document, redirected = answer.document, key_of(answer.url) != row.key
        if document is None:
            return answer.status in GONE
        if redirected and not answer.junk and is_above(answer.url, row.url):
            return True
        if self._is_itself(row, answer):
            return False
        usual = self.copy_of(row)
        notice = Notice.of(document, usual)
        if notice.is_missing or (nowhere.document is not None and notice.is_like(Notice.of(nowhere.document, usual))):
            return True
        return redirected and not answer.junk and self._lists(document, usual, row)

    def _lists(self, document: Document, usual: Document, row: PageRow) -> bool:
        keys = {key_of(link.url) for link in links_of(document)} - {key_of(link.url) for link in links_of(usual)}
        others = filter(None, map(self.state.pages.get, keys))
        return sum(other.template == row.template for other in others) >= MIN_LISTED


def _place(url: str) -> str:
    return url.partition("?")[0]
