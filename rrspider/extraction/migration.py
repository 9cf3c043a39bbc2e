"""Loads a site's stored templates, and completes those of an earlier format from their samples."""

from __future__ import annotations

from contextlib import suppress

from rrspider.extraction.stored_page import StoredPage
from rrspider.extraction.template import Template
from rrspider.extraction.templates import Role, role_of
from rrspider.extraction.templates.roles import ROLE_SAMPLES, utility_of
from rrspider.extraction.ungrouped import read_safely
from rrspider.parsing.documents import Reader, Unreadable
from rrspider.state import State


def load_templates(state: State, site: str) -> tuple[dict[str, Template], list[Template]]:
    """Return the site's templates by name, and those among them that were migrated and should be saved."""
    templates = {name: Template.from_json(name, stored) for name, stored in state.templates.load(site).items()}
    migrated = [template for template in templates.values() if template.role is None and not template.loose]
    for template in migrated:
        _give_role(template, state)
    return templates, migrated


def _give_role(template: Template, state: State) -> None:
    """Find a template's role. Its tables were exported without one, so it keeps them."""
    documents = []
    for row in filter(None, map(state.pages.get, template.layouts[-1].samples[:ROLE_SAMPLES])):
        with suppress(Unreadable):
            documents.append(StoredPage.of(row, state).document(Reader()))
    readings = [read_safely(document, template.model) for document in documents]
    template.role = role_of(documents, readings) if documents else Role.THING
    if template.role == Role.UTILITY:
        template.utility = next(filter(None, map(utility_of, documents)))
    template.keeps_tables = True
