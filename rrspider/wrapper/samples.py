"""One page, as the learner and the matcher walk it."""

from __future__ import annotations

from rrspider.parsing.documents import Document, Node
from rrspider.wrapper.labels import label_tokens
from rrspider.wrapper.signatures import Signature, sign
from rrspider.wrapper.table_headers import Grids
from rrspider.wrapper.template_words import TemplateWords
from rrspider.wrapper.tokens import Token, tokens_of

_MEMO = "sample"


class Sample:
    """Makes a page's elements into tokens. Those that were made for learning serve again when the page is read."""

    def __init__(self, vocabulary: TemplateWords) -> None:
        self._vocabulary = vocabulary
        self._grids = Grids(vocabulary)
        self._sizes: dict[Node, int] = {}
        self._kept: dict[tuple[str, Node], list[Token]] = {}

    @classmethod
    def to_learn_from(cls, document: Document, vocabulary: TemplateWords) -> Sample:
        sample = document.memo[_MEMO] = cls(vocabulary)
        return sample

    @classmethod
    def to_read(cls, document: Document, vocabulary: TemplateWords) -> Sample:
        sample: Sample | None = document.memo.get(_MEMO)
        return sample if sample and sample._vocabulary is vocabulary else cls(vocabulary)

    def kept_children(self, token: Token) -> list[Token]:
        """Return the element's labelled children, and keep them for later calls of `children`."""
        tokens = self._kept[token.tag, token.node] = self.children(token)
        return tokens

    def children(self, token: Token, labelled: bool = True) -> list[Token]:
        """Return the element's children as tokens. The list must not be changed."""
        if labelled and self._kept and (kept := self._kept.get((token.tag, token.node))) is not None:
            return kept
        if token.tag == "tr":
            tokens = self._grids.cells(token.node)
        else:
            tokens = tokens_of(token.node, self._vocabulary.loose_paragraphs)
            if token.tag == "table":
                self._grids.read_table(tokens)
        return label_tokens(tokens, self._vocabulary) if labelled else tokens

    def sign(self, token: Token) -> Signature:
        """The token's signature, with its size."""
        signature = sign(token, self._vocabulary)
        return signature if token.text is not None else Signature(*signature[:-1], self._size(token.node).bit_length())

    def _size(self, node: Node) -> int:
        """Return the number of strings in the element."""
        size = self._sizes.get(node)
        if size is None:
            size = 0
            for child in node.children:
                size += child != " " if isinstance(child, str) else self._size(child)
            self._sizes[node] = size
        return size
