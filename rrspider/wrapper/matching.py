"""Parses a page with a wrapper, into rows of raw values."""

from __future__ import annotations

from rrspider.documents import Document, Node
from rrspider.fields.plan import Row
from rrspider.urls import resolver
from rrspider.wrapper.attributes import URLS, attribute_value
from rrspider.wrapper.expression import Content, Pattern, attribute_key, plus_key, text_key
from rrspider.wrapper.samples import Sample
from rrspider.wrapper.signatures import sign
from rrspider.wrapper.tokens import Token, first_texts, paragraphs
from rrspider.wrapper.vocabulary import Vocabulary

MAX_MISMATCH = 30  # strings: a larger region that is left over counts no more against the fit


class Match:
    """One page's values, and how well the wrapper explains the page."""

    def __init__(
        self,
        wrapper: Pattern,
        vocabulary: Vocabulary,
        document: Document,
        max_records: int | None = None,
        locate: bool = False,
    ) -> None:
        self.row: Row = {}
        self.matched = 0
        self.mismatched = 0
        self.constant_varied = False
        self.nodes: dict[str, list[Node]] | None = {} if locate else None
        self._vocabulary = vocabulary
        self._sample = Sample(vocabulary)
        self._resolve = resolver(document.base) if document.base else None
        self._max_records = max_records
        self._read(wrapper, Token("body", document.body), self.row)

    def _read(self, pattern: Pattern, token: Token, row: Row) -> None:
        self.matched += 1
        for name in pattern.attributes:
            if value := attribute_value(token.node, name):
                self._put(row, attribute_key(pattern, name), self._absolute(value) if name in URLS else value, token)
        content = pattern.content
        if content is Content.SLOTS:
            self._read_slots(pattern, token, row)
        elif content is Content.PCDATA or content is Content.SUBTREE:
            if text := _text(token):
                self._put(row, text_key(pattern), text, token)
        elif (
            content is Content.WATCHED
            and token.value() not in (pattern.constant, "")
            and _text(token) != pattern.constant
        ):
            self.constant_varied = True

    def _put(self, row: Row, key: str, value: str, token: Token) -> None:
        row[key] = value
        if self.nodes is not None:
            self.nodes.setdefault(key, []).append(token.node)

    def _absolute(self, url: str) -> str:
        if self._resolve is None or not (absolute := self._resolve(url)):
            return url
        _, mark, fragment = url.partition("#")
        return absolute + mark + fragment

    def _read_slots(self, pattern: Pattern, parent: Token, row: Row) -> None:
        tokens = self._sample.children(parent)
        if pattern.free:
            tokens = pattern.free.merge(tokens)
        if self._max_records and len(tokens) > 2 * self._max_records:
            tokens = tokens[: self._max_records] + tokens[-self._max_records :]
        path = pattern.aligner.align([sign(token, self._vocabulary) for token in tokens])
        inside: tuple[int, ...] = ()
        rows = [row]
        for token, step in zip(tokens, path, strict=True):
            if step is None:
                self.mismatched += (
                    bool(token.text) if token.text is not None else len(first_texts(token.node, MAX_MISMATCH))
                )
                continue
            slot = pattern.slots[step.slot]
            if slot.pluses != inside or step.repeats:
                _enter(rows, inside, slot.pluses, step.repeats)
                inside = slot.pluses
            self._read(slot, token, rows[-1])


def _text(token: Token) -> str:
    if token.text is not None:
        return token.text
    children = token.node.children
    if len(children) == 1 and isinstance(children[0], str) and token.tag != "pre":
        return " ".join(children[0].split())
    return paragraphs([token])


def _enter(rows: list[Row], inside: tuple[int, ...], pluses: tuple[int, ...], repeats: int) -> None:
    """Close the records that have ended, and open one for each plus that starts or repeats."""
    depth = 0
    while depth < min(len(inside), len(pluses)) and inside[depth] == pluses[depth] != repeats:
        depth += 1
    del rows[depth + 1 :]
    for plus in pluses[depth:]:
        record: Row = {}
        rows[-1].setdefault(plus_key(plus), []).append(record)
        rows.append(record)
