"""What grouping sees of a page: where its texts stand, and what the page says of its own kind."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from rrspider.extraction.templates.roles import utility_of
from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.documents.empty_pages import is_blank
from rrspider.parsing.documents.tree import INLINE_TAGS
from rrspider.parsing.embedded.appstate import script_data

_SUFFIX = re.compile(r"\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|do)$", re.IGNORECASE)
_INDEX = frozenset({"index", "default", ""})
_TOKEN = re.compile(r"[A-Z]+[a-z]*|[^\W\d_A-Z]+|\d+")
_DIGITS = re.compile(r"\d+")


class Address(NamedTuple):
    folder: frozenset[str] = frozenset()
    depth: frozenset[str] = frozenset()
    prefix: frozenset[str] = frozenset()  # the first word of its name
    suffix: frozenset[str] = frozenset()  # the last word, or the names in its query
    series: frozenset[str] = frozenset()  # all of it with its numbers blanked, if it has any


def segments_of(url: str) -> list[str]:
    """Return the segments of a URL's path.

    >>> segments_of("https://a.example/lamps/desk-7/index.html?x=1"), segments_of("https://a.example/")
    (['lamps', 'desk-7'], [])
    """
    segments = _SUFFIX.sub("", url.partition("?")[0].partition("#")[0]).split("/")[3:]
    if segments and segments[-1].lower() in _INDEX:
        segments.pop()
    return segments


def address_steps(url: str) -> list[str]:
    """Return the steps of a URL's path with their numbers blanked, and the names in its query.

    >>> address_steps("https://a.example/2024/topic.php?id=7&page=2")
    ['0', 'topic', '?id&page']
    """
    query = _DIGITS.sub("0", url.partition("?")[2])
    names = sorted({pair.partition("=")[0] for pair in query.split("&") if "=" in pair})
    return [_DIGITS.sub("0", segment) for segment in segments_of(url)] + (["?" + "&".join(names)] if names else [])


def address_of(url: str) -> Address:
    """Return the marks of a URL.

    >>> [sorted(marks) for marks in address_of("https://a.example/2024/docs/classLamp-members.html?v=2")]
    [['0/docs'], ['3'], ['class'], ['?v'], ['0/docs/classLamp-members?v=0']]
    """
    steps = address_steps(url)
    segments = [step for step in steps if not step.startswith("?")]
    query = _DIGITS.sub("0", url.partition("?")[2])
    words = _TOKEN.findall(segments[-1]) if segments else []
    suffix = steps[len(segments) :] or words[-1:]
    shape = "/".join(segments) + (query and f"?{query}")
    numbered = [shape] if "0" in shape else []
    folder = ["/".join(segments[:-1])] if len(segments) > 1 else []
    return Address(*map(frozenset, (folder, [str(len(segments))], words[:1], suffix, numbered)))


ASPECTS = ("paths", "labels", "headings", "body", "title", *Address._fields)

NAMED_REPEATS = 3  # siblings of one class are the records of a list, and the first few show what all are like
PLAIN_REPEATS = 10  # siblings without a class, such as the rows of a layout table, differ more
PLAIN_STEPS = 3  # tags kept below the nearest element with a name, so that depth of nesting makes no new path
PROSE = 30  # characters of text around an inline element that make it emphasis, not a field
LONGEST_LABEL = 40
MAX_PATHS = 2000  # real pages have a few hundred

_LABELS = frozenset({"h2", "h3", "h4", "th", "dt"})
_SKIPPED = frozenset({"br", "select", "noscript"})
_FRAME = re.compile(
    r"(?:(?:site|page|main|global|top|left|right|primary)[-_]*)?"
    r"(?:footer|sidebar|nav|navbar|navigation|menu|breadcrumbs?|related|comments)(?:[-_]*(?:area|list|posts|products))?",
    re.IGNORECASE,
)
_TOPIC = re.compile(r"(?:cat|category|categorypath|term|tag|topic|author)[-_]")  # as in `category-kettles`
_VERBATIM = frozenset({"pre", "code"})
_BOXES = frozenset({"div", "table", "td"})  # an id on these is a name; on others it is mostly a link's target
_WORD = re.compile(r"[^\W\d_]+")


@dataclass
class Sketch:
    """A path is the nearest element with a name and the steps below it, such as `table.specs>tr>td`."""

    paths: dict[str, int] = field(default_factory=dict)  # each that holds text, with a checksum of the text
    labels: set[str] = field(default_factory=set)  # short headings and table headers
    headings: set[str] = field(default_factory=set)  # the class of each `h1`, or else its path
    body: frozenset[str] = frozenset()  # the classes and id of `body`, and the OpenGraph type
    title: frozenset[str] = frozenset()  # its words
    address: Address = field(default_factory=Address)
    utility: str | None = None  # its kind, if it is a utility page

    def marks(self) -> tuple[Collection[str], ...]:
        """Return the page's marks, in the order of `ASPECTS`."""
        return self.paths, self.labels, self.headings, self.body, self.title, *self.address

    def absorb(self, other: Sketch) -> None:
        paths = self.paths
        for path, checksum in other.paths.items():
            paths[path] = paths.get(path, 0) + checksum
        self.labels |= other.labels
        self.headings |= other.headings


def sketch_of(document: Document) -> Sketch:
    attrs = document.body.attrs
    names = [*attrs.get("class", "").split(), *attrs.get("id", "").split(), *document.meta("og:type")]
    if is_blank(document) and "items" in script_data(document):  # an application's pages all have one shell
        names.append("script-list")
    sketch = Sketch(
        body=frozenset(_without_topic(name) for name in names if not _DIGITS.search(name)),
        title=frozenset(_WORD.findall(document.title[:200])),
        address=address_of(document.url),
        utility=utility_of(document),
    )
    _walk(document.body, "body", "body", sketch)
    return sketch


def _without_topic(name: str) -> str:
    """Return a name without the page's topic.

    What a page is about says nothing of its template.

    >>> _without_topic("category-kettles"), _without_topic("single-product"), _without_topic("catalog-view")
    ('category-', 'single-product', 'catalog-view')
    """
    topic = _TOPIC.match(name)
    return topic[0] if topic else name


def _walk(node: Node, path: str, context: str, sketch: Sketch) -> None:
    """Add the paths below a node to the sketch. `context` is what the paths of the node's children start with."""
    text = ""
    elements = []
    for child in node.children:
        if isinstance(child, str):
            text += child
        else:
            elements.append(child)
    text = text.strip() if node.tag != "img" else node.attrs.get("src", "")[-PROSE:]
    if text and len(sketch.paths) < MAX_PATHS:
        sketch.paths[path] = sketch.paths.get(path, 0) + crc32(text[:100].encode())
    if node.tag == "h1":
        sketch.headings.add(context)  # if it has a class, that alone: the box around it may vary
    elif node.tag in _LABELS and 0 < len(label := node.text() if elements else text) < LONGEST_LABEL:
        sketch.labels.add(label)
    if elements and node.tag not in _VERBATIM:
        _walk_children(elements, context, len(text) > PROSE, sketch)


def _walk_children(elements: list[Node], context: str, is_prose: bool, sketch: Sketch) -> None:
    seen: dict[str, int] = {}
    for child in elements:
        tag, attrs = child.tag, child.attrs
        if tag in _SKIPPED or (is_prose and tag in INLINE_TAGS):
            continue
        path, below, repeats = _step(context, tag, attrs.get("class"), attrs.get("id") if tag in _BOXES else None)
        count = seen[path] = seen.get(path, 0) + 1
        if count > repeats:
            continue
        if child.memo is None:
            _walk(child, path, below, sketch)
        else:
            if (region := child.memo.get("sketch")) is None or region[0] != path:
                region = child.memo["sketch"] = (path, Sketch())
                _walk(child, path, below, region[1])
            sketch.absorb(region[1])


@lru_cache(16_384)
def _step(context: str, tag: str, classes: str | None, id_: str | None) -> tuple[str, str, int]:
    """Return an element's path, the context of its children, and how many such siblings to look at.

    >>> _step("div.card>h3", "a", None, None)[:2], _step("div.card>h3", "p", "col-6 price", None)[:2]
    (('div.card>h3>a', 'div.card>h3>a'), ('div.card>p.price', 'p.price'))
    """
    if tag in BOILERPLATE_TAGS or any(map(_FRAME.fullmatch, [*(classes or "").split(), id_ or ""])):
        return "", "", 0
    anchor, *steps = context.split(">")
    name = next((f".{name}" for name in (classes or "").split() if not _DIGITS.search(name)), "")
    if not name and id_:
        name = "#" + _DIGITS.sub("", id_)
    if name:
        step = tag + name[:LONGEST_LABEL].replace(">", "")
        return f"{anchor}>{step}", step, NAMED_REPEATS
    path = context if tag == "tbody" else ">".join([anchor, *[*steps, tag][-PLAIN_STEPS:]])
    return path, path, PLAIN_REPEATS
