"""Runs `rrspider fix`: checks the request against the stored pages, writes the entry, shows what it gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.applying import Fixes
from rrspider.extraction.fixes.file import write_changes
from rrspider.extraction.fixes.proposals import Proposal, Request, propose, shortened, values_on
from rrspider.extraction.fixes.rule import nearest
from rrspider.extraction.fixes.rule_induction import Page
from rrspider.extraction.postprocessing import reading_with
from rrspider.extraction.stored import StoredCrawl
from rrspider.extraction.template import Template
from rrspider.parsing.documents import Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, State, Verdict

CHECKED_PAGES = 25
SHOWN_PAGES = 5


def fix(request: Request, states: Sequence[State], file: Path, reader: Reader) -> list[str]:
    """Save the fix, and return the lines to show. Raises `UserError`, and then the file is as it was."""
    fixes = Fixes.load(file)
    # Two spiders of a project may have a template of one name. The one that has the examples' pages is asked.
    states = sorted(states, key=lambda state: sum(bool(state.pages.find(key_of(url))) for url, _ in request.examples))
    crawls = [(state, StoredCrawl(state, reader=reader)) for state in states]
    homes = {template.name: (*crawl, template) for crawl in crawls for template in crawl[1].templates()}
    home = homes.get(request.template) if request.field and not request.drop else None
    pages = _pages(request, fixes, *home) if home else []
    request = replace(request, in_records=bool(home and _gives_records(home[0])))
    proposal = propose(request, fixes, {name: home[2] for name, home in homes.items()}, lambda _: pages)
    changed = fixes.changed(proposal.changes)
    if home and request.keep:
        pages = _pages(request, changed, *home)
    lines = _tried(proposal, changed, pages) if home else _done(request, proposal)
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


def _tried(proposal: Proposal, fixes: Fixes, pages: list[Page]) -> Iterator[str]:
    ((template, name),) = proposal.fields.items()
    for change in reversed(proposal.changes):
        how = ", ".join(key if value is True else f"{key} {value}" for key, value in change.rule.entry.items())
        yield f"{template} {fixes.path(template, change.path)}: {how or 'as the wrapper finds it'}"
    yield from _preview(pages, values_on(pages, fixes, template, name))


def _pages(request: Request, fixes: Fixes, state: State, stored_crawl: StoredCrawl, template: Template) -> list[Page]:
    """Return the examples' pages, then others from all over the crawl."""
    rows = list(state.pages.rows(Verdict.KEPT, template=template.name))
    examples: dict[int, tuple[str, ...]] = {}
    for url, value in request.examples:
        page = _row(url, state, rows, template.name).id
        examples[page] = (*examples.get(page, ()), value.strip())
    shown = [row for page in examples for row in rows if row.id == page]
    others = [row for row in rows if row.id not in examples][:: max(len(rows) // CHECKED_PAGES, 1)][:CHECKED_PAGES]
    pages, keep = [], fixes.kept(template.name)
    for row in shown + others:
        with suppress(Unreadable):
            document = stored_crawl.document(row)
            read = stored_crawl.postprocessor.read(document, template, row.layout)
            pages.append(Page(document, reading_with(keep, template, document, read).data, examples.get(row.id, ())))
    if sum(bool(page.examples) for page in pages) < len(examples):
        raise ArgumentError("the example's page can't be read within RRSPIDER_MAX_HTML_SIZE and RRSPIDER_MAX_NESTING")
    return pages


def _row(url: str, state: State, rows: list[PageRow], template: str) -> PageRow:
    spellings = [url] if "://" in url else [f"https://{url}", f"http://{url}"]
    row = next(filter(None, (state.pages.find(key_of(one)) for one in spellings)), None)
    if row is None:
        raise ArgumentError(f"{url} is not among the stored pages{nearest(url, [one.url for one in rows[:5000]])}")
    if row.verdict != Verdict.KEPT:
        raise ArgumentError(f"{url} gave no item (it is {row.verdict}): take another page")
    if row.template != template:
        raise ArgumentError(f"{url} is a page of {row.template}, not of {template}")
    return row


def _gives_records(state: State) -> bool:
    return bool(state.notes.get("crawl", {}).get("options", {}).get("items") == "records")


def _preview(pages: list[Page], values: list[list[str]]) -> Iterator[str]:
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
