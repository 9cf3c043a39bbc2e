"""addSubtree: which children of an element are free text, with markup that is there for presentation only."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from rrspider.wrapper.signatures import PLAIN, marks_of
from rrspider.wrapper.tokens import (
    BREAK,
    GAP,
    INLINE,
    LABEL,
    SEPARATORS,
    TEXT,
    Token,
    first_texts,
    paragraphs,
    tokens_of,
)

PARAGRAPH = 80  # characters: a sentence or more
MID_SENTENCE = 0.2  # of a tag's uses: the others are then taken for emphasis at a sentence's edge
NUMBERING = 8  # characters, such as "12.", that may stand before a record's title
REGULAR = 0.8  # of the instances
_WORD = re.compile(r"[^\W\d]")
_HIGHLIGHTS = frozenset({"b", "strong", "em", "mark"})
_FLOW = frozenset("p ul ol dl h2 h3 h4 h5 h6 blockquote pre figure table div hr section".split())  # noqa: SIM905


@dataclass(frozen=True)
class FreeText:
    """Says which children run together as one string."""

    blocks: bool  # paragraphs and what stands among them, and not only words in a line
    kept: frozenset[str]  # the kinds of children, and the labels, that are structure and stay apart

    def merge(self, tokens: list[Token]) -> list[Token]:
        merged: list[Token] = []
        run: list[Token] = []
        for token in tokens:
            if self._is_free(token):
                run.append(token)
            else:
                merged += [*self._joined(run), token]
                run = []
        return merged + self._joined(run)

    def _is_free(self, token: Token) -> bool:
        flows = token.tag in INLINE or (token.tag == "p" and (not token.strong or len(token.value()) >= PARAGRAPH))
        if token.label in self.kept and (token.is_label or not flows):
            return False
        if token.strong and token.is_label and not self.blocks:
            return False
        return (self.blocks or token.tag in INLINE) and kind_of(token) not in self.kept

    def _joined(self, run: list[Token]) -> list[Token]:
        if not self.blocks and not any(token.text for token in run):
            return run
        text = paragraphs(run)
        if not text:
            return []
        first = next((token for token in run if token.tag not in SEPARATORS), run[0])
        token = Token(TEXT, first.node, text, first.spaced)
        if first.label in self.kept or not self.blocks:
            token.label, token.strong = first.label, first.strong
        return [token]

    def to_json(self) -> list[Any]:
        return [self.blocks, sorted(self.kept)]


def kind_of(token: Token) -> str:
    return _kind(token.tag, marks_of(token))


@lru_cache(8192)
def _kind(tag: str, marks: frozenset[str]) -> str:
    return f"<{tag} {' '.join(sorted(marks))}>"


def free_text_in(rows: Sequence[list[Token]]) -> FreeText | None:
    return _prose(rows) or _emphasis(rows)


def _emphasis(rows: Sequence[list[Token]]) -> FreeText | None:
    """Return inline tags that turn up in the middle of sentences, between words that are not the template's."""
    if max(map(len, rows), default=0) < 2:
        return None
    uses: Counter[str] = Counter()
    between: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for row in rows:
        for index, token in enumerate(row):
            if token.tag in INLINE and (token.text is None or token.node.tag == "font") and not token.is_label:
                uses[kind_of(token)] += 1
                if 0 < index < len(row) - 1 and _has_words(row[index - 1]) and _has_words(row[index + 1]):
                    between[kind_of(token)].append((row[index - 1].value(), row[index + 1].value()))
    free = {kind for kind, sides in between.items() if len(sides) >= MID_SENTENCE * uses[kind] and _vary(sides)}
    free |= _highlights(rows)
    if not free:
        return None
    kept = {kind for kind, count in uses.items() if kind not in free and count >= len(rows) / 2 and TEXT not in kind}
    return FreeText(False, frozenset(kept))


def _highlights(rows: Sequence[list[Token]]) -> set[str]:
    """Return the kinds that mark the words of a search: nearly always the same, at a text's start and at its end."""
    texts: dict[str, Counter[str]] = defaultdict(Counter)
    leading, trailing = set(), set()
    for row in rows:
        for index, token in enumerate(row):
            if token.tag in _HIGHLIGHTS and not token.is_label:
                texts[kind := kind_of(token)][token.value().casefold()] += 1
                if index + 1 < len(row) and _has_words(row[index + 1]):
                    leading.add(kind)
                if index and _has_words(row[index - 1]):
                    trailing.add(kind)
    found = {kind for kind in leading & trailing if max(texts[kind].values()) > max(2, texts[kind].total() / 2)}
    return found if found and len({tuple(map(kind_of, row)) for row in rows}) > 1 else set()


def _has_words(token: Token) -> bool:
    return token.tag == TEXT and not token.is_label and _WORD.search(token.text or "") is not None


def _vary(sides: list[tuple[str, str]]) -> bool:
    """Return whether the words on both sides differ from use to use, as "by" and "on" around an author do not."""
    if len(sides) == 1:
        return len(sides[0][0].split()) + len(sides[0][1].split()) >= 4
    before, after = (
        {side.split()[end] for side in column} for column, end in zip(zip(*sides, strict=True), (-1, 0), strict=True)
    )
    lefts, rights = map(set, zip(*sides, strict=True))
    return min(len(lefts), len(rights)) > len(sides) / 2 and len(before) + len(after) > 2


def _prose(rows: Sequence[list[Token]]) -> FreeText | None:
    """Return paragraphs, and all that comes and goes among them.

    What every instance has once, or labels, stays apart.
    """
    flags = [[_is_paragraph(token) for token in row] for row in rows]
    if not any(sum(row) >= 2 for row in flags):
        return None
    if _are_records(rows, flags):
        return None
    prose = {
        kind_of(token)
        for row, row_flags in zip(rows, flags, strict=True)
        for token, flag in zip(row, row_flags, strict=True)
        if flag
    }
    counts = [Counter(map(kind_of, row)) for row in rows]
    among = _kinds_among_paragraphs(rows, flags)
    kept = set()
    for token in {kind_of(token): token for row in rows for token in row}.values():
        kind = kind_of(token)
        numbers = [count[kind] for count in counts]
        once = numbers.count(1) >= REGULAR * len(rows) or (
            max(numbers) == 1 and numbers.count(1) > max(1, len(rows) / 3)
        )
        plain = marks_of(token) == PLAIN
        if token.tag in (TEXT, LABEL, BREAK, GAP) or (plain and token.tag == "p"):
            continue
        if (
            token.tag == "h1"
            or (once and (len(rows) > 1 or among[kind] == 0) and not (plain and token.tag in INLINE and among[kind]))
            or (
                kind not in prose
                and among[kind] < sum(numbers) / 3
                and not (plain and token.tag in INLINE | _FLOW and among[kind])
            )
        ):
            kept.add(kind)
    labels = Counter(
        label for row in rows for label in {token.label for token in row if token.is_label or token.strong}
    )
    kept.update(label for label, count in labels.items() if len(label) > 1 and count >= max(2, len(rows) / 2))
    if len(rows) == 1:
        kept.update(
            token.label
            for token in rows[0]
            if token.strong and len(token.value()) < PARAGRAPH and token.tag not in INLINE
        )
    return FreeText(True, frozenset(kept)) if prose - kept else None


def _is_paragraph(token: Token) -> bool:
    if token.tag == TEXT:
        return len(token.text or "") >= PARAGRAPH
    if token.tag not in ("p", "blockquote", "div") or token.strong:
        return False
    if token.tag == "div" and marks_of(token) != PLAIN:
        return False
    children = tokens_of(token.node)
    if any(child.tag not in INLINE and child.tag not in SEPARATORS for child in children):
        return False
    own = sum(len(child.text or "") for child in children)
    return own >= PARAGRAPH * 0.75


def _are_records(rows: Sequence[list[Token]], flags: list[list[bool]]) -> bool:
    """Return whether the paragraphs are a list's: nearly each one starts with a link or a title, or comes after one."""
    total = led = 0
    for row, row_flags in zip(rows, flags, strict=True):
        if sum(row_flags) < 2:
            continue
        titled, column = False, 0
        for index, (token, flag) in enumerate(zip(row, row_flags, strict=True)):
            if flag:
                total += 1
                if titled or (token.text is None and _starts_with_title(token)):
                    led += 1
                titled = (
                    titled and token.tag == TEXT and index + 1 < len(row) and row[index + 1].tag in INLINE | {BREAK}
                )
            elif token.text is None and column < NUMBERING and _holds_link(token):
                titled = True
            column = column + len(token.value()) if token.tag in INLINE else 0
    return total >= 2 and led >= 0.7 * total


def _holds_link(token: Token) -> bool:
    return token.node.find("a") is not None and bool(first_texts(token.node, 1))


def _starts_with_title(paragraph: Token) -> bool:
    children = [child for child in tokens_of(paragraph.node)[:4] if child.text is None or len(child.text) > 5]
    return (
        bool(children) and children[0].text is None and (children[0].tag in ("b", "strong") or _holds_link(children[0]))
    )


def _kinds_among_paragraphs(rows: Sequence[list[Token]], flags: list[list[bool]]) -> Counter[str]:
    among: Counter[str] = Counter()
    for row, row_flags in zip(rows, flags, strict=True):
        places = [index for index, flag in enumerate(row_flags) if flag]
        if places:
            among.update(map(kind_of, row[places[0] : places[-1]]))
    return among
