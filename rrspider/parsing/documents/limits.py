"""What is too large or too deep to read."""

from __future__ import annotations

from dataclasses import dataclass

MEGABYTE = 2**20


class Unreadable(ValueError):
    """Bytes that give no document. The message is a short reason without particulars, fit to be counted."""


@dataclass(frozen=True)
class Limits:
    html_bytes: int = 10 * MEGABYTE
    nesting: int = 10_000  # the parser takes quadratic time in the depth

    @property
    def elements(self) -> int:
        """An element takes some 600 bytes of memory, and even a bare table spends 16 bytes of HTML on one."""
        return self.html_bytes // 16
