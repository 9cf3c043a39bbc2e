"""What the latest run did on each site, for the summary and the report."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

MAX_EXAMPLE_LENGTH = 300
MAX_TOLD = 20


@dataclass
class SiteRecord:
    site: str
    seed: bool = False
    pages: int = 0  # downloaded
    shells: int = 0  # pages that are empty until JavaScript fills them
    templates: Counter[str] = field(default_factory=Counter)  # pages that gave their items, by template
    rows: Counter[str] = field(default_factory=Counter)  # items, by template
    filled: dict[str, dict[str, int]] = field(default_factory=dict)  # items that have a value, by template and field
    changes: Counter[str] = field(default_factory=Counter)  # a refresh's "new", "changed" and "gone"
    told: list[dict[str, Any]] = field(default_factory=list)  # the first of those: "url", "change" and "diff"
    outlook: dict[str, list[float]] = field(default_factory=dict)  # "before", "after": freshness, mean age in days
    skipped: Counter[str] = field(default_factory=Counter)  # URLs, by reason
    examples: dict[str, str] = field(default_factory=dict)  # a URL for each reason
    remarks: list[str] = field(default_factory=list)  # whole sentences
    moved_to: str | None = None  # the site that its seed redirects to
    stopped: str | None = None  # why the crawl gave the site up

    @property
    def items(self) -> int:
        return self.rows.total()

    def gave(self, template: str, items: list[dict[str, Any]]) -> None:
        """Count the items that a page of this template has given."""
        self.templates[template] += 1
        self.rows[template] += len(items)
        filled = self.filled.setdefault(template, {})
        for item in items:
            for name, value in item["data"].items():
                filled[name] = filled.get(name, 0) + (1 if value else 0)

    def skip(self, reason: str, url: str) -> None:
        self.skipped[reason] += 1
        self.examples.setdefault(reason, url[:MAX_EXAMPLE_LENGTH])

    def unskip(self, reason: str, example: str) -> None:
        """Take back a `skip`. `example` is a URL that is still skipped for this reason, if there is one."""
        self.skipped -= Counter([reason])
        self.examples[reason] = example[:MAX_EXAMPLE_LENGTH]
        if not self.skipped[reason]:
            del self.examples[reason]

    def tell(self, item: dict[str, Any]) -> None:
        self.changes[item["change"]] += 1
        if len(self.told) < MAX_TOLD:
            diff = {name: list(map(_shortened, values)) for name, values in item.get("diff", {}).items()}
            self.told.append({"url": item["url"][:MAX_EXAMPLE_LENGTH], "change": item["change"], "diff": diff})

    def remark(self, sentence: str) -> None:
        if sentence not in self.remarks:
            self.remarks.append(sentence)


class SiteStats:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._open: dict[str, SiteRecord] = {}

    def __getitem__(self, site: str) -> SiteRecord:
        """Return the site's record, to be changed at once: it is written and let go at the next commit."""
        if site not in self._open:
            self._open[site] = self.read(site)
        return self._open[site]

    def read(self, site: str) -> SiteRecord:
        """Return the site's record, not to be changed."""
        if site in self._open:
            return self._open[site]
        row = self._db.execute("SELECT json FROM ledger WHERE site = ?", (site,)).fetchone()
        return _record(json.loads(row[0])) if row else SiteRecord(site)

    def __iter__(self) -> Iterator[SiteRecord]:
        self.save()
        rows = self._db.execute("SELECT json FROM ledger ORDER BY rowid").fetchall()
        return (_record(json.loads(text)) for (text,) in rows)

    def save(self) -> None:
        for site, record in self._open.items():
            query = "INSERT INTO ledger VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json"
            self._db.execute(query, (site, json.dumps(vars(record))))
        self._open.clear()

    def clear(self) -> None:
        self._open.clear()
        self._db.execute("DELETE FROM ledger")


def _shortened(value: Any) -> str | None:
    if value is None:
        return None
    return (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:MAX_EXAMPLE_LENGTH]


def _record(values: dict[str, Any]) -> SiteRecord:
    for name in ("templates", "rows", "changes", "skipped"):
        values[name] = Counter(values[name])
    return SiteRecord(**{name: value for name, value in values.items() if name in SiteRecord.__dataclass_fields__})
