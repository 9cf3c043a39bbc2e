"""A user's corrections to what the wrappers find, kept in a file of their own so that they outlast any wrapper."""

from rrspider.extraction.fixes.applying import Fixes

__all__ = ["Fixes"]
