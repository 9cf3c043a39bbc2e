"""Sends a refresh's outbox through the pipelines to the feeds."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterator
from contextlib import closing

from scrapy import signals
from scrapy.crawler import Crawler

from rrspider.context import Context
from rrspider.context.checkpoints import before_last_commit, item_sent
from rrspider.context.owner import Item
from rrspider.crawl.refresh.baselines import Outbox
from rrspider.crawl.refresh.echoes import Echoes
from rrspider.errors import counted
from rrspider.extraction.things.spool import Spool
from rrspider.parsing.urls import site_of
from rrspider.pipelines.processor import processor_of
from rrspider.spiders.feeds.feed import Feed


class ChangeFeed:
    def __init__(self, crawler: Crawler, context: Context, feeds: list[Feed], *, things: bool) -> None:
        named = {feed.uri: feed.options for feed in feeds}
        output = hashlib.sha256(repr((context.run, named)).encode()).hexdigest()[:16]
        self.outbox = Outbox(context.state.db, output)
        self.is_sending = False
        self._crawler = crawler
        self._context = context
        self._things = things
        self._has_receiver = bool(feeds)
        self._errors = 0  # of the user's pipelines
        crawler.signals.connect(self._count_error, signals.item_error)
        crawler.signals.connect(self._note_receivers, item_sent)
        crawler.signals.connect(self._feeds_closed, before_last_commit)

    def send(self) -> None:
        """Start to send what the output lacks. The outbox is committed first, so that no sent change is forgotten."""
        self._context.checkpoints.commit()
        self.is_sending = True
        processor_of(self._crawler).run(self._send_all())

    def remarks(self) -> Iterator[str]:
        """Yield a line about the changes that are still owed, once the feeds are closed."""
        if len(self.outbox) and not self._has_output():
            yield "No output was named, so the changes are kept: the next refresh with -o FILE gives them."
        elif self._errors:
            yield f"A pipeline failed on {counted(self._errors, 'change')}, which the next refresh gives again."

    async def _send_all(self) -> None:
        checkpoints, state = self._context.checkpoints, self._context.state
        try:
            with checkpoints.writing(), closing(Spool()) as spool:
                line_for: Callable[[Item], Item | None] = dict
                if self._things:
                    line_for = Echoes(self.outbox, state, spool).line_for
                for number, change in self.outbox.unsent():
                    errors = self._errors
                    if line := line_for(change):
                        state.site_stats[site_of(line["url"])].tell(line)
                        self._crawler.stats.inc_value(f"rrspider/changes/{line['change']}")
                        await processor_of(self._crawler).send(line)
                    if self._errors == errors:
                        self.outbox.mark_sent(number)
        finally:
            self.is_sending = False

    def _count_error(self) -> None:
        self._errors += 1

    def _note_receivers(self, receivers: list[object]) -> None:
        packages = {str(getattr(receiver, "__module__", "")).partition(".")[0] for receiver in receivers}
        self._has_receiver |= bool(packages - {"scrapy", "rrspider"})

    def _feeds_closed(self) -> None:
        if self._has_output():
            self.outbox.drop_sent()

    def _has_output(self) -> bool:
        """Return whether the items reach a feed, a pipeline of the user's or a script that listens for them."""
        return self._has_receiver or processor_of(self._crawler).has_other_pipelines
