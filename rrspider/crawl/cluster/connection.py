"""The connection to Redis. No message from here holds the password."""

from __future__ import annotations

import logging
import math
import signal
import threading
import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from types import FrameType
from typing import Any, TypeVar
from urllib.parse import urlsplit

from rrspider.errors import ArgumentError, UserError

logger = logging.getLogger(__name__)

SCRIPT_PARTS = ("keys", "queues", "leads", "workers", "calls")
TIMEOUT = 10.0  # seconds for one answer
RETRY_SECONDS = 0.2
BATCH = 1000  # keys

T = TypeVar("T")


try:
    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry
except ImportError:
    raise UserError("RRSPIDER_REDIS_URL needs the package redis: pip install 'rrspider[redis]'") from None


class RedisLink:
    def __init__(self, url: str, patience: float = 0.0, interrupted: Callable[[], bool] = lambda: False) -> None:
        """Set up the Redis client.

        Once Redis has answered, an outage is waited out for `patience` seconds, or until `interrupted`.
        """
        self._client = _client(url)
        self.address = address_of(url)
        self.waiting = False  # for Redis to come back
        self.recovered_at = -math.inf
        self._patience = patience
        self._interrupted = interrupted
        self._has_answered = False
        self._failure: UserError | None = None
        parts = (files(__package__).joinpath("script", f"{part}.lua").read_text("utf-8") for part in SCRIPT_PARTS)
        self._script = self._client.register_script("\n".join(parts))

    def run(self, key: str, request: str) -> bytes:
        """Call the script. Like all that follows, it raises `UserError` if Redis stays away or refuses."""
        return self._insist(lambda: self._script([key], [request]))  # type: ignore[no-any-return]

    def run_once(self, key: str, request: str) -> bytes | None:
        """Run the script once, for another thread: it neither waits nor raises."""
        try:
            return self._script([key], [request])  # type: ignore[no-any-return]
        except (redis.RedisError, OSError):
            return None

    def table(self, key: str) -> dict[bytes, bytes]:
        return self._insist(lambda: self._client.hgetall(key))  # type: ignore[arg-type, return-value]

    def call(self, *command: str | bytes) -> Any:
        """Send one command, which must do no harm if it is repeated."""
        return self._insist(lambda: self._client.execute_command(*command))  # type: ignore[no-untyped-call]

    def warn_of_eviction(self) -> None:
        """Log a warning if Redis may delete our keys to make room. They never expire, so `volatile-` spares them."""
        try:
            memory: Any = self._client.info("memory")
        except (redis.RedisError, OSError):  # some hosted servers refuse INFO
            return
        if memory.get("maxmemory") and (policy := str(memory.get("maxmemory_policy"))).startswith("allkeys"):
            advice = "so pages may be lost without a word: set maxmemory-policy to noeviction"
            logger.warning("Redis at %s evicts keys when it is full (%s), %s", self.address, policy, advice)

    def delete(self, prefix: str) -> None:
        def sweep() -> None:
            cursor = -1
            while cursor:
                cursor, keys = self._client.scan(max(cursor, 0), f"{prefix}*", BATCH)
                if keys:
                    self._client.unlink(*keys)

        self._insist(sweep)

    def close(self) -> None:
        self._client.close()

    def _insist(self, attempt: Callable[[], T]) -> T:
        began = time.monotonic()
        while self._failure is None:
            try:
                result = attempt()
            except (redis.RedisError, OSError) as problem:
                self._note_failure(problem, time.monotonic() - began)
                continue
            if self.waiting:
                self.recovered_at = time.monotonic()
            self._has_answered, self.waiting = True, False
            return result
        raise self._failure

    def _note_failure(self, problem: Exception, waited: float) -> None:
        passing = isinstance(problem, redis.ConnectionError | redis.TimeoutError | OSError)
        if isinstance(problem, redis.AuthenticationError):
            self._failure = UserError(f"Redis at {self.address} wants another password in RRSPIDER_REDIS_URL")
        elif not passing and not str(problem).startswith("BUSY"):
            self._failure = UserError(f"Redis at {self.address} answers with an error: {str(problem)[:200]}")
        # A first failure is always tried again: this process may have slept through the timeout.
        elif not self._has_answered or (self.waiting and (waited >= self._patience or self._interrupted())):
            self._failure = UserError(f"cannot reach Redis at {self.address}: {_cause(problem)}")
        else:
            if not self.waiting:
                logger.warning("Redis at %s does not answer: waiting up to %g s", self.address, self._patience)
            self.waiting = True
            time.sleep(RETRY_SECONDS)


def address_of(url: str) -> str:
    """Return the server's address without credentials.

    >>> address_of("redis://ann:secret@cache.example:7000/2?password=secret"), address_of("unix:///run/redis.sock")
    ('cache.example:7000', '/run/redis.sock')
    """
    parts = urlsplit(url)
    return parts.path if parts.scheme == "unix" else parts.netloc.rpartition("@")[2]


def _client(url: str) -> redis.Redis:
    try:
        parts = urlsplit(url)
        # A "/", "?" or "#" in a password ends the host early, and the password would be taken for host and port.
        if "@" not in parts.path + parts.query + parts.fragment and (parts.hostname or parts.scheme == "unix"):
            client = redis.Redis.from_url(
                url, socket_timeout=TIMEOUT, socket_connect_timeout=TIMEOUT, retry=Retry(NoBackoff(), 0)
            )
            pool = client.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # checks the URL's options, and connects to nothing
            return client
    except (ValueError, TypeError, redis.RedisError):
        pass
    raise ArgumentError(
        "RRSPIDER_REDIS_URL must look like redis://:PASSWORD@HOST:6379/0, with / ? # in the password percent-encoded"
    )


def _cause(problem: Exception) -> str:
    beneath = problem.__context__ or problem
    if isinstance(problem, redis.TimeoutError):
        return "timed out"
    return (beneath.strerror if isinstance(beneath, OSError) else None) or str(problem)[:200]


class Interrupts:
    def __init__(self) -> None:
        self._has_come = False

    def watch(self) -> None:
        """Go before the handlers that are installed now. Each still gets its signal."""
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                if callable(handler := signal.getsignal(number)):
                    signal.signal(number, partial(self._note, handler))

    def has_come(self) -> bool:
        return self._has_come

    def _note(self, handler: Callable[[int, FrameType | None], object], number: int, frame: FrameType | None) -> None:
        self._has_come = True
        handler(number, frame)
