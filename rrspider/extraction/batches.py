"""A page that waits for a wrapper, and a batch of such pages to learn from."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

from rrspider.extraction.history import Past
from rrspider.extraction.template import Layout, Template
from rrspider.extraction.templates import Profile, Sketch, sketch_of
from rrspider.parsing.documents import Document
from rrspider.state import PageRow
from rrspider.wrapper import Reading

BYTES_PER_CHARACTER = 3  # the source, and its texts and scripts once more in the tree
BYTES_PER_TAG = 200
MOVED = object()  # the ticket of a stored page that changes its template. Its items have gone out already.


def weight_of(html: str | bytes) -> int:
    """Return the bytes of memory that a page takes once it is parsed."""
    tags = html.count("<") if isinstance(html, str) else html.count(b"<")
    return BYTES_PER_CHARACTER * len(html) + BYTES_PER_TAG * tags


@dataclass(eq=False)
class HeldPage:
    document: Document
    ticket: object
    site: str
    key: str
    row: PageRow | None
    past: Past | None
    redesigned: bool = False  # it looks unlike the layout that read it before, or its values have moved
    misread: bool = False  # its values have moved
    garbled: bool = False  # many of them

    @cached_property
    def sketch(self) -> Sketch:
        return sketch_of(self.document)

    @cached_property
    def weight(self) -> int:
        return weight_of(self.document.html)


Readings = dict[HeldPage, Reading]  # of the pages that their wrapper could read


@dataclass(eq=False)
class Batch:
    """Pages to learn from together: those of a new template, or those that a known layout is unsure of."""

    site: str
    template: Template | None = None
    layout: Layout | None = None
    profile: Profile = field(default_factory=Profile)  # of the pages that would make a new layout
    pages: list[HeldPage] = field(default_factory=list)
    late: list[HeldPage] = field(default_factory=list)  # came while it was being learnt, and will be placed again
    learning: bool = False
    weight: int = 0
    begun: int = 0  # how many pages its site had placed then
    is_split_off: bool = False  # from a group that it looks like, and that it must not go back to
    is_remainder: bool = False  # of a template that was split: its wrapper takes the place of the template's
