"""Pages that wait for a wrapper, and the bounds on their waiting."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from rrspider.extraction.history import Past
from rrspider.extraction.options import Options
from rrspider.extraction.template import Layout, Template
from rrspider.extraction.templates import Profile, Sketch, sketch_of
from rrspider.parsing.documents import Document
from rrspider.state import PageRow

BYTES_PER_CHARACTER = 3  # the source, and its texts and scripts once more in the tree
BYTES_PER_TAG = 200
BACKLOG = 0.25  # of `hold_bytes`: when more waits for the learner, more pages would only wait too


def weight_of(html: str | bytes) -> int:
    """The bytes of memory that a page takes once it is parsed."""
    tags = html.count("<") if isinstance(html, str) else html.count(b"<")
    return BYTES_PER_CHARACTER * len(html) + BYTES_PER_TAG * tags


@dataclass(eq=False)
class Page:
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


@dataclass(eq=False)
class Batch:
    """Pages to learn from together: those of a new template, or those that a known layout is unsure of."""

    site: str
    template: Template | None = None
    layout: Layout | None = None
    profile: Profile = field(default_factory=Profile)  # of the pages that would make a new layout
    pages: list[Page] = field(default_factory=list)
    late: list[Page] = field(default_factory=list)  # came while it was being learnt, and will be placed again
    learning: bool = False
    weight: int = 0


class Hold:
    """Keeps count of all batches, and says which must stop waiting."""

    def __init__(self, options: Options, clock: Callable[[], float] = time.monotonic) -> None:
        self.pages = 0
        self._options = options
        self._open: dict[Batch, float] = {}  # since when, the oldest first
        self._open_weight = 0
        self._learning_weight = 0
        self._clock = clock
        self._last_tick = clock()
        self._now = 0.0

    @property
    def congested(self) -> bool:
        return self._learning_weight > BACKLOG * self._options.hold_bytes

    def put(self, batch: Batch, page: Page) -> None:
        self.pages += 1
        batch.weight += page.weight
        if batch.learning:
            batch.late.append(page)
            self._learning_weight += page.weight
        else:
            batch.pages.append(page)
            self._open.setdefault(batch, self._tick())
            self._open_weight += page.weight

    def is_full(self, batch: Batch) -> bool:
        return not batch.learning and len(batch.pages) >= self._options.samples

    def next_due(self, *, everything: bool = False) -> Batch | None:
        now = self._tick()
        if not self._open:
            return None
        if everything or self._open_weight > self._options.hold_bytes:
            return max(self._open, key=lambda batch: len(batch.pages))
        oldest, since = next(iter(self._open.items()))
        return oldest if now - since >= self._options.hold_seconds else None

    def seal(self, batch: Batch) -> None:
        """Learning starts."""
        del self._open[batch]
        batch.learning = True
        self._open_weight -= batch.weight
        self._learning_weight += batch.weight

    def drop(self, batch: Batch) -> None:
        if not batch.learning:
            self.seal(batch)
        self._learning_weight -= batch.weight
        self.pages -= len(batch.pages) + len(batch.late)

    def _tick(self) -> float:
        """The time stands still while the crawl is paused for our sake: no samples can come then."""
        moment = self._clock()
        if not self.congested:
            self._now += moment - self._last_tick
        self._last_tick = moment
        return self._now
