"""Telling junk from good pages: spam, parked domains, soft 404s, block pages and placeholders."""

from rrspider.spam.counts import Counts, Kind
from rrspider.spam.features import Features, features_of
from rrspider.spam.judge import Company, Judge, Judgement
from rrspider.spam.marks import Mark

__all__ = ["Company", "Counts", "Features", "Judge", "Judgement", "Kind", "Mark", "features_of"]
