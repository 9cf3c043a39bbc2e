"""The second half of a template's name."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import count

from rrspider.documents import Document


def name_for(documents: Sequence[Document], *, is_list: bool, taken: Container[str]) -> str:
    word = "list" if is_list else "page"
    return next(name for n in count(1) if (name := word if n == 1 else f"{word}_{n}") not in taken)
