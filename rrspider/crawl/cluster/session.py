"""One worker's membership of a shared crawl: its lease, and the ordered stream of its steps."""

from __future__ import annotations

import hashlib
import json
import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from typing import Any

from rrspider.crawl.cluster.connection import RedisLink
from rrspider.crawl.frontier.base import Policy
from rrspider.errors import UserError

FORMAT = 1
TRUSTED = 0.8  # of a lease: the rest is for a request that is already on its way to the wire

Noted = tuple[float, dict[str, Any]]  # when a site is due, and its memo

BEATS = 5  # in a lease
MAX_BLOCKED = 2 / 3  # of a lease, without a pulse and without work: a disk or a pipe holds the worker up
MAX_BUSY = 40  # leases, without a pulse but at work: no page or wrapper takes so long
WORKING = 0.02  # of a core: even on a crowded machine a busy process gets more


class MemberStatus(StrEnum):
    MEMBER = "member"
    EVICTED = "evicted"  # its shards, and the URLs that it had taken, have gone back
    FINISHED = "finished"  # the crawl has


@dataclass
class Totals:
    """Of the whole crawl, as of the last reply."""

    queued: int = 0
    reserved: int = 0  # pages that are taken or fetched
    fetched: int = 0
    ready: int = 0  # sites that have something to take
    sown: bool = False  # whether the seeds are in


def crawl_id(purpose: Mapping[str, Any]) -> str:
    """Return the id of a shared crawl.

    Workers share a crawl if their seeds and options are the same. An option that is not given does not count.

    >>> crawl_id({"seeds": ["http://a.example/"], "topic": None, "max_depth": 0})
    '6b0f160a63a3'
    """
    given = {name: value for name, value in purpose.items() if value not in (None, [])}
    return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()[:12]


class WorkerSession:
    """Steps are sent in batches, each of which is done once and as a whole, and only while the worker is a member."""

    def __init__(self, link: RedisLink, crawl: str, policy: Policy, lease: float) -> None:
        self.link = link
        self.policy = policy
        self.lease = lease
        self.crawl = crawl
        self.prefix = f"rrspider:{crawl}:"
        self.worker = ""
        self.round = ""  # each time that the crawl starts anew is a round
        self.number = 0  # of the round
        self.standing = MemberStatus.EVICTED
        self.totals = Totals()
        self.woken: dict[str, Noted | None] = {}  # sites that have something to take
        self._policy = {name: value for name, value in asdict(policy).items() if value is not None}
        self._steps: list[tuple[Any, ...]] = []
        self._listeners: dict[int, Callable[[Any], None]] = {}
        self._calls = 0
        self._renewed = (0.0, 0.0)

    def join(self, name: str, former: str = "", unfinished: str = "") -> None:
        """Join the crawl under a new id.

        `former` is what this worker was called until it died or was evicted, and `unfinished` its round then.
        """
        self.worker, self.round, self._calls = f"{name}.{secrets.token_hex(4)}", unfinished, 0
        self.woken.clear()
        reply = self._call(new_round=secrets.token_hex(4), former=former or False)
        self.round, self.number = reply["round"], reply["number"]
        for earlier in reply.get("results", ()):
            if earlier and earlier != self.round:  # its last worker may have died before it cleared up
                self.link.delete(f"{self.prefix}{earlier}:")

    def rejoin(self) -> None:
        """Join again after an eviction. If its round has ended meanwhile, it does not join the next."""
        self._call()
        if self.standing == MemberStatus.EVICTED:
            self.join(name_of(self.worker), self.worker, self.round)

    def send(self, *step: Any, then: Callable[[Any], None] | None = None) -> None:
        """Send a step with the next call."""
        if self.standing == MemberStatus.MEMBER:
            if then:
                self._listeners[len(self._steps)] = then
            self._steps.append(step)

    def ask(self, *step: Any) -> Any:
        """Send a step at once, after all earlier ones, and return its result. False if the worker is no member."""
        self.send(*step)
        results = self.flush()
        return results[-1] if results else False

    def flush(self) -> list[Any]:
        steps, self._steps = self._steps, []
        listeners, self._listeners = self._listeners, {}
        if not steps or self.standing != MemberStatus.MEMBER:
            return []
        self._calls += 1
        results = list(self._call(call=self._calls, steps=steps).get("results", ()))
        for index, listener in listeners.items() if results else ():
            listener(results[index])
        return results

    def holds(self) -> bool:
        """Return whether the worker may act. When its lease is in doubt, it asks Redis first."""
        while self.standing == MemberStatus.MEMBER and self._age() > TRUSTED * self.lease:
            self._call()
        return self.standing == MemberStatus.MEMBER

    def renew(self) -> None:
        """Renew the lease. This is the one method that another thread may call."""
        asked, worker = _moment(), self.worker
        if self.standing == MemberStatus.MEMBER:
            reply = self.link.run_once(f"{self.prefix}crawl", self._request())
            if reply and json.loads(reply)["standing"] == MemberStatus.MEMBER and worker == self.worker:
                self._renewed = asked

    def leave(self) -> None:
        """Leave the crawl. Others get its shards at once. Of a finished round, only the templates stay."""
        self.ask("leave")
        if self.standing == MemberStatus.FINISHED:
            self.link.delete(f"{self.prefix}{self.round}:")

    def _age(self) -> float:
        """Return the lease's age by both clocks: the monotonic one stands still while the machine is suspended."""
        return max(now - then for now, then in zip(_moment(), self._renewed, strict=True))

    def _request(self, **more: Any) -> str:
        about = {"worker": self.worker, "round": self.round, "number": self.number, "lease": int(self.lease * 1000)}
        return json.dumps({"format": FORMAT, "policy": self._policy, **about, **more}, separators=(",", ":"))

    def _call(self, **more: Any) -> dict[str, Any]:
        asked = _moment()
        reply: dict[str, Any] = json.loads(self.link.run(f"{self.prefix}crawl", self._request(**more)))
        if reply["standing"] == "newer":
            raise UserError(f"the crawl in Redis at {self.link.address} is from a newer rrspider: upgrade rrspider")
        if reply["standing"] == "forgotten":
            raise UserError(f"Redis at {self.link.address} has lost the crawl (start Redis with --appendonly yes)")
        self.standing, self._renewed = MemberStatus(reply["standing"]), asked
        if reply["round"] == self.round or "new_round" in more:
            self.totals = Totals(*(reply[one.name] for one in fields(Totals)))
        for site, noted in reply.get("woken", ()):
            until, memo = json.loads(noted) if noted else (0, None)
            self.woken[site] = memo and (time.monotonic() + (until - reply["now"]) / 1000, memo)
        return reply


def name_of(worker: str) -> str:
    """Return the part of a worker's id that lasts as long as its state folder."""
    return worker.partition(".")[0]


def _moment() -> tuple[float, float]:
    return time.monotonic(), time.time()


class Heartbeat:
    """A thread that renews the lease while the main thread can't, because it learns or reads a huge page."""

    def __init__(self, session: WorkerSession) -> None:
        self._session = session
        self._pulse = time.monotonic()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="rrspider-heartbeat", daemon=True)
        self._thread.start()

    def pulse(self) -> None:
        """Note that the main thread is going about its work."""
        self._pulse = time.monotonic()

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join(self._session.lease)

    def _beat(self) -> None:
        lease, used = self._session.lease, time.process_time()
        while not self._stopped.wait(lease / BEATS):
            before, used = used, time.process_time()
            if self._session.link.waiting:
                self.pulse()
            if is_alive((time.monotonic() - self._pulse) / lease, (used - before) / (lease / BEATS)):
                self._session.renew()


def is_alive(silence: float, cores: float) -> bool:
    """Return whether the worker counts as alive.

    `silence` is in leases since the last pulse.

    >>> is_alive(0.1, 0.0), is_alive(3, 0.9), is_alive(3, 0.0), is_alive(100, 0.9)
    (True, True, False, False)
    """
    return silence < (MAX_BUSY if cores > WORKING else MAX_BLOCKED)
