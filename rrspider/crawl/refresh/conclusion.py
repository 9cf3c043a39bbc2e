"""Ends the refresh of a site: its changes go to the outbox, and what was not compared to the summary."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import partial

from rrspider.crawl.refresh.baselines import Baselines
from rrspider.crawl.refresh.catch_up import CatchUp
from rrspider.crawl.refresh.changes import SiteChanges
from rrspider.crawl.refresh.item_fields import item_fields
from rrspider.crawl.refresh.new_urls import NewUrls
from rrspider.crawl.refresh.outbox import Outbox
from rrspider.crawl.refresh.revisits import RefreshFrontier
from rrspider.crawl.refresh.visits import Visits
from rrspider.crawl.refresh.volatile_fields import VolatileFields
from rrspider.extraction import Options
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.template import Template
from rrspider.parsing.urls import key_of
from rrspider.state import State
from rrspider.terminal import counted
from rrspider.wrapper import Field


@dataclass
class Conclusion:
    state: State
    options: Options
    frontier: RefreshFrontier
    visits: Visits
    volatile_fields: VolatileFields
    new_urls: NewUrls
    outbox: Outbox

    def __post_init__(self) -> None:
        self._fixes = Fixes.load(self.options.fixes)

    def open_sites(self) -> list[str]:
        return sorted({*Baselines(self.state.db).open_sites(), *self.new_urls.open_sites()})

    def conclude(self, site: str, *, complete: bool) -> None:
        """Compare the site's items with their baselines. Its templates must have been saved.

        :param complete: whether all its pages were asked for, and the absent ones checked.
        """
        record, catch_up = self.state.site_stats[site], CatchUp(self.state.db)
        if complete and (rejected := self.new_urls.review(site)):
            record.remark(f"Not stored: {counted(rejected, 'new page')} that may only stand in for others.")
        seen_at = 0.0 if self.options.records and self.frontier.owes(site) else self.visits.oldest_list(site)
        fields_of = partial(self._fields, self.state.templates.load(site))
        changes = SiteChanges(
            site, self.state, fields_of, self.volatile_fields, math.inf if seen_at is None else seen_at
        )
        for change in changes.changes(complete=complete):
            is_backlog = change["change"] == "new" and catch_up.is_backlog(key_of(change["url"]))
            if not is_backlog and not self._fixes.drops(change["template"]):
                self.outbox.add(change)
        if complete:
            catch_up.close(site)
        for remark in changes.remarks():
            record.remark(remark)

    def start_afresh(self, site: str) -> None:
        """Compare later with a new crawl of the site. The changes that an interrupted refresh found stay owed."""
        self.conclude(site, complete=False)
        Baselines(self.state.db).drop_closed(site)

    def _fields(self, stored: dict[str, dict[str, object]], name: str) -> dict[str, Field]:
        return item_fields(Template.from_json(name, stored[name]), self._fixes, self.options) if name in stored else {}
