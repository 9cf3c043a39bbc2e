"""The few lines that end a crawl, and why a site gave nothing or too little."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from rrspider.crawl.completeness import Remark
from rrspider.crawl.logins.action_filter import UNKNOWN
from rrspider.errors import counted, plain
from rrspider.parsing.controls.gates import Gate
from rrspider.state.site_stats import SiteRecord

MOST = 0.8  # of a site's pages: above this share a symptom is the site's and not a page's
NEEDS_SCRIPTS = "an empty shell that needs JavaScript: try -a render=auto"
ADVICE = {
    Gate.LOGIN: "use -a login=URL or -a cookies=FILE",
    Gate.CONSENT: "if you agree, do so in your browser and use -a cookies=FILE",
}

MAX_SITES = 40
MAX_TEMPLATES = 5
MAX_REASONS = 6
WIDTH = 110


def problem_of(record: SiteRecord) -> str | None:
    """Return the site's problem in a phrase, or None. A site whose seed led to another has none of its own."""
    if record.stopped:
        return f"given up: {record.stopped}"
    if record.pages and record.shells >= MOST * record.pages:
        return NEEDS_SCRIPTS
    for gate, advice in ADVICE.items():
        if record.skipped[gate] > record.templates.total():
            return f"{gate}: {advice}"
    reasons = [reason for reason, _ in record.skipped.most_common() if not reason.startswith("sitemap")]
    if record.templates:
        blocked = sum(count for reason, count in record.skipped.items() if "blocked" in reason)
        return f"blocked on {blocked} of its pages" if blocked > record.templates.total() else None
    if record.pages:
        return next((reason for reason in reasons if reason.startswith("junk")), None)
    if reasons:
        return reasons[0]
    return None if record.moved_to or not record.seed else "the crawl ended before it was fetched"


@dataclass(frozen=True)
class Summary:
    records: Sequence[SiteRecord]
    asked: Sequence[str]
    lost: Mapping[str, Sequence[str]]
    completeness: Callable[[str], Iterable[Remark]] = lambda site: ()

    def lines(self) -> Iterator[str]:
        """Yield the summary's lines. The sites in trouble come last, where they stay on the screen."""
        shown = [record for record in self.records if record.pages or record.skipped or problem_of(record)]
        shown.sort(key=lambda record: problem_of(record) is not None)
        if len(shown) > MAX_SITES:
            yield f"({len(shown) - MAX_SITES} more sites are in the report)"
        for record in shown[-MAX_SITES:]:
            yield from map(plain, self._site(record))
        if self.asked and not any(record.outlook for record in shown):  # a refresh reads only what has changed
            yield from map(plain, self._grid([record for record in shown if record.items][:MAX_SITES]))

    def totals(self) -> str:
        pages, items = (sum(getattr(record, name) for record in self.records) for name in ("pages", "items"))
        sites = sum(record.pages > 0 for record in self.records)
        changes = sum((record.changes for record in self.records), Counter[str]())
        refreshed = any(record.outlook for record in self.records)
        given = _listed(changes) or ("no changes" if refreshed else counted(items, "item"))
        return f"{counted(pages, 'page')} from {counted(sites, 'site')}: {given}"

    def _site(self, record: SiteRecord) -> Iterator[str]:
        problem = problem_of(record)
        given = _listed(record.changes) or ("no changes" if record.outlook else counted(record.items, "item"))
        yield f"{record.site}: {counted(record.pages, 'page')}, {given}" + (f"  ! {problem}" if problem else "")
        if len(record.outlook) == 2:
            (fresh, age), (fresh_now, age_now) = record.outlook["before"], record.outlook["after"]
            yield f"  estimated freshness {fresh:.0%} -> {fresh_now:.0%}, mean age {age:.2f} -> {age_now:.2f} days"
        templates = record.templates.most_common(MAX_TEMPLATES)
        width = max((len(name) for name, _ in templates), default=0)
        for name, pages in templates:
            start = f"  {name:<{width}} {counted(pages, 'page'):>12}  "
            found = [field for field, count in record.filled.get(name, {}).items() if count]
            yield (start + _fitted([] if record.outlook else found, max(WIDTH - len(start), 40))).rstrip()
        if (more := len(record.templates) - len(templates)) > 0:
            yield f"  and {counted(more, 'smaller template')}"
        for name in sorted(name for name in self.lost if name.startswith(f"{record.site}/")):
            yield f"  ! {name} has lost: {', '.join(self.lost[name])}"
        yield from (f"  ! {text}" if is_gap else f"  {text}" for text, is_gap in self.completeness(record.site))
        reasons = sorted(record.skipped.most_common(), key=lambda pair: pair[0] != UNKNOWN)
        for reason, count in reasons[:MAX_REASONS]:
            example = f", such as {record.examples[reason]}" if reason == UNKNOWN else ""
            yield f"  skipped {count:,}: {reason}{example}"
        if (rest := sum(count for _, count in reasons[MAX_REASONS:])) > 0:
            yield f"  skipped {rest:,} for other reasons"
        if record.shells and problem != NEEDS_SCRIPTS:
            yield f"  {counted(record.shells, 'page')} had scripts and next to no text: try -a render=auto."
        yield from (f"  {remark}" for remark in record.remarks)

    def _grid(self, records: Sequence[SiteRecord]) -> Iterator[str]:
        """Yield for each site the share of items that have each asked field, in the template that answers most."""
        width = max((len(record.site) for record in records), default=0)
        rows = [("", list(self.asked))]
        for record in records:
            best = max(record.filled, key=lambda name: _answers(record.filled[name]))
            shares = [_share(record.filled[best].get(name, 0), record.rows[best]) for name in self.asked]
            rows.append((record.site, shares))
        yield ""
        for site, cells in rows:
            yield site.ljust(width) + "".join(
                cell.rjust(max(len(name), 4) + 2) for cell, name in zip(cells, self.asked, strict=True)
            )


def joined_with(sites: Sequence[str]) -> list[str]:
    named = _fitted(list(dict.fromkeys(sites)), 60)
    return [plain(f"A refresh also revisits the sites of earlier crawls: {named}.")] if sites else []


def left_over(pages: Mapping[str, int], refreshed: Collection[str]) -> Iterator[str]:
    """Yield summary lines about the pages, by site, that only an earlier crawl had."""
    if unlinked := {site: count for site, count in pages.items() if site in refreshed}:
        total = counted(sum(unlinked.values()), "page")
        yield plain(f"Left from earlier crawls: {total} of {_fitted(list(unlinked), 60)}.")
    if dropped := [site for site in pages if site not in refreshed]:
        yield plain(f"Left from earlier crawls, and not refreshed: {_fitted(dropped, 60)}.")
    if pages:
        advice = " To add such a site to the refresh, crawl it with the options of the last crawl." if dropped else ""
        yield f"An export has those pages as they were.{advice}"


def _listed(changes: Counter[str]) -> str:
    return ", ".join(f"{count:,} {change}" for change, count in changes.items())


def _answers(filled: Mapping[str, int]) -> tuple[int, int]:
    return sum(map(bool, filled.values())), sum(filled.values())


def _share(part: int, whole: int) -> str:
    return f"{max(part / whole, 0.01):.0%}" if part else "-"


def _fitted(names: Sequence[str], width: int) -> str:
    """Return as many of the names as fit the width.

    >>> _fitted(["title", "price", "description"], 24)
    'title, price and 1 more'
    """
    for count in range(len(names), 0, -1):
        text = ", ".join(names[:count]) + (f" and {len(names) - count} more" if count < len(names) else "")
        if len(text) <= width or count == 1:
            return text
    return ""
