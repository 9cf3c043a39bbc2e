"""Decides whether an absent page is gone or changed, or its site only in trouble.

There is one rule. A loss counts at once if it is one of a few and the site is otherwise well, and else when the next
refresh finds the same. That the site is well is shown, template by template, by a *control* page that is still there.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field

from rrspider.crawl.failures import GONE
from rrspider.crawl.frontier.base import Entry
from rrspider.crawl.refresh.absences import Absence, Absences, without_query
from rrspider.crawl.refresh.known_pages import KnownPages, StandIn
from rrspider.crawl.refresh.notices import Notice, names_a_wall
from rrspider.errors import counted
from rrspider.junk import JunkKind
from rrspider.parsing.documents import Document, Unreadable, links_of
from rrspider.parsing.documents.empty_pages import is_shell
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import first_page, has_cursor, page_number
from rrspider.parsing.urls.shapes import impossible_beside, is_above, promises_return
from rrspider.state import PageRow, Verdict

FEW = 5  # items that may go at once, even if they are most of their template or site
SMALL_TEMPLATE = 3  # with fewer pages, it is no sign of trouble that all of them are absent
MAX_HOPS = 5
MAX_LANDINGS = 20  # that are remembered: absent pages lead to a few places
MIN_LISTED = 3  # links to a template's pages that make a page a list of them
UNANSWERED, OUT_OF_SCOPE = 0, -1  # in place of a status


@dataclass
class ProbeAnswer:
    url: str
    status: int = UNANSWERED
    location: str | None = None  # absolute
    document: Document | None = None
    junk: str | None = None  # its kind
    accepted: bool = False  # set by the removal check: it is the page after all, and is to be compared as usual


Check = Generator[str, ProbeAnswer, None]


@dataclass
class RemovalCheck:
    """Asks a site again for its absent pages, through the frontier, so that robots.txt and the site's pace hold."""

    known: KnownPages
    absences: Absences
    send_probe: Callable[[str], Entry]
    in_scope: Callable[[str], bool]
    remove: Callable[[PageRow], None]
    _landings: dict[str, ProbeAnswer] = field(default_factory=dict)
    _waiting: dict[int, Check] = field(default_factory=dict)  # by the identity of the entry that it waits for

    def start(self, site: str) -> None:
        self._go_on(self._check(site), None)

    def answer(self, entry: Entry, answer: ProbeAnswer | None = None) -> None:
        """Take in a probe's answer, or its lack of one. Only the first call for an entry counts."""
        if check := self._waiting.pop(id(entry), None):
            self._go_on(check, answer or ProbeAnswer(entry.lead.url))

    def _go_on(self, check: Check, answer: ProbeAnswer | None) -> None:
        with suppress(StopIteration):
            self._waiting[id(self.send_probe(check.send(answer) if answer else next(check)))] = check

    def _check(self, site: str) -> Check:
        """Check the site's absent pages. It yields each URL that is to be fetched, and is sent its answer."""
        by_template = self.absences.open_on(site)
        everything = [absence for absences in by_template.values() for absence in absences]
        site_wide = self._is_mass_loss(everything, self.known.count(site))
        targets = Counter(without_query(absence.target) for absence in everything if absence.target)
        kept = 0
        for template, absences in by_template.items():
            mass_loss = site_wide or self._is_mass_loss(absences, self.known.count(site, template))
            try:
                gone = yield from self._find_gone(absences, self.absences.control(site, template), targets, mass_loss)
            except Unreadable:  # a stored copy, under limits that were lowered since
                gone = set()
            for row, *_ in absences:
                if row.id in gone and row.verdict == Verdict.KEPT:
                    self.remove(row)
                elif self.absences.close(row.id) and row.verdict == Verdict.KEPT:
                    kept += 1
        if kept:
            why = "that gave another answer, with no proof of being gone. The next refresh asks again."
            self.known.state.site_stats[site].remark(f"Kept as before: {counted(kept, 'page')} {why}")

    def _is_mass_loss(self, absences: list[Absence], pages: int) -> bool:
        """Return whether these are most of so many pages, and more than a few things."""
        lost = [absence for absence in absences if absence.row.verdict == Verdict.KEPT]
        if 2 * len(lost) <= pages:
            return False
        if len(lost) > FEW or len(lost) == pages >= SMALL_TEMPLATE:
            return True
        emptied = any(absence.instead == StandIn.EMPTIED for absence in lost)
        return emptied or sum(len(self.known.state.pages.items(absence.row.id)) for absence in lost) > FEW

    def _find_gone(
        self, absences: list[Absence], control: PageRow | None, targets: Counter[str], mass_loss: bool
    ) -> Generator[str, ProbeAnswer, set[int]]:
        """Return the ids of the pages of one template that are gone. Those that are only changed are accepted."""
        must_wait = mass_loss and not any(absence.lasting for absence in absences)
        well = not must_wait and (yield from self._is_there(control))
        nowhere: ProbeAnswer | None = None
        certain, likely, steady = set(), set(), True
        for row, instead, target, lasting in absences:
            counts = lasting or (well and not mass_loss)
            alone = target is not None and targets[without_query(target)] == 1  # a wall is the same for all pages
            has_moved = instead == StandIn.MOVE and alone
            if instead == StandIn.MISSING:
                certain |= {row.id} if counts or self._is_superseded(row) else set()
                continue
            if instead == StandIn.EMPTIED and not lasting and self._is_before_others(row):
                continue
            if not (counts or has_moved):
                continue
            if nowhere is None and control and instead != StandIn.EMPTIED and self._is_like(control, row):
                nowhere = yield from self._follow(impossible_beside(control.url))
            answer = yield from self._follow(row.url)
            stayed = key_of(answer.url) == row.key
            if stayed and self._is_itself(row, answer):
                answer.accepted, steady = True, False
            elif self._is_shut(row, answer):
                continue
            elif has_moved and not stayed:
                certain.add(row.id)
            elif stayed and instead == StandIn.EMPTIED and answer.document:
                answer.accepted = self.known.stand_in(row, answer.document) == instead
            elif (instead == StandIn.MOVE and not stayed) or self._is_missing(row, answer, nowhere):
                likely |= {row.id} if counts and well else set()
            else:
                answer.accepted = stayed and instead == StandIn.PAGE and lasting and alone and not answer.junk
            if answer.accepted:
                self.absences.forget(row.id)
        return certain | likely if likely and steady and (yield from self._is_there(control)) else certain

    def _is_superseded(self, row: PageRow) -> bool:
        """Return whether it is a list's page under an old cursor, and the list has since been read from its start."""
        first = self.known.state.pages.get(first_page(row.key)) if has_cursor(row.key) else None
        return first is not None and first.run > row.run and not self.absences.has(first.id)

    def _is_before_others(self, row: PageRow) -> bool:
        """Return whether a later page of its list still has records. A list that shrinks empties from its end."""
        query = "SELECT key, id FROM totals JOIN pages ON id = page WHERE list = ? AND records AND verdict = ?"
        others = self.known.state.db.execute(query, (first_page(row.key), Verdict.KEPT)).fetchall()
        return any(page_number(key) > page_number(row.key) and not self.absences.has(page) for key, page in others)

    def _is_like(self, control: PageRow, row: PageRow) -> bool:
        """Return whether a wall in front of the page would be in front of the control page too."""
        return control.template == row.template or self.known.count(row.site, row.template) < SMALL_TEMPLATE

    def _is_there(self, row: PageRow | None) -> Generator[str, ProbeAnswer, bool]:
        return row is not None and self._is_itself(row, (yield from self._follow(row.url)))

    def _follow(self, url: str) -> Generator[str, ProbeAnswer, ProbeAnswer]:
        """Return the answer at the end of the redirects."""
        asked = [key_of(url)]
        answer = yield url
        while (target := answer.location) and len(asked) <= MAX_HOPS:
            key = key_of(target)
            if not self.in_scope(target):
                return ProbeAnswer(target, OUT_OF_SCOPE)
            answer = self._landings.get(key) or (yield target)
            if key not in asked and not answer.location:
                if len(self._landings) >= MAX_LANDINGS:
                    del self._landings[next(iter(self._landings))]
                self._landings[key] = answer
            asked.append(key)
        return answer

    def _is_itself(self, row: PageRow, answer: ProbeAnswer) -> bool:
        document = answer.document
        return document is not None and not answer.junk and not self.known.stand_in(row, document)

    def _is_shut(self, row: PageRow, answer: ProbeAnswer) -> bool:
        """Return whether the answer is an error, a challenge, a login or a promise to be back."""
        if answer.status in GONE:
            return False
        if answer.junk == JunkKind.BLOCKED or (answer.url != row.url and names_a_wall(answer.url)):
            return True
        if answer.document is None:
            return answer.status != OUT_OF_SCOPE or promises_return(answer.url, row.url)
        notice = Notice.of(answer.document, self.known.document(row))
        if notice.is_missing or self._is_known(row, answer):
            return notice.asks_password and not is_above(answer.url, row.url)
        empty = answer.junk not in (None, JunkKind.ERROR) or is_shell(answer.document)
        return notice.is_passing or empty or promises_return(answer.url, row.url)

    def _is_known(self, row: PageRow, answer: ProbeAnswer) -> bool:
        """Return whether it is one of the site's other pages as we know it, whose words are then no notice."""
        other = self.known.state.pages.get(key_of(answer.url))
        if other is None or other.id == row.id or other.verdict != Verdict.KEPT:
            return False
        return self._is_itself(other, answer) and not promises_return(answer.url, row.url)

    def _is_missing(self, row: PageRow, answer: ProbeAnswer, nowhere: ProbeAnswer | None) -> bool:
        """Return whether it says so, is what an impossible URL gets, or is the home page or a list of such pages."""
        document, redirected = answer.document, key_of(answer.url) != row.key
        if document is None:
            return answer.status in GONE
        if redirected and not answer.junk and is_above(answer.url, row.url):
            return True
        if self._is_itself(row, answer):
            return False
        usual = self.known.document(row)
        notice = Notice.of(document, usual)
        if notice.is_missing or (nowhere and nowhere.document and notice.is_like(Notice.of(nowhere.document, usual))):
            return True
        return redirected and not answer.junk and self._lists(document, usual, row)

    def _lists(self, document: Document, usual: Document, row: PageRow) -> bool:
        keys = {key_of(link.url) for link in links_of(document)} - {key_of(link.url) for link in links_of(usual)}
        others = filter(None, map(self.known.state.pages.get, keys))
        return sum(other.template == row.template for other in others) >= MIN_LISTED
