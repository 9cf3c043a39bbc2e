"""Fit the weights of a page's parts, and print them as JSON. The cross-validated figures go to standard error.

    python training/junk/fit_weights.py REAL.jsonl.xz... MORE.jsonl... > rrspider/data/junk-weights.json

Each page's evidence comes from counts that were made without its site. The weights are a logistic regression on that
evidence, kept from being negative so that a word for junk never counts against it. Real junk is fitted in two more
ways, so that the weights rest on what holds on new sites:

- padded, with paragraphs of a good page appended;
- unfamiliar, by counts without the model-written spam, whose topics were chosen with the real spam in view.
"""

from __future__ import annotations

import json
import sys
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from rrspider.junk import JunkKind, features_of
from rrspider.junk.bayes import MIN_EVIDENCE, PROOF, Bayes
from rrspider.junk.features import MAX_LINE, PARTS
from rrspider.junk.model import KINDS_OF, JunkFamily
from rrspider.junk.training import Example, read_examples, read_pages, train
from rrspider.junk.visible_text import Outline
from rrspider.parsing.documents import Node

FOLDS = 8
WORTH = {"real": 1.0, "padded": 0.4, "unfamiliar": 0.25, "patterned": 2.0, "more": 0.1}  # of a page in the fit
JUNK_WORTH = {"notices": 1.0, "spam": 3.0}  # spam is rare among the real pages
RIDGE = 1.0
MOST_LOST = {"notices": 0.0015, "spam": 0.0007}  # the share of the real good pages that one family may drop


class Page(NamedTuple):
    origin: str  # a key of WORTH
    example: Example

    @property
    def fold(self) -> int:
        """The layouts of one written text, NAME.0 to NAME.2, stay together, like a manual's pages in one language."""
        site = self.example.site
        return zlib.crc32((site.partition(".")[0] if self.origin == "more" else site).encode()) % FOLDS

    def is_counted(self, *, written_spam: bool) -> bool:
        if self.origin == "more":
            return written_spam or self.example.kind is not JunkKind.SPAM
        return self.origin in ("real", "patterned")


def pages_in(path: Path) -> Iterator[Page]:
    if path.suffix != ".xz":
        yield from (Page("patterned" if "patterned" in path.name else "more", one) for one in read_examples(path))
        return
    junk, passages, rng = [], [], Random(0)
    for document, example in read_pages(path):
        yield Page("real", example)
        if example.kind is JunkKind.SPAM:
            yield Page("unfamiliar", example)
        if example.kind is not JunkKind.OK:
            junk.append((document, example))
        elif len(prose := [block for block in Outline(document).blocks() if len(block) > MAX_LINE]) >= 3:
            passages.append([Node("p", {}, [paragraph]) for paragraph in prose])
    for document, example in junk:
        body = Node("body", {}, [*document.body.children, *rng.choice(passages)])
        yield Page("padded", example._replace(features=features_of(replace(document, body=body))))


def evidence_of(pages: list[Page]) -> np.ndarray:
    """Return the unweighted points by family, page, part, and side: for junk and against."""
    weights = dict.fromkeys(PARTS, (1.0, 1.0))
    families = [
        JunkFamily(kinds, 0.0, weights if name == "spam" else weights | {"style": (0.0, 0.0)})
        for name, kinds in KINDS_OF.items()
    ]
    points = np.zeros((len(families), len(pages), len(PARTS), 2))
    for fold in range(FOLDS):
        for is_familiar in (True, False):
            counted = [one.example for one in pages if one.fold != fold and one.is_counted(written_spam=is_familiar)]
            bayes = Bayes(train(counted), families)
            for row, page in enumerate(pages):
                if page.fold == fold and is_familiar == (page.origin != "unfamiliar"):
                    points[:, row] = [_sums(bayes, page, family) for family in families]
    return points


def _sums(bayes: Bayes, page: Page, family: JunkFamily) -> list[list[float]]:
    sums = {part: [0.0, 0.0] for part in PARTS}
    for one in bayes.evidence(page.example.features, family):
        sums[one.part][0 if one.points > 0 else 1] += one.points
    return list(sums.values())


def fit(
    points: np.ndarray, is_junk: np.ndarray, worth: np.ndarray, is_good: np.ndarray, most_lost: float
) -> tuple[np.ndarray, float]:
    """Return the weights, and a prior that loses few of the good pages. scikit-learn's regression has no bounds."""

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, scores = values[:-1], points @ values[:-1] + values[-1]
        errors = worth * (expit(scores) - is_junk)
        total = worth @ (np.logaddexp(0, scores) - is_junk * scores) + RIDGE * weights @ weights
        return total, np.append(errors @ points + 2 * RIDGE * weights, errors.sum())

    count = points.shape[1]
    values = minimize(loss, np.zeros(count + 1), jac=True, bounds=[(0, None)] * count + [(None, None)]).x
    weights = values[:-1].round(2)
    return weights, round(min(values[-1], -np.quantile(points[is_good] @ weights, 1 - most_lost)), 2)


def report(pages: list[Page], evidence: np.ndarray) -> None:
    """Print the weights from all pages, and what is dropped by weights that were fitted without the page's fold."""
    origins, kinds = np.array([page.origin for page in pages]), np.array([page.example.kind for page in pages])
    folds, is_good = np.array([page.fold for page in pages]), (origins == "real") & (kinds == JunkKind.OK)
    dropped, lines = np.zeros(len(pages), bool), []
    for (name, own), points in zip(KINDS_OF.items(), evidence, strict=True):
        flat, is_junk = points.reshape(len(pages), -1), np.isin(kinds, own)
        worth = np.array([WORTH[origin] for origin in origins])
        worth *= np.where(is_junk, JUNK_WORTH[name], kinds == JunkKind.OK)
        if name != "spam":
            worth[origins == "patterned"] = 0  # they teach style, by which no notice is judged
        for fold in range(FOLDS):
            weights, prior = fit(
                *(column[folds != fold] for column in (flat, is_junk, worth, is_good)), MOST_LOST[name]
            )
            for_junk = points[:, :, 0] @ (weights[::2] * [PROOF.get(part, 1.0) for part in PARTS])
            dropped |= (folds == fold) & (flat @ weights + prior > 0) & (for_junk >= MIN_EVIDENCE)
        weights, prior = fit(flat, is_junk, worth, is_good, MOST_LOST[name])
        family = {"prior": prior, **dict(zip(PARTS, weights.reshape(-1, 2).tolist(), strict=True))}
        lines.append(f'"{name}": {json.dumps(family)}')
    print("{", ",\n".join(lines), "}", sep="\n")
    for origin in WORTH:
        for kind in JunkKind:
            if len(verdicts := dropped[(origins == origin) & (kinds == kind)]):
                print(f"{origin:10} {kind:12} dropped {verdicts.sum():4} of {len(verdicts):4}", file=sys.stderr)


if __name__ == "__main__":
    labelled = [page for name in sys.argv[1:] for page in pages_in(Path(name))]
    report(labelled, evidence_of(labelled))
