"""The commands that the report offers. They hold a site's text, and are quoted to be pasted into a shell."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from rrspider.export.report.templates import FieldView, TemplateView
from rrspider.terminal import plain

MAX_EXAMPLE = 40  # characters of a value that are worth reading in a command

ORIGINS = {
    "label": "its label",
    "header": "table header",
    "embedded": "embedded data",
    "heading": "heading",
    "class": "CSS class",
    "kind": "kind of value",
    "words": "words beside it",
    "link": "being a link",
    "position": "position",
    "fix": "your fix",
}


@dataclass(frozen=True)
class Advice:
    options: Sequence[str] = ()  # that every command needs to find this crawl

    def command(self, *words: str) -> str:
        return shlex.join(["rrspider", *map(plain, words), *self.options])

    def for_field(self, template: TemplateView, field: FieldView) -> str:
        """A guessed name wants renaming. Anything else is taught by an example, which shows today's value."""
        if not field.lost and (field.origin == "position" or field.type == "table"):
            return self.command("fix", template.name, field.path, "--rename", "NAME")
        quotable = 0 < len(field.example) <= MAX_EXAMPLE and not field.example.startswith("-")
        if field.lost or field.origin == "embedded" or not quotable:
            return self.teach(template, field.path)
        return self.command("fix", template.name, field.path, "--example", field.example_url, field.example)

    def teach(self, template: TemplateView, path: str) -> str:
        return self.command("fix", template.name, path, "--example", template.shown_url, "VALUE")
