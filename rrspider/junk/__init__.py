"""Telling junk from good pages: spam, parked domains, soft 404s, block pages and placeholders."""

from rrspider.junk.features import Features, features_of
from rrspider.junk.judge import Judge, Judgement, Mark, Neighbours
from rrspider.junk.model import Counts, JunkKind

__all__ = ["Counts", "Features", "Judge", "Judgement", "JunkKind", "Mark", "Neighbours", "features_of"]
