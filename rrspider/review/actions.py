"""Turns what the user did on the page into a step of the draft, through the code of `rrspider fix`."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from rrspider.errors import ArgumentError, counted
from rrspider.extraction.fixes.editing import Editor
from rrspider.extraction.fixes.proposals import Lesson, Request, propose
from rrspider.extraction.fixes.selectors import text_of
from rrspider.parsing.urls import key_of
from rrspider.review.draft import DraftStep
from rrspider.review.samples import TemplateSample
from rrspider.review.session import ReviewSession


def edit(
    session: ReviewSession, template: str, field: str | None, action: str, name: str, everywhere: bool
) -> DraftStep:
    """Return the step that renames, drops or keeps a field, or that drops or keeps a template. Raises `UserError`.

    With `everywhere` it is for all the site's templates that have the field.
    """
    site, _, own = template.rpartition("/")
    rename = as_name(name) if action == "rename" else None
    request = Request(
        f"{site}/*" if everywhere else template, field, rename=rename, drop=action == "drop", keep=action == "keep"
    )
    proposal = propose(request, session.draft.fixes, session.templates(site), lambda *_: ())
    what = field or f"the template {own}"
    label = f"Dropped {what}" if request.drop else f"Took in {what}" if request.keep else f"Renamed {what} to {rename}"
    where = f" in {counted(len(proposal.fields), 'template')}" if everywhere else ""
    return DraftStep(label + where, template, proposal.fields.get(template, ""), proposal.changes)


@dataclass(frozen=True)
class Click:
    """An example as the page sends it."""

    page: int  # the id of a stored page
    value: str  # empty if the page has no such value
    node: int | None  # the element that was clicked, by its place among the page's elements
    flags: Collection[str]
    amends: str = ""  # the value that the same click gave before, and that this one takes the place of


def teach(session: ReviewSession, template: str, path: str, name: str, click: Click) -> DraftStep:
    """Return the step that teaches the field `name` of the list at `path` by one more example. Raises `UserError`.

    The click's flags: it is `whole` (all of its element's text), one of `several`, `rejected`, or for a `new` column.
    """
    sample, draft = session.sample(template), session.draft
    field = f"{path}.{as_name(name)}".lstrip(".")
    if "new" in click.flags and field in Editor(draft.fixes, sample.template).names:
        raise ArgumentError(f"There is a column {field} already. Give another name, or choose it and press Correct.")
    page = sample.page(click.page)
    element = page.element(click.node) if "whole" in click.flags else None  # the browser's copy has long texts cut
    example = page.row.url, " ".join((click.value if element is None else text_of(element)).split())
    if click.node is not None:
        session.clicks[field, example] = click.node
    rows = {one: sample.surveyor.state.pages.get(key_of(one[0])) for own, one in session.clicks if own == field}
    pages = {one: sample.page(row.id) for one, row in rows.items() if row and row.template == template}
    elements = {one: own.element(session.clicks[field, one]) for one, own in pages.items()}
    examples, rejected = ([], [example]) if "rejected" in click.flags else ([example], [])
    clicked = {one: element for one, element in elements.items() if element is not None}
    lesson = Lesson(examples, rejected, "several" in click.flags, [(page.row.url, click.amends)], clicked)
    return _supplied(session, Request(template, field, lesson), sample)


def absent(session: ReviewSession, template: str, path: str, name: str) -> DraftStep:
    """Return the step that says that a template has no such field. Raises `UserError`."""
    request = Request(template, f"{path}.{as_name(name)}".lstrip("."), absent=True)
    return _supplied(session, request, session.sample(template))


def _supplied(session: ReviewSession, request: Request, sample: TemplateSample) -> DraftStep:
    template, draft = request.template, session.draft
    proposal = propose(request, draft.fixes, {template: sample.template}, lambda _, urls: sample.to_teach_on(urls))
    path, rule, last = proposal.fields[template], proposal.changes[0].rule, draft.steps[-1] if draft.steps else None
    count = counted(len(rule.examples) + len(rule.rejected), "example")
    label = f"Said that there is no {path}" if request.absent else f"Taught {path} by {count}"
    refines = bool(last and (last.template, last.path) == (template, path) and last.changes[0].rule.examples)
    return DraftStep(label, template, path, proposal.changes, proposal.effect, refines)


def as_name(typed: str) -> str:
    """Return a name as it was typed, but without spaces and dots.

    >>> as_name(" unit  price "), as_name("Part no. 2")
    ('unit_price', 'Part_no_2')
    """
    if not (words := typed.replace(".", " ").split()):
        raise ArgumentError("Give the column a name.")
    return "_".join(words)
