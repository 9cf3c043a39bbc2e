"""From labelled pages to counts, with scikit-learn. A crawl never imports this."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from rrspider.errors import ArgumentError
from rrspider.spam.bayes import ALPHA
from rrspider.spam.counts import KINDS, Counts, Kind, Row
from rrspider.spam.features import Features

MIN_SITES = 3  # a word of fewer sites says little about the next, and may be someone's name


class Example(NamedTuple):
    features: Features
    kind: Kind
    site: str


def train(examples: Sequence[Example]) -> Counts:
    """Raises `ArgumentError`."""
    if {example.kind is Kind.OK for example in examples} != {True, False}:
        raise ArgumentError('training needs both pages labelled "junk" and pages labelled "ok"')
    counts = Counts.of({part: _count(part, examples) for part in examples[0].features})
    if not any(counts.total("text")):
        raise ArgumentError(f"too few pages to train on: no word stands on {MIN_SITES} sites")
    return counts


def _count(part: str, examples: Sequence[Example]) -> dict[str, Row]:
    words = _widespread(part, examples)
    if not words:
        return {}
    matrix = CountVectorizer(analyzer=list, vocabulary=words).transform(one.features[part] for one in examples)
    labels = [KINDS.index(example.kind) for example in examples]
    model = MultinomialNB(alpha=ALPHA, fit_prior=False).partial_fit(matrix, labels, classes=range(len(KINDS)))
    return dict(zip(words, map(tuple, model.feature_count_.T.astype(int).tolist()), strict=True))


def _widespread(part: str, examples: Sequence[Example]) -> list[str]:
    by_site: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        by_site[example.site] |= example.features[part]
    sites = Counter(word for words in by_site.values() for word in words)
    return sorted(word for word, count in sites.items() if count >= MIN_SITES)
