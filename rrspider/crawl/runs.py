"""Whether a command resumes the state folder's last run or begins a new one."""

from __future__ import annotations

import base64
import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from rrspider.crawl.frontier.sqlite import ArchivedUrls
from rrspider.crawl.logins.login import Login
from rrspider.crawl.options import CrawlOptions
from rrspider.crawl.seeds import Seed
from rrspider.files import replaced_file
from rrspider.parsing.urls import origin_of, site_of
from rrspider.state import State
from rrspider.state.folder import DATABASE
from rrspider.state.privacy import create_private
from rrspider.state.secrets import keep_secrets

CREDENTIALS = "credentials.json"  # apart from the database, and readable by its owner alone


@dataclass
class Run:
    """A crawl or a refresh, over however many interruptions. The note "latest" holds it, and "run" its number."""

    state: State
    number: int
    resumed: bool
    opened_at: float = field(default_factory=time.time)  # by this process

    @classmethod
    def begin(cls, state: State, spider: str, purpose: dict[str, Any]) -> Run:
        """Resume the last run if it was unfinished and had this `purpose`."""
        latest = state.notes.get("latest", {})
        number = state.notes.get("run", 0)
        if latest.get("spider") == spider and latest["purpose"] == purpose and latest["finished_at"] is None:
            return cls(state, number, resumed=True)
        state.notes.set("run", number + 1)
        state.notes.set(
            "latest", {"spider": spider, "purpose": purpose, "started_at": time.time(), "finished_at": None}
        )
        state.site_stats.clear()
        state.journal.clear()
        return cls(state, number + 1, resumed=False)

    def finish(self) -> None:
        self.state.notes.set("latest", self.state.notes.get("latest") | {"finished_at": time.time()})
        self.state.journal.clear()


class Crawl(NamedTuple):
    seeds: list[Seed]
    options: CrawlOptions
    joined: Sequence[Seed] = ()  # of the earlier crawls that it has added its sites to

    @property
    def all_seeds(self) -> list[Seed]:
        return [*self.joined, *self.seeds]


def purpose_of(seeds: Sequence[Seed], options: CrawlOptions) -> dict[str, Any]:
    """Return what tells a crawl from others."""
    logged_in = sorted(seed.url for seed in seeds if seed.login)
    purpose = {"seeds": sorted(seed.url for seed in seeds), **options.to_json()}
    like = sorted(seed.url for seed in seeds if seed.is_example)
    return purpose | ({"logged_in": logged_in} if logged_in else {}) | ({"like": like} if like else {})


def remember_crawl(state: State, crawl: Crawl) -> None:
    keep_secrets(state)
    seeds, joined = ([[seed.url, seed.bare] for seed in some] for some in (crawl.seeds, crawl.joined))
    logins = {seed.url: asdict(seed.login) for seed in crawl.all_seeds if seed.login}
    examples = [seed.url for seed in crawl.all_seeds if seed.is_example]
    stored = {"seeds": seeds, "joined": joined, "logins": logins, "options": crawl.options.to_json()}
    state.notes.set("crawl", stored | ({"examples": examples} if examples else {}))
    state.notes.set("crawl_number", state.notes.get("run"))


def remember_credentials(state: State, seeds: list[Seed]) -> None:
    path = state.folder / CREDENTIALS
    secrets = {seed.url: seed.credentials for seed in seeds if seed.credentials}
    if not secrets:
        path.unlink(missing_ok=True)
        return
    with replaced_file(path) as draft:
        create_private(draft)
        draft.write_text(json.dumps({"format": 1, "seeds": secrets}), "utf-8")


def crawl_number(state: State) -> int:
    """Return the run that was the last crawl. Pages stored before it belong neither to it nor to its refreshes."""
    return int(state.notes.get("crawl_number", 0))


def join_or_replace(state: State, before: dict[str, Any], seeds: list[Seed], options: CrawlOptions) -> list[Seed]:
    """Join a new crawl to the run `before`, or replace that. Return the earlier seeds that a refresh will also have.

    A crawl of other sites with the same options joins the last one. Any other replaces it: so a site is dropped.
    """
    last, archived = crawl_in(state), ArchivedUrls(state.db)
    earlier = last.all_seeds if last and "round" not in before["purpose"] else []
    apart = {site_of(seed.url) for seed in seeds}.isdisjoint(site_of(seed.url) for seed in earlier)
    if last and earlier and apart and _lasting(last.options) == _lasting(options):
        finished_crawl = before["spider"] == "site" and before["finished_at"] is not None
        archived.take_frontier(crawl_number(state), owes_queued=not finished_crawl)
        return earlier
    archived.clear()
    return []


def _lasting(options: CrawlOptions) -> CrawlOptions:
    """Return the options that a refresh keeps."""
    return replace(options, strategy="bfs", topic=None, max_pages=None)


def last_crawl(folder: str | Path) -> Crawl | None:
    if not Path(folder, DATABASE).is_file():
        return None
    with State(Path(folder), write=False) as state:
        return crawl_in(state)


def crawl_in(state: State) -> Crawl | None:
    crawl = state.notes.get("crawl")
    if crawl is None:
        return None
    path = state.folder / CREDENTIALS
    secrets = json.loads(path.read_text("utf-8"))["seeds"] if path.is_file() else {}
    logins = {url: Login(**stored) for url, stored in crawl.get("logins", {}).items()}
    examples = set(crawl.get("examples", ()))
    seeds, joined = (
        [Seed(url, bare, secrets.get(url), logins.get(url), url in examples) for url, bare in crawl[name]]
        for name in ("seeds", "joined")
    )
    return Crawl(seeds, CrawlOptions.from_json(crawl["options"]), joined)


def authorizations(seeds: list[Seed]) -> dict[str, bytes]:
    """Return the Authorization header for each origin: the seed's own, and that host over HTTPS."""
    headers: dict[str, bytes] = {}
    for seed in seeds:
        if seed.credentials:
            user, _, password = seed.credentials.partition(":")
            header = b"Basic " + base64.b64encode(f"{user}:{password}".encode())
            origin = origin_of(seed.url)
            host = origin.partition("://")[2]
            headers |= dict.fromkeys((origin, f"https://{host}", f"http://{host}" if seed.bare else origin), header)
    return headers
