"""`rrspider demo`."""

from __future__ import annotations

import argparse
from pathlib import Path

from rrspider.commands.base import OfflineCommand
from rrspider.errors import ArgumentError

FOLDER = Path("rrspider-demo")


class Command(OfflineCommand):
    def short_desc(self) -> str:
        return "Serve a generated shop on loopback, crawl it, and show its tables and its report"

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.commands.tour import tour

        if args:
            raise ArgumentError("the demo takes no arguments: to crawl a site, `rrspider crawl site -a seeds=URL`")
        tour(FOLDER)
