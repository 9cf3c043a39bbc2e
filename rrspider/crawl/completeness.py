"""Says how much of a site we have: the rows of its lists beside their stated totals, and the URLs that are left."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from rrspider.crawl.frontier.base import LEFT, SITEMAP, End
from rrspider.crawl.frontier.variants import is_variant
from rrspider.errors import counted
from rrspider.state import State, Verdict
from rrspider.state.stores import Likeness

MAX_LISTS = 3  # of a site, that get a line
BROKE_OFF = "the rest of a"  # starts the reason for skipping the rest of a list


class Remark(NamedTuple):
    text: str
    is_gap: bool  # it says that something is missing


class ListSize(NamedTuple):
    url: str
    rows: int
    pages: int
    stated_rows: int
    stated_pages: int

    @property
    def is_short(self) -> bool:
        return self.rows < self.stated_rows if self.stated_rows else self.pages < self.stated_pages


def completeness(state: State, site: str) -> Iterator[Remark]:
    """Yield a remark on the URLs that are left, on the lists that broke off, and on the lists that state a total."""
    record = state.site_stats.read(site)
    if left := urls_left(state, site):
        before = state.notes.get("latest", {}).get("left", {}).get(site, 0)
        progress = f" ({before:,} before this refresh)" if before > left else ""
        yield Remark(f"incomplete: {counted(left, 'URL')} left{progress} {_why_left(state, site)}", True)
    for reason, count in record.skipped.items():
        if reason.startswith(BROKE_OFF):
            yield Remark(f"incomplete: {counted(count, 'list')} broke off, such as {record.examples[reason]}", True)
    if Likeness.EXAMPLE in (found := state.likeness.found_on(site)) and Likeness.THING not in found:
        yield Remark("no other page is like the example: try a list of such pages as the seed", True)
    lists = [one for one in list_sizes(state, site) if state.likeness.of(one.url) is not Likeness.UNLIKE]
    lists = [one for one in lists if not is_variant(one.url)] or lists  # a filter may be skipped on purpose
    lists.sort(key=lambda one: (not one.is_short, -one.rows))
    for one in lists[:MAX_LISTS] if lists and lists[0].is_short else lists[:1]:
        count, stated = (one.rows, one.stated_rows) if one.stated_rows else (one.pages, one.stated_pages)
        whole = counted(stated, "row" if one.stated_rows else "page")
        have = f"{count:,} of the {whole}" if count <= stated else f"{count:,}, which is more than the {whole}"
        text = f"{have} that {one.url} states"
        yield Remark(f"incomplete: {text}" if one.is_short else text, one.is_short)
    if (more := sum(one.is_short for one in lists) - MAX_LISTS) > 0:
        yield Remark(f"incomplete: {counted(more, 'more list')}", True)


def _why_left(state: State, site: str) -> str:
    latest = state.notes.get("latest", {})
    if latest.get("finished_at") is None:
        return "as the run was stopped"
    limit = latest["purpose"].get("max_pages_per_host")
    [held] = state.db.execute("SELECT COUNT(*) FROM urls WHERE site = ? AND status = ?", (site, End.FETCHED)).fetchone()
    if limit and held >= limit:
        return "at max_pages_per_host: a refresh with a higher one goes on with them"
    return "at the page limit: a refresh goes on with them"


def note_urls_left(state: State) -> None:
    """Keep each site's number of URLs left with the run that starts, so that its summary can show the progress."""
    sites = [site for (site,) in state.db.execute(f"SELECT DISTINCT site FROM urls WHERE flags & {LEFT}")]
    state.notes.set("latest", state.notes.get("latest") | {"left": {site: urls_left(state, site) for site in sites}})


def urls_left(state: State, site: str) -> int:
    """Return how many of a site's URLs are known, and were never asked for."""
    query = (
        f"SELECT COUNT(*) FROM urls WHERE site = ? AND (status IN (0, -1) OR flags & {LEFT}) AND NOT flags & {SITEMAP}"
        " AND key NOT LIKE '#%' AND key NOT IN (SELECT key FROM pages) AND key NOT IN (SELECT key FROM moves)"
    )
    return int(state.db.execute(query, (site,)).fetchone()[0])


def list_sizes(state: State, site: str) -> list[ListSize]:
    """Return the site's lists that state how long they are."""
    query = (
        "SELECT list, SUM(records), SUM(loads), MAX(stated_rows), MAX(stated_pages) FROM totals JOIN pages ON id = page"
        " WHERE site = ? AND verdict = ? GROUP BY list HAVING MAX(stated_rows) OR MAX(stated_pages)"
    )
    return [ListSize(*row) for row in state.db.execute(query, (site, Verdict.KEPT))]
