"""Rewrites a page's body so that its texts are the values that a visitor reads."""

from rrspider.parsing.visible.nodes import source_of
from rrspider.parsing.visible.prices import OLD_PRICE
from rrspider.parsing.visible.rewriter import EDITION, visible_page

__all__ = ["EDITION", "OLD_PRICE", "source_of", "visible_page"]
