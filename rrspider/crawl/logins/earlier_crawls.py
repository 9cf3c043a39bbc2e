"""Keeps a logged-in crawl that an earlier release began from fetching its action links again."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from rrspider.crawl.frontier.base import UNVOUCHED
from rrspider.crawl.logins.action_filter import ActionFilter
from rrspider.parsing.documents import Document, Unreadable
from rrspider.state import PageRow, State, Verdict

NOTE = "links_unchecked"  # the migration sets it


def check_stored_links(state: State, actions: ActionFilter, read: Callable[[PageRow], Document]) -> None:
    """Flag, once, the frontier's URLs that the stored pages link to, and never as known to only read."""
    if not state.notes.get(NOTE):
        return
    state.notes.set(NOTE, False)
    if actions.has_logins:
        for row in state.pages.rows(Verdict.KEPT):
            with suppress(Unreadable):
                actions.harmless(read(row))
        keys = ((key,) for key in actions.unvouched())
        state.db.executemany(f"UPDATE urls SET flags = flags | {UNVOUCHED} WHERE key = ? AND hops = 0", keys)
