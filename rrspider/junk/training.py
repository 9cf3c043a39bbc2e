"""Reads files of labelled pages, and trains a model on them with scikit-learn. A crawl never imports this."""

from __future__ import annotations

import gzip
import json
import lzma
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from rrspider.errors import ArgumentError
from rrspider.junk.bayes import ALPHA
from rrspider.junk.features import PARTS, Features, features_of
from rrspider.junk.model import KINDS, Counts, JunkKind, Row
from rrspider.parsing.documents import Document, Unreadable, parse
from rrspider.parsing.urls import site_of

MIN_SITES = 3  # a word of fewer sites says little about the next, and may be someone's name

_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open}


class Example(NamedTuple):
    features: Features
    kind: JunkKind
    site: str


def train(examples: Sequence[Example]) -> Counts:
    """Count the words of labelled examples. Raises `ArgumentError`."""
    if {example.kind is JunkKind.OK for example in examples} != {True, False}:
        raise ArgumentError('training needs both pages labelled "junk" and pages labelled "ok"')
    counts = Counts.of({part: _count(part, examples) for part in PARTS})
    if not any(counts.total("lead") + counts.total("lines")):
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


def read_examples(path: Path) -> Iterator[Example]:
    """Yield the examples in a file of labelled pages. Raises `ArgumentError`."""
    return (example for _, example in read_pages(path))


def read_pages(path: Path) -> Iterator[tuple[Document, Example]]:
    """Yield each page with its example. One that cannot be read is left out. Raises `ArgumentError`."""
    for place, page in _pages(path):
        try:
            document = parse(page["html"])
        except Unreadable:
            continue
        features = features_of(document)
        if page.get("words_only"):
            features["style"] = set()
        yield document, Example(features, _kind(page), _site(page) or place)


def _pages(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        with _OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield f"{path}:{number}", _page(line, f"{path}, line {number}")
    except (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error) as problem:
        raise ArgumentError(f"cannot read {path}: {getattr(problem, 'strerror', None) or problem}") from None


def _page(line: str, place: str) -> dict[str, Any]:
    try:
        page = json.loads(line)
    except (ValueError, RecursionError):
        raise ArgumentError(f"{place} is not JSON") from None
    if not isinstance(page, dict) or page.get("label") not in ("junk", "ok") or not isinstance(page.get("html"), str):
        raise ArgumentError(f'{place} needs "html", and a "label" of "junk" or "ok"')
    return page


def _kind(page: dict[str, Any]) -> JunkKind:
    if page["label"] == "ok":
        return JunkKind.OK
    return next((kind for kind in JunkKind if kind is not JunkKind.OK and kind == page.get("kind")), JunkKind.SPAM)


def _site(page: dict[str, Any]) -> str:
    """Return the host of its "url", or its "id" up to the hyphen."""
    return site_of(str(page["url"])) if page.get("url") else str(page.get("id", "")).partition("-")[0]
