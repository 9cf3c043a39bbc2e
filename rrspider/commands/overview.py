"""What `rrspider show` prints."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import NamedTuple

from rrspider.errors import ArgumentError, counted
from rrspider.extraction.data_paths import columns_of, filled_paths, paths_of
from rrspider.extraction.items import Extracted
from rrspider.extraction.stored import StoredCrawl
from rrspider.extraction.template import Template
from rrspider.state import State, Verdict

SAMPLE = 20  # pages that fill rates and examples are taken from
NAMED_FIELDS = 6
EXAMPLE_LENGTH = 60


class TemplateEntry(NamedTuple):
    stored_crawl: StoredCrawl
    template: Template
    pages: int


def entries_of(state: State, stored_crawl: StoredCrawl) -> list[TemplateEntry]:
    pages: Counter[str | None] = Counter()
    for _, template, verdict, count in state.pages.counts():
        if verdict in (Verdict.KEPT, Verdict.PENDING):
            pages[template] += count
    entries = [TemplateEntry(stored_crawl, template, pages[template.name]) for template in stored_crawl.templates()]
    return sorted(entries, key=lambda entry: (entry.template.site, -entry.pages))


def lines_about(entries: Sequence[TemplateEntry], wanted: str | None) -> Iterator[str]:
    """Yield one template in full, or else a list of all that `wanted` may mean. Raises `ArgumentError`."""
    if not entries:
        yield "No template has been learnt yet."
        return
    found = entries if wanted is None else _matching(entries, wanted)
    if wanted is not None and len(found) == 1:
        yield from _in_full(found[0])
    else:
        yield from _aligned([("template", "pages", "fields", ""), *map(_in_short, found)], numbers=(1, 2))


def _matching(entries: Sequence[TemplateEntry], wanted: str) -> list[TemplateEntry]:
    names = [entry.template.name for entry in entries]
    word = wanted.strip().lower().removeprefix("www.").rstrip("/")
    if found := [entry for entry, name in zip(entries, names, strict=True) if word in (name, *name.rsplit("/", 1))]:
        return found
    nearest = get_close_matches(word, names + [name.rpartition("/")[2] for name in names], n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else "`rrspider show` lists them"
    raise ArgumentError(f"there is no template {wanted!r}: {advice}")


def _in_short(entry: TemplateEntry) -> tuple[str, ...]:
    names = [field.name for field in entry.stored_crawl.fields(entry.template)]
    shown = ", ".join([*names[:NAMED_FIELDS], "..."] if len(names) > NAMED_FIELDS else names)
    if entry.stored_crawl.postprocessor.fixes.drops(entry.template.name):
        return entry.template.name, f"{entry.pages:,}", "0", "(dropped by a fix)"
    lost = ", ".join(entry.stored_crawl.lost(entry.template))
    return entry.template.name, f"{entry.pages:,}", str(len(names)), f"{shown}  LOST: {lost}" if lost else shown


def _in_full(entry: TemplateEntry) -> Iterator[str]:
    stored_crawl, template, pages = entry
    sample = [extracted for _, extracted in islice(stored_crawl.pages(template), SAMPLE)]
    example = f", such as {sample[0].url}" if sample else ""
    yield f"{template.name}: {counted(pages, 'page')}{example}"
    yield ""
    yield from _aligned([("field", "shape", "filled", "named by", "example"), *_fields(entry, sample)], numbers=(2,))
    yield ""
    if template.loose:
        yield "These pages share no wrapper: each is read by one that is learnt on it alone."
        return
    if left_out := stored_crawl.left_out(template):
        yield f"Found and left out. To take one in: rrspider fix {shlex.quote(template.name)} FIELD --keep"
        yield from _aligned([(one.name, f"{one.fill:.0%}", _brief(" | ".join(one.samples))) for one in left_out], (1,))
        yield ""
    if len(template.layouts) > 1:
        yield f"The site has had {len(template.layouts)} layouts for these pages. The wrapper of the latest:"
    yield from str(template.model).splitlines()


def _fields(entry: TemplateEntry, sample: Sequence[Extracted]) -> Iterator[tuple[str, ...]]:
    stored_crawl, template, _ = entry
    filled = Counter(path for one in sample for path in filled_paths(one.data))
    examples = {path: values[0] for one in reversed(sample) for path, values in columns_of(one.data).items()}
    lost = stored_crawl.lost(template)
    main_list = template.model.main_list and stored_crawl.postprocessor.fixes.path(
        template.name, template.model.main_list
    )
    for path, field in paths_of(stored_crawl.fields(template)):
        shape = (
            "main list" if path == main_list else "records" if field.children else "list" if field.is_list else "text"
        )
        yield (
            path,
            shape,
            "LOST" if path in lost else f"{filled[path] / max(len(sample), 1):.0%}",
            field.origin,
            _brief(examples.get(path, "")),
        )


def _brief(text: str) -> str:
    return text if len(text) <= EXAMPLE_LENGTH else f"{text[: EXAMPLE_LENGTH - 3]}..."


def _aligned(rows: Sequence[Sequence[str]], numbers: Sequence[int]) -> Iterator[str]:
    """Yield the rows with their columns lined up.

    >>> list(_aligned([("a", "10", "x"), ("bb", "2", "y")], numbers=[1]))
    ['a   10  x', 'bb   2  y']
    """
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        yield "  ".join(cell.rjust(width) if n in numbers else cell.ljust(width) for n, (cell, width) in cells).rstrip()
