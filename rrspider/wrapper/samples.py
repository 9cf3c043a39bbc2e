"""Makes one page's elements into tokens. A table's cell gets its column, whatever the spans, and its header."""

from __future__ import annotations

from rrspider.parsing.documents import Document, Node
from rrspider.parsing.values.kinds import rough_kind
from rrspider.parsing.visible.tables import cells_of
from rrspider.wrapper.labels import label_tokens
from rrspider.wrapper.signatures import sign
from rrspider.wrapper.template_words import TemplateWords, could_be_label
from rrspider.wrapper.tokens import Signature, Token, first_texts, tokens_of

_MEMO = "sample"

MAX_SPANS = {"colspan": 50, "rowspan": 65_534}  # HTML's own limit for rows
HEADER_ROWS = 3  # a title row and two rows of headers at most
HEADER = "#header"  # the tag of a header row, which is never a record

Row = list[tuple[Node, int]]  # each cell, and the column that it starts in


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
        """Return the token's signature, with its size."""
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


class Grids:
    """The rows of one page's tables. A cell that spans several rows is a cell of each."""

    def __init__(self, vocabulary: TemplateWords) -> None:
        self._vocabulary = vocabulary
        self._headers: dict[int, dict[int, str]] = {}  # by the row's id
        self._spanned: dict[int, Row] = {}

    def read_table(self, tokens: list[Token]) -> None:
        rows = [token for token in tokens if token.tag == "tr"]
        above: dict[int, tuple[Node, int]] = {}  # column -> the cell that reaches down, and how many rows more
        headers: dict[int, str] = {}
        header: Token | None = None  # the last one
        for number, token in enumerate(rows):
            row = token.node
            if above or any(cell.attrs and "rowspan" in cell.attrs for cell in cells_of(row)):
                self._spanned[id(row)] = _place(row, above)
            follows = number > 0 and rows[number - 1] is header
            may_be = follows or (number < HEADER_ROWS and not headers) or _is_like_header(row, header)
            if may_be and number + 1 < len(rows) and self._is_header(row, rows[number + 1].node):
                token.tag, header = HEADER, token
                headers = _stack(headers if follows else {}, self._row(row))
            elif headers:
                self._headers[id(row)] = headers

    def cells(self, row: Node) -> list[Token]:
        headers = self._headers.get(id(row), {})
        tokens = []
        placed = self._row(row)
        for cell, column in placed:
            token = Token(cell.tag, cell)
            token.column = column
            if column in headers and len(placed) > 1:
                token.label, token.strong = headers[column], True
            tokens.append(token)
        return tokens

    def _row(self, row: Node) -> Row:
        return self._spanned.get(id(row)) or _place(row, {})

    def _is_header(self, row: Node, below: Node) -> bool:
        cells = [cell for cell in cells_of(row) if first_texts(cell, 1)]
        if len(cells) < 2 or len(cells_of(below)) < 2:
            return False
        if any(cell.tag == "th" for cell in cells):
            return all(cell.tag == "th" for cell in cells)
        texts = [cell.text() for cell in cells]
        if not all(map(could_be_label, texts)) or len(cells_of(below)) != len(cells_of(row)):
            return False
        under = [cell for cell in cells_of(below) if first_texts(cell, 1)]
        if all(map(_is_bold, cells)):
            return not all(map(_is_bold, under))
        words = self._vocabulary.words
        figures = sum(rough_kind(cell.text()) in ("~number", "~money") for cell in under)
        if (
            len(cells) > 2
            and figures > len(under) / 2
            and all(rough_kind(text) == "~words" or len(text) < 6 for text in texts)
        ):
            return True
        return all(text in words for text in texts) and bool(under) and under[0].text() not in words and len(cells) > 2


def _is_like_header(row: Node, header: Token | None) -> bool:
    """Return whether a row is another header. Further down, a row is a header again only if it is marked up as one."""
    cells = cells_of(row)
    return (len(cells) > 1 and cells[1].tag == "th") or (
        header is not None and "class" in row.attrs and row.attrs["class"] == header.node.attrs.get("class")
    )


def _span(cell: Node, name: str) -> int:
    written = cell.attrs.get(name)
    return min(max(int(written), 1), MAX_SPANS[name]) if written and written.isdecimal() and len(written) < 9 else 1


def _place(row: Node, above: dict[int, tuple[Node, int]]) -> Row:
    placed: Row = []
    column = 0
    waiting = cells_of(row)[::-1]
    while waiting or (above and column <= max(above)):
        if column in above:
            cell, more = above.pop(column)
        elif waiting:
            cell = waiting.pop()
            more = _span(cell, "rowspan") if cell.attrs else 1
        else:
            column += 1
            continue
        if more > 1:
            above[column] = cell, more - 1
        placed.append((cell, column))
        column += _span(cell, "colspan") if cell.attrs else 1
    return placed


def _stack(upper: dict[int, str], row: Row) -> dict[int, str]:
    """Stack two rows of headers.

    A second row of headers adds its words to the first's: "Price" over "net" gives "Price net".
    """
    headers = dict(upper)
    for cell, start in row:
        if text := cell.text().rstrip(": "):
            for column in range(start, start + _span(cell, "colspan")):
                headers[column] = text if upper.get(column, text) == text else f"{upper[column]} {text}"
    return headers


def _is_bold(cell: Node) -> bool:
    bold = cell.find("b") or cell.find("strong")
    return cell.tag == "th" or (bold is not None and bold.text() == cell.text())
