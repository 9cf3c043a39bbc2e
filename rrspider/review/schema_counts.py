"""Counts, for each site, what the table across sites has under the asked names."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from rrspider.errors import UserError
from rrspider.export.assembly import ALL_SITES
from rrspider.export.table import TypedTable, slug
from rrspider.review.downloads import Download


@dataclass
class SiteCounts:
    templates: Counter[str] = field(default_factory=Counter)  # rows
    filled: Counter[str] = field(default_factory=Counter)  # by asked name
    examples: dict[str, str] = field(default_factory=dict)
    gaps: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by name: rows, by template

    def share(self, name: str) -> float:
        return self.filled[name] / self.templates.total()

    def template_for(self, name: str) -> str:
        """Return the template with the most rows that lack a field, or else with the most rows."""
        return (self.gaps.get(name) or self.templates).most_common(1)[0][0]


def counts_in(download: Download) -> dict[str, SiteCounts]:
    """Make the download's tables, and count those rows."""
    sites: dict[str, SiteCounts] = defaultdict(SiteCounts)

    def count(tables: Sequence[TypedTable]) -> None:
        for table in (one for one in tables if one.name == ALL_SITES):
            names = [column.name for column in table.columns]
            for row in (dict(zip(names, cells, strict=True)) for cells in table.rows()):
                site, template = sites[str(row["site"])], str(row["template"])
                site.templates[template] += 1
                for name in download.fields:
                    own = f"data_{slug(name)}" if f"data_{slug(name)}" in row else slug(name)
                    value = row.get(f"{own}_text") if row.get(own) is None else row[own]
                    if value is None:
                        site.gaps[name][template] += 1
                    else:
                        site.filled[name] += 1
                        site.examples.setdefault(name, str(value))

    try:
        download.export(count)
    except UserError:  # no page has any of the fields
        return {}
    return dict(sites)
