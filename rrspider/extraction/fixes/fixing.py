"""Runs `rrspider fix`: checks the request against the stored pages, writes the entry, shows what it gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from rrspider.errors import ArgumentError
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.fixes.applying import Fixes
from rrspider.extraction.fixes.proposals import Proposal, Request, cells_on, propose, shortened
from rrspider.extraction.fixes.rule import Example, nearest, write_changes
from rrspider.extraction.fixes.rule_induction import ExamplePage
from rrspider.extraction.postprocessing import Fixed, reading_with
from rrspider.extraction.stored import StoredCrawl
from rrspider.extraction.template import Template
from rrspider.parsing.documents import Document, Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, State, Verdict

CHECKED_PAGES = 25
SHOWN_PAGES = 5


def fix(request: Request, states: Sequence[State], file: Path, reader: Reader) -> list[str]:
    """Save the fix, and return the lines to show. Raises `UserError`, and then the file is as it was."""
    fixes = Fixes.load(file)
    # Two spiders of a project may have a template of one name. The one that has the examples' pages is asked.
    urls = [url for url, _ in (*request.lesson.examples, *request.lesson.rejected)]
    states = sorted(states, key=lambda state: sum(bool(state.pages.find(key_of(url))) for url in urls))
    crawls = [(state, StoredCrawl(state, reader=reader)) for state in states]
    homes = {template.name: (*crawl, template) for crawl in crawls for template in crawl[1].templates()}
    home = homes.get(request.template) if request.field and not request.drop else None
    if home:
        examples, rejected = (_as_stored(some, *home) for some in (request.lesson.examples, request.lesson.rejected))
        lesson = replace(request.lesson, examples=examples, rejected=rejected)
        request = replace(request, lesson=lesson, in_records=_gives_records(home[0]))
    templates = {name: home[2] for name, home in homes.items()}
    proposal = propose(request, fixes, templates, lambda template, urls: _pages(urls, *homes[template.name]))
    changed = fixes.changed(proposal.changes)
    lines = _tried(proposal, changed, proposal.pages or _pages([], *home)) if home else _done(request, proposal)
    write_changes(file, proposal.changes)
    return [
        *lines,
        f"Saved in {file}. It applies from now on, also to the stored pages in `extract`, `export` and `report`.",
    ]


def _done(request: Request, proposal: Proposal) -> Iterator[str]:
    for template, name in proposal.fields.items():
        verb = "dropped" if request.drop else "took in" if request.keep else f"renamed {request.field} to"
        if request.field is None and request.rename:
            yield f"{template}: its table is now {request.rename}"
        else:
            yield f"{template}: {verb} {name or 'the whole template'}"


def _tried(proposal: Proposal, fixes: Fixes, pages: Sequence[ExamplePage]) -> Iterator[str]:
    (template,) = proposal.fields
    for change in reversed(proposal.changes):
        yield f"{template} {fixes.path(template, change.path)}: {_described(change.rule.entry)}"
    if not proposal.changes[0].rule.absent:
        cells = cells_on(pages, fixes, template, proposal.changes[0].path)
        yield from _preview(pages, [list(texts_of(own)) for own in cells])
    yield from filter(None, [proposal.effect])


def _described(entry: dict[str, Any]) -> str:
    plain = {key: value for key, value in entry.items() if not isinstance(value, list)}
    own = ", ".join(key if value is True else f"{key} {value}" for key, value in plain.items())
    return ", or else ".join([own or "as the wrapper finds it", *map(_described, entry.get("otherwise", ()))])


def teaching_page(document: Document, template: Template, read: Fixed) -> ExamplePage:
    """Return a page with all the wrapper's candidates, also those that it has left out."""
    return ExamplePage(document, reading_with([one.name for one in template.left_out], template, document, read).data)


def _pages(urls: Sequence[str], state: State, stored_crawl: StoredCrawl, template: Template) -> list[ExamplePage]:
    """Return the template's pages that have these URLs, then others from all over the crawl."""
    rows = {row.url: row for row in state.pages.rows(Verdict.KEPT, template=template.name)}
    others = [url for url in rows if url not in urls][:: max(len(rows) // CHECKED_PAGES, 1)][:CHECKED_PAGES]
    pages = []
    for row in (rows[url] for url in (*urls, *others) if url in rows):
        with suppress(Unreadable):
            document = stored_crawl.document(row)
            read = stored_crawl.postprocessor.read(document, template, row.layout)
            pages.append(teaching_page(document, template, read))
    return pages


def _as_stored(
    examples: Sequence[Example], state: State, stored_crawl: StoredCrawl, template: Template
) -> list[Example]:
    """Return the examples under their stored pages' own URLs. Raises `ArgumentError`."""
    rows = [_row(url, state, template.name) for url, _ in examples]
    try:
        list(map(stored_crawl.document, rows))
    except Unreadable:
        limits = "RRSPIDER_MAX_HTML_SIZE and RRSPIDER_MAX_NESTING"
        raise ArgumentError(f"the example's page can't be read within {limits}") from None
    return [(row.url, value.strip()) for row, (_, value) in zip(rows, examples, strict=True)]


def _row(url: str, state: State, template: str) -> PageRow:
    spellings = [url] if "://" in url else [f"https://{url}", f"http://{url}"]
    row = next(filter(None, (state.pages.find(key_of(one)) for one in spellings)), None)
    if row is None:
        known = [one.url for one in islice(state.pages.rows(Verdict.KEPT, template=template), 5000)]
        raise ArgumentError(f"{url} is not among the stored pages{nearest(url, known)}")
    if row.verdict != Verdict.KEPT:
        raise ArgumentError(f"{url} gave no item (it is {row.verdict}): take another page")
    if row.template != template:
        raise ArgumentError(f"{url} is a page of {row.template}, not of {template}")
    return row


def _gives_records(state: State) -> bool:
    return bool(state.notes.get("crawl", {}).get("options", {}).get("items") == "records")


def _preview(pages: Sequence[ExamplePage], values: list[list[str]]) -> Iterator[str]:
    """Yield the first pages, and one without a value if there is any: that is the one to look at."""
    shown = list(range(min(len(pages), SHOWN_PAGES)))
    missing = [number for number, texts in enumerate(values) if not texts]
    if missing and missing[0] not in shown:
        shown[-1] = missing[0]
    width = max((len(pages[number].document.url) for number in shown), default=0)
    for number in shown:
        yield f"  {pages[number].document.url:{width}}  {shortened(' | '.join(values[number])) or '(none)'}"
    yield f"{len(pages) - len(missing)} of the {len(pages)} pages checked have a value."
    if len(pages) - len(missing) > 2 and len({tuple(texts) for texts in values if texts}) == 1:
        yield "It is the same on all of them: check that it is not a menu entry or another fixed text."
