"""Explains the verdicts on stored pages, and applies a user's mark to them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from random import Random

from rrspider.errors import plain
from rrspider.extraction import Extracted, Extractor, Options, items_of
from rrspider.junk import Counts, Judge, Judgement, JunkKind, Mark, Neighbours, features_of
from rrspider.junk.bayes import WordEvidence
from rrspider.junk.judge import is_exempt, judge_for, save_mark
from rrspider.parsing.documents import Document, Limits, Reader, Unreadable
from rrspider.parsing.urls import key_of, site_of
from rrspider.state import PageRow, State, Verdict

NEIGHBOURS = 24  # kept pages that show which words the whole site has

FOR_JUNK, AGAINST = 15, 8  # rows
MIN_POINTS = 0.02
_ROW = "{:<8} {:>7} {:>7} {:>9} {:>7}  {}"  # the word goes last: wide characters would shift the columns


class JunkReview:
    def __init__(self, state: State, counts: Counts, threshold: float, options: Options, limits: Limits) -> None:
        self._state = state
        self._counts, self._threshold, self._options = counts, threshold, options
        self._reader = Reader(limits)
        self.judge: Judge = judge_for(state, counts, threshold)

    def document(self, row: PageRow) -> Document:
        """Return the parsed page. Raises `Unreadable`."""
        return self._state.pages.document(row, self._reader)

    def company(self, document: Document) -> Neighbours:
        site = site_of(document.url)
        kept = sum(n for name, _, verdict, n in self._state.pages.counts() if (name, verdict) == (site, Verdict.KEPT))
        with closing(Extractor(self._state, self._options, background=False)) as extractor:
            return Neighbours(kept, extractor.support(document))

    def mark(self, row: PageRow, *, junk: bool) -> list[PageRow]:
        """Learn from the page, and return the stored pages whose verdict that changed. Raises `Unreadable`."""
        features = features_of(self.document(row))
        kind = self.judge.bayes.kind(features, self.judge.bayes.score(features)[1]) if junk else JunkKind.OK
        others = [other for other in self._state.pages.rows(Verdict.KEPT, site=row.site) if other.id != row.id]
        sample = Random(0).sample(others, min(len(others), NEIGHBOURS))
        neighbours = [features_of(document) for _, document in self._documents(sample)]
        save_mark(self._state, row.key, Mark.of(kind, features, neighbours))
        self.judge = judge_for(self._state, self._counts, self._threshold)
        if junk:
            return self._drop([row, *others] if row.verdict in (Verdict.KEPT, Verdict.PENDING) else others, row)
        return self._restore(self._state.pages.rows(Verdict.JUNK), row)

    def _drop(self, rows: Iterable[PageRow], marked: PageRow) -> list[PageRow]:
        """Drop the pages like the marked one. The others were kept with their company in view."""
        dropped = []
        for row, document in self._documents(rows):
            judgement = self.judge.judge(document)
            if row.id == marked.id or judgement.mark == marked.key:
                self._state.pages.judge(row.id, Verdict.JUNK, judgement.score)
                dropped.append(row)
        return dropped

    def _restore(self, rows: Iterable[PageRow], marked: PageRow) -> list[PageRow]:
        restored = []
        with closing(Extractor(self._state, self._options, background=False)) as extractor:
            for row, document in self._documents(rows):
                if row.id == marked.id or not self.judge.judge(document).is_junk:
                    self._state.pages.judge(row.id, Verdict.PENDING)
                    self._settle(extractor.add(document, row))
                    restored.append(row)
            self._settle(extractor.flush())
            extractor.save()
        return restored

    def _settle(self, results: list[Extracted]) -> None:
        for extracted in results:
            row = extracted.ticket
            items = items_of(extracted, row.fetched_at, records=self._options.records)
            self._state.pages.settle(row.id, extracted.template, extracted.layout, items)

    def _documents(self, rows: Iterable[PageRow]) -> Iterator[tuple[PageRow, Document]]:
        for row in rows:
            with suppress(Unreadable):  # under limits that were lowered since
                yield row, self.document(row)


def explain(judge: Judge, document: Document, judgement: Judgement) -> Iterator[str]:
    features = features_of(document)
    _, family = judge.bayes.score(features)
    telling = (one for one in judge.bayes.evidence(features, family) if abs(one.points) >= MIN_POINTS)
    ranked = sorted(telling, key=lambda one: -one.points)
    shown = [one for one in ranked[:FOR_JUNK] if one.points > 0] + [one for one in ranked[-AGAINST:] if one.points < 0]
    shown += [one for one in ranked[FOR_JUNK:] if one.part == "style" and one.points > 0]
    rest = judgement.score - family.prior - sum(one.points for one in shown)
    yield plain(_verdict(judge, document, judgement))
    yield ""
    yield _ROW.format("part", "in junk", "in good", "log ratio", "points", "evidence")
    yield from map(_row, shown)
    for points, name in ((rest, "(all the rest)"), (family.prior, "(prior)"), (judgement.score, "(score)")):
        yield _ROW.format("", "", "", "", f"{points:+.2f}", name)
    yield ""
    yield f"Counts are training pages; junk here is: {', '.join(family.kinds)}."


def _verdict(judge: Judge, document: Document, judgement: Judgement) -> str:
    verdict = f"junk ({judgement.kind})" if judgement.is_junk else "ok"
    if judgement.mark:
        cause = "you marked it" if judgement.mark == key_of(document.url) else f"it is like {judgement.mark}, as marked"
        return f"{verdict}: {cause}; score {judgement.score:.2f}"
    if is_exempt(document):
        return f"{verdict}: a {document.kind} document is dropped only if you mark it"
    if suspicion := judgement.suspicion:
        lowered = f"threshold {judge.threshold:g} - {suspicion.points:g} because {suspicion.reason}"
        return f"{verdict}: score {judgement.score:.2f}, {lowered}"
    if not judgement.is_junk and judgement.score > judge.threshold + judgement.credit:
        return f"{verdict}: score {judgement.score:.2f}, but too little of it speaks for junk"
    credit = f" + {judgement.credit:.2f} for the good pages around it" if judgement.credit else ""
    return f"{verdict}: score {judgement.score:.2f}, threshold {judge.threshold:g}{credit}"


def _row(one: WordEvidence) -> str:
    return _ROW.format(one.part, one.junk, one.good, f"{one.log_ratio:+.2f}", f"{one.points:+.2f}", plain(one.word))
