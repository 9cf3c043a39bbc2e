"""A sample as the paper sees it: tags, strings, and the data in attributes. Tokens are made when they are needed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Node
from rrspider.parsing.documents.tree import INLINE_TAGS
from rrspider.parsing.visible import OLD_PRICE
from rrspider.parsing.visible.controls import BUTTON

TEXT = "#text"
LABEL = "#label"  # a text that is a strong label
INPUT = "input"  # any control that takes a label
RECORDS = "records"  # the element that holds the gathered records of the main list
BREAK = "br"
GAP = "gap"  # an empty line: several breaks in a row, or a <p> that only separates
SEPARATORS = frozenset({BREAK, GAP, "hr"})
INLINE = INLINE_TAGS | {TEXT, LABEL, "img", "acronym"}
CONTROLS = frozenset(
    "button select input textarea option svg iframe noscript object embed map link wbr colgroup col dialog "  # noqa: SIM905
    "source canvas".split()
)
# These say nothing about the data, and old pages open and close them anywhere.
UNWRAPPED = frozenset({"font", "center", "tbody", "thead", "tfoot", "nobr", "form", "basefont", "blink", "picture"})
_EMPHASIS = frozenset({"b", "i", "strong", "em", "u", "small", "big", "tt", "cite"})
_NO_TEXT = BOILERPLATE_TAGS | {BUTTON}
_INPUTS = frozenset({"input", "select", "textarea"})
_CELL_IN_LINE = re.compile(r"\S+(?:(?: |(?<=[.:])  )\S+)*")  # two spaces end a cell, but not after a sentence or label
_BLANK_LINES = re.compile(r" ?\n[ \n]*\n ?")
_SPACES = re.compile("  +")
_WHITE_SPACE = re.compile(r"\s+")
_LINE_END = re.compile(r"[ \r]*\n[ \r]*")
_SOFT_LINE_END = re.compile(r" ?\r[ \r]*")
_LINE_TAGS = frozenset({"li", "tr", "dt", "dd", "div"})

URLS = frozenset({"href", "src"})
_PLAIN = ("title", "alt", "datetime", "content", "aria-label", OLD_PRICE)
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "src")
_RATED = re.compile(r"rat(?:ing|ed)|star|score", re.IGNORECASE)
_GRADE = re.compile(
    r"(?:^|[\s_-]|(?<=[a-z]))(\d{1,3}(?:[._-]\d)?|zero|one|two|three|four|five)(?=$|[\s_-]|star)", re.IGNORECASE
)


class Token:
    """An element or a string. A string's `node` is the element that holds it."""

    __slots__ = ("column", "is_label", "label", "node", "signature", "spaced", "strong", "tag", "text")

    def __init__(self, tag: str, node: Node, text: str | None = None, spaced: bool = False) -> None:
        self.tag = tag
        self.node = node
        self.text = text  # None for an element
        self.spaced = spaced  # white space stands before it
        self.label = ""  # the label that it is, starts with or follows
        self.strong = False
        self.is_label = False
        self.column = -1  # in a table's row, or in a line of <pre>
        self.signature: Signature | None = None

    def __repr__(self) -> str:
        return repr(self.node) if self.text is None else repr(self.text or self.tag)

    def value(self) -> str:
        """Return its text on one line. Free text that was merged into one string keeps its paragraphs."""
        return self.node.text() if self.text is None else self.text


def tokens_of(node: Node, loose_paragraphs: bool = False) -> list[Token]:
    """Return the children of `node`. With `loose_paragraphs`, a bare <p> is a gap and not an element."""
    tokens: list[Token] = []
    _expand(node, tokens, False, loose_paragraphs, node.tag == "pre")
    return tokens


def _expand(node: Node, tokens: list[Token], spaced: bool, loose: bool, pre: bool) -> bool:
    for child in node.children:
        if isinstance(child, str):
            if pre:
                _add_lines(child, node, tokens)
                spaced = True
            elif child != " " and (text := " ".join(child.split())):
                tokens.append(Token(TEXT, node, text, spaced or child[0].isspace()))
                spaced = child[-1].isspace()
            else:
                spaced = True
        elif (tag := child.tag) == "br":
            _add_break(child, tokens, BREAK)
        elif tag == "p" and "class" not in child.attrs and (loose or _only_separates(child)):
            _add_break(child, tokens, GAP)
            _expand(child, tokens, True, loose, pre)
            _add_break(child, tokens, GAP)
        elif tag in UNWRAPPED or (tag in _EMPHASIS and _is_misplaced(child, node)) or _is_anchor(child):
            spaced = _expand(child, tokens, spaced, loose, pre)
        elif tag not in CONTROLS:
            tokens.append(Token(tag, child, None, spaced))
            spaced = False
        elif tag in _INPUTS and child.attrs.get("type") != "hidden":
            tokens.append(Token(INPUT, child, "", spaced))
    return spaced


def _only_separates(paragraph: Node) -> bool:
    """Return whether a paragraph is empty, or was left open and swallowed the table after it."""
    return not paragraph.children or any(isinstance(one, Node) and one.tag == "table" for one in paragraph.children)


def _is_anchor(node: Node) -> bool:
    return node.tag == "a" and "href" not in node.attrs and "class" not in node.attrs


def _is_misplaced(emphasis: Node, parent: Node) -> bool:
    """Return whether emphasis was left open: inside itself, or around blocks."""
    if emphasis.tag == parent.tag:
        return True
    return "class" not in emphasis.attrs and (
        not emphasis.children
        or any(isinstance(child, Node) and child.tag not in INLINE and child.tag != "br" for child in emphasis.children)
    )


def _add_break(node: Node, tokens: list[Token], tag: str) -> None:
    if tokens and tokens[-1].tag in (BREAK, GAP):
        tokens[-1].tag = GAP
    elif tokens:
        tokens.append(Token(tag, node, ""))


def _add_lines(text: str, node: Node, tokens: list[Token]) -> None:
    for number, line in enumerate(text.split("\n")):
        if number:
            _add_break(node, tokens, BREAK)
        for cell in _CELL_IN_LINE.finditer(line.expandtabs()):
            token = Token(TEXT, node, " ".join(cell[0].split()), True)
            token.column = cell.start()
            tokens.append(token)


def paragraphs(tokens: list[Token]) -> str:
    """Return the text of these siblings, with an empty line between paragraphs and a line for each bullet point."""
    parts: list[str] = []
    for token in tokens:
        if token.spaced:
            parts.append(" ")
        if token.tag in (BREAK, GAP):
            parts.append("\n" if token.tag == BREAK else "\n\n")
        elif token.text is None:
            _write(token.node, parts)
        else:
            parts.append(token.text)
    text = "".join(parts)
    if "  " in text:
        text = _SPACES.sub(" ", text)
    if "\n" in text or "\r" in text:
        text = _LINE_END.sub("\n", text)
        text = _BLANK_LINES.sub("\n\n", _SOFT_LINE_END.sub("\n", text))
    return text.strip().replace("\0", " ")


def _write(node: Node, parts: list[str]) -> None:
    """Add a node's text to `parts`.

    A carriage return stands for a line's end unless there is one already, and NUL for a space that must stay.
    """
    tag = node.tag
    if tag in CONTROLS:
        return
    if tag == "pre":
        parts += "\n\n", _verbatim(node).strip("\n").rstrip().replace("\r", "").replace(" ", "\0"), "\n\n"
        return
    edge = "" if tag in INLINE or tag == "br" else " " if tag in ("td", "th") else "\r" if tag in _LINE_TAGS else "\n\n"
    parts.append("\n" if tag == "br" else edge)
    for child in node.children:
        if not isinstance(child, str):
            if child.tag not in _NO_TEXT and not (child.attrs and child.tag == "div" and child.is_hidden):
                _write(child, parts)
        elif child.isprintable():  # it has no white space but blanks
            parts.append(child)
        else:
            parts.append(_WHITE_SPACE.sub(" ", child))
    parts.append(edge)


def _verbatim(node: Node) -> str:
    if node.tag == "br":
        return "\n"
    return "".join(child if isinstance(child, str) else _verbatim(child) for child in node.children)


def first_texts(node: Node, limit: int, found: list[str] | None = None) -> list[str]:
    """Return up to `limit` of the strings below `node`, from the start."""
    found = [] if found is None else found
    for child in node.children:
        if isinstance(child, str):
            if child != " " and (text := " ".join(child.split())):
                found.append(text)
        elif child.tag not in CONTROLS:
            first_texts(child, limit, found)
        if len(found) >= limit:
            break
    return found


def attribute_value(node: Node, name: str) -> str:
    """Return an attribute as written, but tidy. Empty if it is absent or holds no data."""
    attrs = node.attrs
    if name == "href":
        href = attrs.get("href", "").strip()
        return "" if href[:1] == "#" or href[:11].lower() == "javascript:" else href
    if name == "src":
        return next((url for key in _LAZY_SOURCES if (url := attrs.get(key, "").strip()) and url[:5] != "data:"), "")
    if name == "class":
        return grade_in(attrs.get("class", ""))
    return " ".join(attrs.get(name, "").split())


@lru_cache(8192)
def grade_in(classes: str) -> str:
    """Return the rating that class names spell.

    >>> grade_in("star-rating Three"), grade_in("icon stars-4-5"), grade_in("col-6 rating"), grade_in("col-4")
    ('Three', '4.5', '', '')
    """
    if not _RATED.search(classes):
        return ""
    for name in classes.split():
        if (_RATED.search(name) or name.isalpha()) and (found := _GRADE.search(name)):
            return re.sub("[_-]", ".", found[1])
    return ""


def attributes_with_data(nodes: Sequence[Node]) -> tuple[str, ...]:
    present = set[str]().union(*[node.attrs for node in nodes])
    names = [name for name in ("href", *_PLAIN, "class") if name in present]
    if nodes[0].tag == "img":
        names.insert(0, "src")
    return tuple([name for name in names if any(map(attribute_value, nodes, repeat(name)))])


def steady_words(nodes: Sequence[Node], names: Sequence[str]) -> tuple[str, ...]:
    """Return the words in these attributes that most of the nodes have: not one that tells an odd row from an even."""
    words = " ".join([node.attrs[name] for node in nodes for name in names if name in node.attrs]).split()
    return tuple([word for word, count in Counter(words).items() if count >= 0.7 * len(nodes)]) if words else ()


class Signature(NamedTuple):
    tag: str
    marks: frozenset[str]  # its classes without digits, and attributes that serve as such
    shapes: frozenset[str]  # its descendants' tags and classes
    words: frozenset[str]  # the template's words in it, and the kinds of its values
    id: str
    label: str
    strong: bool
    column: int
    size: int = 0  # the binary logarithm of the number of strings in it; only learning needs it
