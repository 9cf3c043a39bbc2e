"""The `-a` arguments."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, fields
from difflib import get_close_matches
from typing import Any

from rrspider.crawl.frontier.base import Policy
from rrspider.crawl.frontier.topic import terms_of
from rrspider.errors import ArgumentError

CHOICES = {
    "strategy": ("bfs", "dfs", "best"),
    "scope": ("host", "domain", "any"),
    "items": ("pages", "records"),
    "render": ("never", "auto", "always"),
}
LEAST = {"max_depth": 0, "max_pages": 1, "max_pages_per_host": 1}


@dataclass(frozen=True)
class CrawlOptions:
    strategy: str = "bfs"
    topic: str | None = None
    max_depth: int | None = None
    max_pages: int | None = None
    max_pages_per_host: int | None = None
    scope: str = "host"
    allow: str | None = None
    deny: str | None = None
    items: str = "pages"
    fields: tuple[str, ...] = ()
    render: str = "never"

    @classmethod
    def parse(cls, arguments: Mapping[str, object]) -> CrawlOptions:
        """Parse all the arguments but those about the seeds, given as text. Raises `ArgumentError`."""
        check_names(arguments, ARGUMENTS)
        values = {name: _value(name, text) for name, given in arguments.items() if (text := as_text(given))}
        if "topic" in values and values.setdefault("strategy", "best") != "best":
            raise ArgumentError(f"a topic needs strategy=best, not strategy={values['strategy']}")
        if "topic" in values and not terms_of(values["topic"]):
            raise ArgumentError(f"the topic {values['topic']!r} has no word to look for")
        return cls(**values)

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> CrawlOptions:
        return cls(**{**values, "fields": tuple(values["fields"])})

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "fields": list(self.fields)}

    @property
    def policy(self) -> Policy:
        return Policy(self.strategy, self.max_depth, self.max_pages, self.max_pages_per_host)


ARGUMENTS = ("seeds", "like", *(one.name for one in fields(CrawlOptions)), "cookies", "login")


def check_names(given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise ArgumentError(f"unknown argument {name!r}: {advice(name, known)}")


def as_text(given: object) -> str:
    if isinstance(given, list | tuple):  # from a script
        return ",".join(map(str, given))
    return "" if given is None else str(given).strip()


def _value(name: str, text: str) -> Any:
    if name in CHOICES:
        if text.lower() not in CHOICES[name]:
            raise ArgumentError(f"unknown {name} {text!r}: {advice(text, CHOICES[name])}")
        return text.lower()
    if name in LEAST:
        if not re.fullmatch(r"[0-9]{1,15}", text) or int(text) < LEAST[name]:
            raise ArgumentError(f"{name} must be a whole number, at least {LEAST[name]}, not {text!r}")
        return int(text)
    if name in ("allow", "deny"):
        try:
            re.compile(text)
        except re.error as problem:
            raise ArgumentError(f"{name} is not a regular expression: {problem}") from None
    if name == "fields":
        return tuple(dict.fromkeys(part.strip() for part in text.split(",") if part.strip()))
    return text


def advice(word: str, known: Collection[str]) -> str:
    spellings = {name.lower(): name for name in known}
    nearest = get_close_matches(word.lower(), spellings, n=1)
    return f"did you mean {spellings[nearest[0]]!r}?" if nearest else f"use one of {', '.join(known)}"
