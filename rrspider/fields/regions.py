"""What a region's tags and classes say about it. That is evidence and no verdict: a restaurant's "menu" is its data."""

from __future__ import annotations

from functools import lru_cache

from rrspider.fields.candidates import Step
from rrspider.fields.words import words_in

_MENUS = frozenset({"logo", "masthead", "menu", "nav", "navbar", "navigation", "subnav", "topnav"})
_FURNITURE = frozenset({"contentinfo", "cookie", "cookies", "copyright", "footer", "pager", "pagination", "paging"})
_ASIDES = frozenset(
    """
    ad ads advert advertisement anuncio anzeige aside banner carousel comment comments complementary hidden login
    modal newsletter popover popup promo pubblicita publicidad publicite recent reclame recommendations recommended
    reklama related share sharing sidebar similar social sponsored subscribe toolbar tooltip trending upsell werbung
    """.split()  # noqa: SIM905
)


@lru_cache(4096)
def _words(step: Step) -> frozenset[str]:
    return frozenset({step.tag, *(word for name in step.names for word in words_in(name))})


def furniture(step: Step) -> bool:
    return not _words(step).isdisjoint(_FURNITURE | _MENUS)


def remoteness(step: Step, samples: int) -> float:
    """1 for a footer, 0.5 for a sidebar. With several samples a true menu is constant, and is gone already."""
    words = _words(step)
    if step.tag == "nav" or not words.isdisjoint(_FURNITURE):
        return 1.0
    if not words.isdisjoint(_MENUS):
        return 1.0 if samples < 3 else 0.3
    return 0.0 if words.isdisjoint(_ASIDES) else 0.5
