"""What a user chooses about extraction."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Options:
    records: bool = False  # an item for each record of a page's main list
    fields: tuple[str, ...] = ()  # the names that `data` must have; none: all that is found
    fixes: Path | None = None
    samples: int = 20  # a wrapper learnt on 2 pages is much worse than on 5, and more than 20 add little
    hold_seconds: float = 10  # a page waits for more of its kind until its site has sent none for so long
    hold_bytes: int = 128 * 2**20  # the memory that one site's held pages may take, trees included
    moves_pages: bool = True  # whether stored pages may go to another template, when a young one is split or joined
