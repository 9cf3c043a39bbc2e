"""One run of `rrspider fix`: check the request against the stored pages, write the entry, show what it gives."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rrspider.errors import ArgumentError
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.fixes.applying import Fixes
from rrspider.extraction.fixes.editing import Editor, Entry
from rrspider.extraction.fixes.file import write_rule
from rrspider.extraction.fixes.rule import Rule, nearest
from rrspider.extraction.fixes.rule_induction import Examples, Page, taught
from rrspider.extraction.stored import StoredCrawl
from rrspider.extraction.template import Template
from rrspider.parsing.documents import Reader, Unreadable
from rrspider.parsing.urls import key_of
from rrspider.state import PageRow, State, Verdict
from rrspider.terminal import plain

CHECKED_PAGES = 25
SHOWN_PAGES = 5
SHOWN_LENGTH = 70


@dataclass(frozen=True)
class Request:
    template: str
    field: str
    examples: Sequence[Sequence[str]] = ()  # URL and value
    css: str | None = None
    xpath: str | None = None
    rename: str | None = None
    drop: bool = False

    def __post_init__(self) -> None:
        if self.sources > 1 or (self.drop and (self.sources or self.rename is not None)):
            raise ArgumentError("give only one of --example, --css, --xpath and --drop")
        if not (self.sources or self.drop or self.rename is not None):
            raise ArgumentError("say what to do: --example URL VALUE, --css, --xpath, --rename or --drop")
        if "" in (self.css, self.xpath) or (self.examples and not any(value.strip() for _, value in self.examples)):
            raise ArgumentError("the example or selector is empty")

    @property
    def sources(self) -> int:
        return bool(self.examples) + (self.css is not None) + (self.xpath is not None)


def fix(request: Request, states: Sequence[State], file: Path, reader: Reader) -> list[str]:
    """The lines to show. Raises `UserError`, and then the file is as it was."""
    fixes = Fixes.load(file)
    state, stored_crawl, template = _template(request, states, reader)
    editor = Editor(fixes, template.name, template.fields, template.model.main_list)
    if request.drop:
        entry = editor.existing(request.field)
        write_rule(file, template.name, entry.path, editor.dropped(entry), "")
        return [f"{template.name}: dropped {request.field}", _closing(file)]
    pages = _pages(request, state, stored_crawl, template)
    if request.sources:
        entry = editor.to_supply(request.field, _gives_records(state))
        entry = replace(entry, rule=replace(_supplier(request, entry, pages), rename=entry.rule.rename))
    else:
        entry = editor.existing(request.field)
    rule = entry.rule if request.rename is None else editor.renamed(entry, request.rename)
    trial = Fixes({template.name: {**fixes.rules(template.name), entry.path: rule}})
    name, values = _values(trial, template.name, entry.path, pages)
    if request.sources and not any(values):
        raise ArgumentError(f"the selector gives no {name} on any of {len(pages)} stored pages of {template.name}")
    write_rule(file, template.name, entry.path, rule, _note(request) if request.sources else None)
    how = (
        ", ".join(key if value is True else f"{key} {value}" for key, value in rule.entry.items())
        or "as the wrapper finds it"
    )
    return [f"{template.name} {name}: {how}", *_preview(pages, values), _closing(file)]


def _template(request: Request, states: Sequence[State], reader: Reader) -> tuple[State, StoredCrawl, Template]:
    """Two spiders of a project may have a template of one name. The fix serves both."""
    libraries = [(state, StoredCrawl(state, reader=reader)) for state in states]
    known = [
        (state, stored_crawl, template) for state, stored_crawl in libraries for template in stored_crawl.templates()
    ]
    named = [one for one in known if one[2].name == request.template]
    if not named:
        raise ArgumentError(
            f"there is no template {request.template}{nearest(request.template, [one[2].name for one in known])}"
        )
    return max(named, key=lambda one: sum(bool(one[0].pages.find(key_of(url))) for url, _ in request.examples))


def _pages(request: Request, state: State, stored_crawl: StoredCrawl, template: Template) -> list[Page]:
    """The examples' pages, then others from all over the crawl."""
    rows = list(state.pages.rows(Verdict.KEPT, template=template.name))
    examples: dict[int, tuple[str, ...]] = {}
    for url, value in request.examples:
        page = _row(url, state, rows, template.name).id
        examples[page] = (*examples.get(page, ()), value.strip())
    shown = [row for page in examples for row in rows if row.id == page]
    others = [row for row in rows if row.id not in examples][:: max(len(rows) // CHECKED_PAGES, 1)][:CHECKED_PAGES]
    pages = []
    for row in shown + others:
        with suppress(Unreadable):
            document = stored_crawl.document(row)
            pages.append(
                Page(document, stored_crawl.read(document, template, row.layout).data, examples.get(row.id, ()))
            )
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


def _supplier(request: Request, entry: Entry, pages: list[Page]) -> Rule:
    """A field keeps its shape. A new one is a list if a page has several examples, or most have several matches."""
    if request.examples:
        several = any(len(page.examples) > 1 for page in pages) and "." not in entry.path
        return taught(Examples(entry.path, pages, several or bool(entry.field and entry.field.is_list)))
    rule = Rule.checked({"css": request.css or "", "xpath": request.xpath or ""})
    many = entry.field.is_list if entry.field else Examples(entry.path, pages).gives_lists(rule)
    return replace(rule, many=many)


def _values(fixes: Fixes, template: str, path: str, pages: list[Page]) -> tuple[str, list[list[str]]]:
    name = fixes.path(template, path) or path
    values = []
    for page in pages:
        found: list[Any] = [fixes.apply(template, page.document, page.data)]
        for step in name.split("."):
            found = [one for holder in found for one in _listed(holder.get(step))]
        values.append(list(texts_of(found)))
    return name, values


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _preview(pages: list[Page], values: list[list[str]]) -> Iterator[str]:
    """The first pages, and one without a value if there is any: that is the one to look at."""
    shown = list(range(min(len(pages), SHOWN_PAGES)))
    missing = [number for number, texts in enumerate(values) if not texts]
    if missing and missing[0] not in shown:
        shown[-1] = missing[0]
    width = max((len(pages[number].document.url) for number in shown), default=0)
    for number in shown:
        yield f"  {pages[number].document.url:{width}}  {_short(' | '.join(values[number])) or '(none)'}"
    yield f"{len(pages) - len(missing)} of the {len(pages)} pages checked have a value."
    if len(pages) - len(missing) > 2 and len({tuple(texts) for texts in values if texts}) == 1:
        yield "It is the same on all of them: check that it is not a menu entry or another fixed text."


def _short(text: str) -> str:
    return plain(text if len(text) <= SHOWN_LENGTH else f"{text[: SHOWN_LENGTH - 1]}…")


def _note(request: Request) -> str:
    notes = [f"{json.dumps(_short(value), ensure_ascii=False)} on {plain(url)}" for url, value in request.examples]
    return ", ".join(notes)


def _closing(file: Path) -> str:
    return f"Saved in {file}. It applies from now on, also to the stored pages in `extract`, `export` and `report`."
