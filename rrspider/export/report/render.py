"""Renders the report, with the commands that it offers. The page has no script, and Jinja escapes every value."""

from __future__ import annotations

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from rrspider import __version__
from rrspider.errors import counted, plain
from rrspider.export.report.collect import Survey
from rrspider.export.report.sites import AGES, Grade
from rrspider.export.report.snapshot import SNAPSHOT_POLICY
from rrspider.export.report.templates import FieldView, TemplateView
from rrspider.export.table import writable
from rrspider.files import replaced_file
from rrspider.parsing.redaction import Redactor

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


def write_report(survey: Survey, target: Path, options: Sequence[str] = (), redactor: Redactor | None = None) -> None:
    """Write the report as one file. `options` are added to each command that it offers."""
    parts = report_parts(survey, options)
    with replaced_file(target, _is_report) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(map(redactor.text, parts) if redactor else parts)


def _is_report(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<title>rrspider report" in file.read(8192)


def report_parts(survey: Survey, options: Sequence[str] = (), home: str = "") -> Iterator[str]:
    """Yield the report's HTML. `home` is the address of the review that serves it, if any."""
    template = environment(options).get_template("report/report.html")
    return map(writable, template.generate(survey=survey, policy=SNAPSHOT_POLICY, home=home))


def environment(options: Sequence[str] = ()) -> Environment:
    """Return the Jinja environment of the report and the review."""
    made = Environment(
        loader=PackageLoader("rrspider", "data"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.filters |= {"number": "{:,}".format, "counted": counted, "when": when, "period": period, "brief": brief}
    made.globals |= {"advice": Advice(options), "AGES": list(AGES), "ORIGINS": ORIGINS, "Grade": Grade}
    made.globals["version"] = __version__
    return made


def when(moment: float) -> str:
    return f"{datetime.fromtimestamp(moment, UTC):%Y-%m-%d %H:%M} UTC"


def period(days: float) -> str:
    """Return a number of days in words.

    >>> period(9.6), period(0.25), period(0.0001)
    ('10 days', '6 hours', 'under an hour')
    """
    if days >= 1:
        return counted(round(days), "day")
    return counted(round(days * 24), "hour") if days * 24 >= 1 else "under an hour"


def brief(value: object, limit: int = 120) -> str:
    """Return a value of any shape in a few words.

    >>> brief(["a", "b"]), brief([{"by": "Ann"}]), brief(None), brief("abcdef", 4)
    ('a · b', '1 row', '', 'abc…')
    """
    if isinstance(value, list):
        nested = any(isinstance(element, dict) for element in value)
        value = counted(len(value), "row") if nested else " · ".join(map(str, value))
    text = "" if value is None else str(value)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


@dataclass(frozen=True)
class Advice:
    options: Sequence[str] = ()  # that every command needs to find this crawl

    def command(self, *words: str) -> str:
        return shlex.join(["rrspider", *map(plain, words), *self.options])

    def for_field(self, template: TemplateView, field: FieldView) -> str:
        """Return the command that would fix a field.

        A guessed name wants renaming. Anything else is taught by an example, which shows today's value.
        """
        if not field.lost and (field.origin == "position" or field.type == "table"):
            return self.command("fix", template.name, field.path, "--rename", "NAME")
        quotable = 0 < len(field.example) <= MAX_EXAMPLE and not field.example.startswith("-")
        if field.lost or field.origin == "embedded" or not quotable:
            return self.teach(template, field.path)
        return self.command("fix", template.name, field.path, "--example", field.example_url, field.example)

    def teach(self, template: TemplateView, path: str) -> str:
        return self.command("fix", template.name, path, "--example", template.shown_url, "VALUE")
