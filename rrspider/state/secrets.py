"""The keys in the seeds' URLs. Stored URLs keep them, since requests and item ids need them, and no output has them."""

from __future__ import annotations

from collections.abc import Iterable

from rrspider.parsing.redaction import Reach, Redactor, Secret, secrets_in
from rrspider.state.folder import State

NOTE = "earlier_secrets"  # of seeds that a later crawl has replaced: their pages may still be stored


def redactor_of(states: Iterable[State]) -> Redactor:
    """Return what takes the keys of these folders' seeds out of an output."""
    return Redactor(secret for state in states for secret in _secrets(state))


def keep_secrets(state: State) -> None:
    """Remember the keys of the last crawl's seeds, before a new crawl replaces them."""
    if secrets := _secrets(state):
        state.notes.set(NOTE, sorted(secrets))


def _secrets(state: State) -> set[Secret]:
    crawl = state.notes.get("crawl", {})
    seeds = [url for name in ("seeds", "joined") for url, _ in crawl.get(name, ())]
    earlier = (Secret(name, value, Reach(reach)) for name, value, reach in state.notes.get(NOTE, ()))
    return {*earlier, *secrets_in(seeds)}
