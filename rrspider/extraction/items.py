"""What a user chooses about extraction, what a page gave, and the items made of it."""

from __future__ import annotations

import hashlib
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rrspider.extraction.data_paths import Data
from rrspider.extraction.templates import Role
from rrspider.parsing.urls import key_of


@dataclass(frozen=True)
class Options:
    records: bool = False  # an item for each record of a page's main list
    fields: tuple[str, ...] = ()  # the names that `data` must have; none: all that is found
    fixes: Path | None = None
    samples: int = 20  # a wrapper learnt on 2 pages is much worse than on 5, and more than 20 add little
    hold_seconds: float = 10  # a page waits for more of its kind until its site has sent none for so long
    hold_bytes: int = 128 * 2**20  # the memory that one site's held pages may take, trees included
    moves_pages: bool = True  # whether stored pages may go to another template, when a young one is split or joined


@dataclass
class Extracted:
    """`data` and `records` are as the user asked for them: after fixes, and under the asked names."""

    ticket: Any
    url: str
    template: str
    layout: int
    data: Data
    records: list[Data]
    fit: float
    identities: list[str] = field(default_factory=list)  # of the records; filled only under `Options.records`
    role: Role | None = None  # of its template
    dropped: bool = False  # it gives no item: a fix leaves its template out, or it is not like the examples
    is_empty: bool = False  # it is the page after the end of a JSON list, and gives no item


def items_of(extracted: Extracted, fetched_at: float, *, records: bool) -> list[dict[str, Any]]:
    if extracted.dropped or extracted.is_empty:
        return []
    when = time_of(fetched_at)
    if records and extracted.records:
        parts = list(zip(extracted.identities, extracted.records, strict=True))
    else:
        parts = [(key_of(extracted.url), extracted.data)]
    return [
        {"url": extracted.url, "template": extracted.template, "id": id_of(identity), "fetched_at": when, "data": data}
        for identity, data in parts
    ]


def time_of(seconds: float) -> str:
    """Return a time as items give it.

    >>> time_of(86_400.5)
    '1970-01-02T00:00:00Z'
    """
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def id_of(identity: str) -> str:
    """Return an item's id.

    Users store ids, so this must not change between releases.

    >>> id_of("https://shop.example/p/42")
    '17a4cac5782a7708c4c5'
    """
    return hashlib.sha256(identity.encode("utf-8", "replace")).hexdigest()[:20]
