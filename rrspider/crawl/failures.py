"""The ways in which a download fails."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

GONE = (404, 410)
BLOCKED = "blocked"
LOGIN = "needs a login"
MEDIA = "an image, a video or an archive"


@dataclass(frozen=True)
class DownloadFailure:
    reason: str  # short and without particulars, so that it can be counted
    retry: bool = False
    strain: bool = False  # a sign that the site should be spared
    outage: bool = False  # a sign that the whole site is shut, and not one page
    no_tls: bool = False  # as a host without TLS fails
    pause: float | None = None  # Retry-After
    status: int | None = None


def of_status(status: int, retried: Collection[int], pause: float | None) -> DownloadFailure:
    """Return the failure that an HTTP status stands for.

    >>> of_status(403, [], None).reason
    'blocked (HTTP 403)'
    """
    cause = {401: LOGIN, 403: BLOCKED, 429: BLOCKED, 451: BLOCKED, 404: "not found", 410: "not found"}.get(status)
    strain = status == 429 or status >= 500
    return DownloadFailure(
        f"{cause or ('server error' if status >= 500 else 'refused')} (HTTP {status})",
        retry=status in retried,
        strain=strain,
        outage=strain and status != 500,
        pause=pause if strain else None,
        status=status,
    )
