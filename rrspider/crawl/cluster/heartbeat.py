"""Keeping the lease of a worker that is busy, and not of one that hangs."""

from __future__ import annotations

import threading
import time

from rrspider.crawl.cluster.session import WorkerSession

BEATS = 5  # in a lease
MAX_BLOCKED = 2 / 3  # of a lease, without a pulse and without work: a disk or a pipe holds the worker up
MAX_BUSY = 40  # leases, without a pulse but at work: no page or wrapper takes so long
WORKING = 0.02  # of a core: even on a crowded machine a busy process gets more


class Heartbeat:
    """A thread that renews the lease while the main thread can't, because it learns or reads a huge page."""

    def __init__(self, session: WorkerSession) -> None:
        self._session = session
        self._pulse = time.monotonic()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._beat, name="rrspider-heartbeat", daemon=True)
        self._thread.start()

    def pulse(self) -> None:
        """The main thread is going about its work."""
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
    """`silence` is in leases since the last pulse.

    >>> is_alive(0.1, 0.0), is_alive(3, 0.9), is_alive(3, 0.0), is_alive(100, 0.9)
    (True, True, False, False)
    """
    return silence < (MAX_BUSY if cores > WORKING else MAX_BLOCKED)
