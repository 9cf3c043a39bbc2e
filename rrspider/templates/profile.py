"""What the pages of a group have in common."""

from __future__ import annotations

from collections import Counter
from typing import Any

from rrspider.templates.sketch import Sketch

ALIKE = 0.4
SETTLED = 128  # so many pages say all there is to say, and the profile stops changing


class Profile:
    def __init__(self) -> None:
        self.pages = 0
        self._paths: Counter[str] = Counter()

    def add(self, sketch: Sketch) -> bool:
        """Whether it has now changed enough to be stored again."""
        if self.pages >= SETTLED:
            return False
        self.pages += 1
        self._paths.update(sketch.paths)
        return self.pages.bit_count() == 1

    def affinity(self, sketch: Sketch) -> float:
        shared = sum(self._paths[path] for path in sketch.paths) / self.pages
        return (shared + 1) / (len(sketch.paths) + self._paths.total() / self.pages - shared + 1)

    def to_json(self) -> dict[str, Any]:
        return {"pages": self.pages, "paths": self._paths}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Profile:
        profile = cls()
        profile.pages, profile._paths = stored["pages"], Counter(stored["paths"])
        return profile
