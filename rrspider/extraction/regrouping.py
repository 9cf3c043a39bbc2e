"""Splits and joins groups of pages, where later pages show that the first ones were grouped wrongly."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from rrspider.extraction.batches import MOVED, Batch, HeldPage
from rrspider.extraction.history import ReadingHistory
from rrspider.extraction.registry import Site
from rrspider.extraction.template import Template
from rrspider.extraction.templates import AKIN, ALIKE, Profile, address_steps
from rrspider.extraction.templates.profile import outsiders, profile_of
from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.state import State, Verdict

YOUNG = 20  # pages: a template that has fewer may still be split or joined, with its stored pages
MOST = 0.7  # of a page's text
MIN_HEADERS = 3
ESTABLISHED = 3  # pages show what their kind always has


def kinds_of(urls: Sequence[str]) -> list[list[int]]:
    """Return the places of the addresses that have one shape, the most frequent shape first.

    >>> kinds_of([f"https://a.example/{path}" for path in ("user/ann", "t/tea/1", "t/jam/2", "user/bo", "t/figs/3")])
    [[1, 2, 4], [0, 3]]
    """
    addresses = [list(enumerate(address_steps(url))) for url in urls]
    counts = Counter(step for address in addresses for step in address)
    kinds = defaultdict(list)
    for place, address in enumerate(addresses):
        kinds[tuple(step if counts[step] > 1 else None for step in address)].append(place)
    return sorted(kinds.values(), key=len, reverse=True)


def strangers_among(pages: Sequence[HeldPage], known: Profile | None = None) -> list[HeldPage]:
    """Return the pages that differ, in address and in content, from the `known` ones or else from most of these."""
    kinds = [[pages[place] for place in kind] for kind in kinds_of([page.document.url for page in pages])]
    if known is None:
        if len(kinds) == 1 or len(kinds[0]) < ESTABLISHED:
            return []
        known = profile_of(page.sketch for page in kinds.pop(0))
    others = (kind for kind in kinds if not all(known.has_address(page.sketch) for page in kind))
    return [page for kind in others if _is_unlike(kind, known, pages[0]) for page in kind]


def strangers_in(batch: Batch) -> list[HeldPage]:
    """Return the pages that are new to a batch's template, if it has one, and of another kind."""
    if batch.layout is None:
        pages = batch.pages
        unlabelled = (pages[place] for place in outsiders([page.sketch for page in pages]))
        return strangers_among(pages) or _with_other_columns(pages) or list(unlabelled)
    new, known = [page for page in batch.pages if not page.past], batch.layout.profile
    return strangers_among(new, known) if known.pages >= ESTABLISHED else []


def _with_other_columns(pages: Sequence[HeldPage]) -> list[HeldPage]:
    """Return the pages that lack most headers of the first, if each page is little but one table."""
    first = _headers(pages[0].document) if len(pages) > 1 else set()
    others = [_headers(page.document) for page in pages] if first else []
    return [page for page, own in zip(pages, others, strict=False) if all(others) and 2 * len(own & first) < len(first)]


def _headers(document: Document) -> set[str]:
    table = document.body.find("table")
    head = table.find("thead") if table else None
    if table is None or head is None or len(table.text()) < MOST * len(document.body.text()):
        return set()
    headers = {cell.text() for cell in head.elements() if cell.tag == "th"}
    return headers if len(headers) >= MIN_HEADERS else set()


def _is_unlike(kind: list[HeldPage], known: Profile, founder: HeldPage) -> bool:
    """Return whether a kind of page is unlike the known profile.

    A group of one is easy to join, so a home page or a list may have gathered the pages below it.
    """
    least = ALIKE if kind == [founder] else AKIN
    own = profile_of(page.sketch for page in kind)
    return own.excludes(known) or all(known.affinity(page.sketch) < least for page in kind)


def larger_twin(template: Template, site: Site) -> Template | None:
    """Return a larger template that a young one has turned out to be like."""
    own = template.layouts[-1].profile
    twin = site.nearest(own.usual_sketch(template.utility), but=template)
    if not isinstance(twin, Template):
        return None
    theirs = twin.layouts[-1].profile
    return twin if theirs.pages > max(own.pages, ESTABLISHED) and not own.excludes(theirs) else None


def is_young(template: Template) -> bool:
    is_grouped = not template.loose and not template.is_dissolved
    return is_grouped and len(template.layouts) == 1 and template.layouts[0].profile.pages < YOUNG


def stored_pages(template: Template, batch: Batch | None, state: State) -> list[HeldPage] | None:
    """Return a young template's pages apart from those in the batch, or None unless every one is at hand."""
    held = {page.key for page in batch.pages} if batch else set()
    rows = list(islice(state.pages.rows(template=template.name), YOUNG))
    stored = [row for row in rows if row.key not in held]
    if len(rows) != template.layouts[0].profile.pages or any(row.verdict != Verdict.KEPT for row in stored):
        return None
    reader, history = Reader(), ReadingHistory(state)
    try:
        documents = [state.pages.document(row, reader) for row in stored]
    except Unreadable:
        return None
    return [
        HeldPage(document, MOVED, template.site, row.key, row, history.recall(row))
        for document, row in zip(documents, stored, strict=True)
    ]
