"""Why a page is junk or not, as a table of its telling words."""

from __future__ import annotations

from collections.abc import Iterator

from rrspider.junk import Judge, Judgement, features_of
from rrspider.junk.bayes import WordEvidence
from rrspider.junk.judge import is_exempt
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import key_of
from rrspider.terminal import plain

FOR_JUNK, AGAINST = 15, 8  # rows
_ROW = "{:<8} {:>7} {:>7} {:>9} {:>7}  {}"  # the word goes last: wide characters would shift the columns


def explain(judge: Judge, document: Document, judgement: Judgement) -> Iterator[str]:
    features = features_of(document)
    _, family = judge.bayes.score(features)
    ranked = sorted(judge.bayes.evidence(features, family), key=lambda one: -one.points)
    shown = [one for one in ranked[:FOR_JUNK] if one.points > 0] + [one for one in ranked[-AGAINST:] if one.points < 0]
    rest = judgement.score - family.prior - sum(one.points for one in shown)
    yield plain(_verdict(judge, document, judgement))
    yield ""
    yield _ROW.format("part", "in junk", "in good", "log ratio", "points", "word")
    yield from map(_row, shown)
    for points, name in ((rest, "(all other words)"), (family.prior, "(prior)"), (judgement.score, "(score)")):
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
    if not judgement.is_junk and judgement.score > judge.threshold + judgement.credit:
        return f"{verdict}: score {judgement.score:.2f}, but too few of its words speak for junk"
    credit = f" + {judgement.credit:.2f} for the good pages around it" if judgement.credit else ""
    return f"{verdict}: score {judgement.score:.2f}, threshold {judge.threshold:g}{credit}"


def _row(one: WordEvidence) -> str:
    return _ROW.format(one.part, one.junk, one.good, f"{one.log_ratio:+.2f}", f"{one.points:+.2f}", plain(one.word))
