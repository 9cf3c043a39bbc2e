"""Fit the weights of a page's parts, and print them as JSON. What they drop goes to standard error.

    python training/junk/fit_weights.py REAL.jsonl.xz [MORE.jsonl...] > rrspider/data/junk-weights.json

Each page's evidence comes from counts that were made without its site. The weights are a logistic regression on that
evidence, kept from being negative so that a word for junk never counts against it. Each real junk page is also fitted
with paragraphs of a good page appended, so that the weights rest on what such padding leaves alone.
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
from rrspider.junk.bayes import MIN_EVIDENCE, Bayes
from rrspider.junk.features import MAX_LINE, PARTS
from rrspider.junk.model import KINDS_OF, JunkFamily
from rrspider.junk.training import Example, read_examples, read_pages, train
from rrspider.junk.visible_text import Outline
from rrspider.parsing.documents import Node

FOLDS = 8
WORTH = {"real": 1.0, "padded": 0.4, "more": 0.1}  # of a page in the fit, by where it is from
JUNK_WORTH = {"notices": 1.0, "spam": 3.0}  # spam is rare among the real pages
RIDGE = 1.0
MOST_LOST = 0.0015  # the share of the real good pages that one family may drop


class Page(NamedTuple):
    origin: str  # a key of WORTH
    example: Example

    @property
    def fold(self) -> int:
        """The layouts of one written text, NAME.0 to NAME.2, stay together, like a manual's pages in one language."""
        site = self.example.site
        return zlib.crc32((site.partition(".")[0] if self.origin == "more" else site).encode()) % FOLDS


def real_pages(path: Path) -> Iterator[Page]:
    junk, passages, rng = [], [], Random(0)
    for document, kind, site in read_pages(path):
        yield Page("real", Example(features_of(document), kind, site))
        if kind is not JunkKind.OK:
            junk.append((document, kind, site))
        elif len(prose := [block for block in Outline(document).blocks() if len(block) > MAX_LINE]) >= 3:
            passages.append([Node("p", {}, [paragraph]) for paragraph in prose])
    for document, kind, site in junk:
        body = Node("body", {}, [*document.body.children, *rng.choice(passages)])
        yield Page("padded", Example(features_of(replace(document, body=body)), kind, site))


def evidence_of(pages: list[Page]) -> np.ndarray:
    """Return the unweighted points by family, page, part, and side: for junk and against."""
    families = [JunkFamily(kinds, 0.0, dict.fromkeys(PARTS, (1.0, 1.0))) for kinds in KINDS_OF.values()]
    points = np.zeros((len(families), len(pages), len(PARTS), 2))
    for fold in range(FOLDS):
        bayes = Bayes(
            train([page.example for page in pages if page.fold != fold and page.origin != "padded"]), families
        )
        for row in (row for row, page in enumerate(pages) if page.fold == fold):
            for place, family in enumerate(families):
                sums = {part: [0.0, 0.0] for part in PARTS}
                for one in bayes.evidence(pages[row].example.features, family):
                    sums[one.part][one.points < 0] += one.points
                points[place, row] = list(sums.values())
    return points


def fit(points: np.ndarray, is_junk: np.ndarray, worth: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the weights and the prior. scikit-learn's logistic regression has no bounds."""

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        weights, scores = values[:-1], points @ values[:-1] + values[-1]
        errors = worth * (expit(scores) - is_junk)
        total = worth @ (np.logaddexp(0, scores) - is_junk * scores) + RIDGE * weights @ weights
        return total, np.append(errors @ points + 2 * RIDGE * weights, errors.sum())

    count = points.shape[1]
    values = minimize(loss, np.zeros(count + 1), jac=True, bounds=[(0, None)] * count + [(None, None)]).x
    return values[:-1].round(2), values[-1]


def main(real: Path, *more: Path) -> None:
    pages = [*real_pages(real), *(Page("more", example) for path in more for example in read_examples(path))]
    origins, kinds = np.array([page.origin for page in pages]), np.array([page.example.kind for page in pages])
    dropped, lines = np.zeros(len(pages), bool), []
    for (name, own), points in zip(KINDS_OF.items(), evidence_of(pages), strict=True):
        flat, is_junk = points.reshape(len(pages), -1), np.isin(kinds, own)
        worth = np.array([WORTH[origin] for origin in origins]) * np.where(
            is_junk, JUNK_WORTH[name], kinds == JunkKind.OK
        )
        weights, prior = fit(flat, is_junk, worth)
        good = (flat @ weights)[(origins == "real") & (kinds == JunkKind.OK)]
        prior = round(min(prior, -np.quantile(good, 1 - MOST_LOST)), 2)
        words_for_junk = points[:, :, 0] @ (weights[::2] * (np.array(PARTS) != "shape"))
        dropped |= (flat @ weights + prior > 0) & (words_for_junk >= MIN_EVIDENCE)
        family = {"prior": prior, **dict(zip(PARTS, weights.reshape(-1, 2).tolist(), strict=True))}
        lines.append(f'"{name}": {json.dumps(family)}')
    print("{", ",\n".join(lines), "}", sep="\n")
    for origin in WORTH:
        for kind in JunkKind:
            if len(verdicts := dropped[(origins == origin) & (kinds == kind)]):
                print(f"{origin:7} {kind:12} dropped {verdicts.sum():4} of {len(verdicts):4}", file=sys.stderr)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
