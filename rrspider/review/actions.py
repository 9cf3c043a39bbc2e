"""Turns what the user did on the page into a step of the draft, through the code of `rrspider fix`."""

from __future__ import annotations

from dataclasses import dataclass

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes.proposals import Request, propose
from rrspider.extraction.fixes.selectors import text_of
from rrspider.review.draft import Example, Step
from rrspider.review.samples import Sample
from rrspider.review.session import Session
from rrspider.terminal import counted


def edit(session: Session, template: str, field: str | None, action: str, name: str, everywhere: bool) -> Step:
    """Return the step that renames, drops or keeps a field, or that drops or keeps a template. Raises `UserError`.

    With `everywhere` it is for all the site's templates that have the field.
    """
    site, _, own = template.rpartition("/")
    rename = as_name(name) if action == "rename" else None
    request = Request(
        f"{site}/*" if everywhere else template, field, rename=rename, drop=action == "drop", keep=action == "keep"
    )
    proposal = propose(request, session.draft.fixes, session.templates(site), lambda _: ())
    what = field or f"the template {own}"
    label = f"Dropped {what}" if request.drop else f"Took in {what}" if request.keep else f"Renamed {what} to {rename}"
    where = f" in {counted(len(proposal.fields), 'template')}" if everywhere else ""
    return Step(label + where, template, proposal.fields.get(template, ""), proposal.changes)


@dataclass(frozen=True)
class Click:
    """An example as the page sends it."""

    example: Example
    whole: bool  # the value is all of the element's text
    refines: bool  # the column's earlier examples still hold
    amends: bool  # it takes the place of the last one
    several: bool  # it is a further value of the same cell


def teach(session: Session, template: str, field: str, click: Click) -> Step:
    """Return the step that teaches a field by one more example. Raises `UserError`."""
    sample, draft = session.sample(template), session.draft
    field = ".".join(map(as_name, field.split(".")))
    last = draft.steps[-1] if draft.steps else None
    earlier = last.examples if click.refines and last and (last.template, last.path) == (template, field) else ()
    examples = list(earlier[:-1] if click.amends else earlier)
    new = _as_stored(click, sample)
    if not new.value or ("." not in field and not click.several):
        examples = [one for one in examples if one.page != new.page]
    examples = [*(one for one in examples if one != new and (one.value or one.page != new.page)), new]
    if not any(one.value for one in examples):
        raise ArgumentError(f"First click the value of {field} on a page that has it.")
    request = Request(template, field, [(sample.page(one.page).row.url, one.value) for one in examples])
    fixes = draft.before_last_change() if earlier else draft.fixes
    proposal = propose(request, fixes, {template: sample.template}, lambda _: sample.to_teach_on(examples))
    label = f"Taught {field} by {counted(len(examples), 'example')}"
    return Step(label, template, proposal.fields[template], proposal.changes, examples, refines=bool(earlier))


def as_name(typed: str) -> str:
    """Return a name as it was typed, but without spaces.

    >>> as_name(" unit  price ")
    'unit_price'
    """
    if not typed.strip():
        raise ArgumentError("Give the column a name.")
    return "_".join(typed.split())


def _as_stored(click: Click, sample: Sample) -> Example:
    """The browser shows a copy of the page in which long texts are cut, so a whole text is taken from the original."""
    example = click.example
    element = sample.page(example.page).element(example.node) if click.whole else None
    return example._replace(value=" ".join((example.value if element is None else text_of(element)).split()))
