"""One page, as the learner and the matcher walk it."""

from __future__ import annotations

from rrspider.wrapper.grids import Grids
from rrspider.wrapper.labels import label_tokens
from rrspider.wrapper.tokens import Token, tokens_of
from rrspider.wrapper.vocabulary import Vocabulary


class Sample:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._grids = Grids(vocabulary)

    def children(self, token: Token, labelled: bool = True) -> list[Token]:
        if token.tag == "tr":
            tokens = self._grids.cells(token.node)
        else:
            tokens = tokens_of(token.node, self._vocabulary.loose_paragraphs)
            if token.tag == "table":
                self._grids.read_table(tokens)
        return label_tokens(tokens, self._vocabulary) if labelled else tokens
