"""Notices Ctrl-C and SIGTERM while the main thread waits for Redis, and so can't hear of them from Scrapy."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType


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
