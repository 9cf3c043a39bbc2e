"""Whether a page that answers with something else is gone, or its site only shut for now.

A removed page and a site in trouble can give the very same answer. What tells them apart is asked for at the end of a
refresh, template by template: a *witness* (a page like it that is still there), a URL that cannot exist, each absent
page once more, and the witness again.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator
from dataclasses import dataclass, field

from rrspider.crawl.trouble import GONE
from rrspider.documents import Document, Unreadable, links_of
from rrspider.documents.symptoms import is_shell
from rrspider.freshness.notices import Notice, names_a_wall
from rrspider.spam import Kind
from rrspider.state import PageRow, State, Verdict
from rrspider.state.absences import Absence, Absences, Instead
from rrspider.terminal import counted
from rrspider.urls import key_of
from rrspider.urls.kinship import impossible_beside, is_above, promises_return

MAX_HOPS = 5
MAX_LANDINGS = 20  # that are remembered: absent pages lead to a few places
MIN_LISTED = 3  # links to a template's pages that make a page a list of them
FEW = 5  # pages that may go at once, even if they are most of their template
UNANSWERED, OUT_OF_SCOPE = 0, -1  # in place of a status


@dataclass
class Answer:
    url: str
    status: int = UNANSWERED
    location: str | None = None  # absolute
    document: Document | None = None
    junk: str | None = None  # its kind
    stands: bool = False  # set by the inquest: it is the page after all, and is to be compared as usual


Asking = Generator[str, Answer, Answer]
Hearing = Generator[str, Answer, None]


@dataclass
class Inquest:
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
            self.state.ledger[site].remark(remark)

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
