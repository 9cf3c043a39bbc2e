"""robots.txt, by RFC 9309."""

from __future__ import annotations

import math
from dataclasses import dataclass

from protego import Protego

LIFETIME = 24 * 3600  # section 2.4
MAX_REDIRECTS = 5  # section 2.3.1.2
MAX_BYTES = 512 * 1024  # section 2.5 asks for at least 500 KiB

FORBIDDEN = "forbidden by robots.txt"


@dataclass
class Rules:
    """What one origin allows one user agent."""

    expires: float
    agent: str = ""
    parsed: Protego | None = None
    closed: str | None = None  # why everything is forbidden

    @classmethod
    def read(cls, status: int, body: bytes, agent: str, now: float) -> Rules:
        """
        >>> Rules.read(404, b"User-agent: *\\nDisallow: /", "rrspider", 0).refusal("http://a.example/") is None
        True
        >>> Rules.read(503, b"", "rrspider", 0).refusal("http://a.example/")
        'robots.txt answers HTTP 503, which forbids the site'
        """
        if status >= 500 or status == 429:  # section 2.3.1.4; 429 says "not now" and not "there is none"
            return cls.unreachable(f"robots.txt answers HTTP {status}, which forbids the site", now)
        if not 200 <= status < 300:  # section 2.3.1.3
            return cls(now + LIFETIME)
        if len(body) > MAX_BYTES:
            body = body[:MAX_BYTES].rpartition(b"\n")[0]
        encoding = "utf-16" if body[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        return cls(now + LIFETIME, agent, Protego.parse(body.decode(encoding, "replace")))

    @classmethod
    def unreachable(cls, reason: str, now: float) -> Rules:
        return cls(now + LIFETIME, closed=reason)

    def refusal(self, url: str) -> str | None:
        if self.parsed is not None and not self.parsed.can_fetch(url, self.agent):
            return FORBIDDEN
        return self.closed

    @property
    def delay(self) -> float:
        delay = self.parsed.crawl_delay(self.agent) if self.parsed else None
        return delay if delay and math.isfinite(delay) and delay > 0 else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps) if self.parsed else []
