"""`rrspider fix`: correct a field."""

from __future__ import annotations

import argparse
from pathlib import Path

from rrspider.commands.base import OfflineCommand
from rrspider.errors import ArgumentError
from rrspider.terminal import plain


class Command(OfflineCommand):
    def syntax(self) -> str:
        return "TEMPLATE FIELD [--example URL VALUE | --css SELECTOR | --xpath PATH] [--rename NEW] | --drop"

    def short_desc(self) -> str:
        return "Teach a field by example or selector, rename it or drop it"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. The fix is kept in rrspider.toml (RRSPIDER_FIXES), and nothing is fetched."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--example",
            nargs=2,
            action="append",
            default=[],
            metavar=("URL", "VALUE"),
            help="the value on a stored page; repeat it for other pages, or for more values of a list",
        )
        parser.add_argument("--css", metavar="SELECTOR", help="take the value from this CSS selector")
        parser.add_argument("--xpath", metavar="PATH", help="take the value from this XPath")
        parser.add_argument("--rename", metavar="NEW", help="give the field another name")
        parser.add_argument("--drop", action="store_true", help="leave the field out")

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.defaults import limits
        from rrspider.extraction.fixes.fixing import Request, fix
        from rrspider.parsing.documents import Reader
        from rrspider.state import open_states

        if len(args) != 2:
            raise ArgumentError("name a template and a field, as `rrspider show` lists them: fix TEMPLATE FIELD ...")
        if not self.config["RRSPIDER_FIXES"]:
            raise ArgumentError("RRSPIDER_FIXES is empty: name a file for the fixes")
        request = Request(args[0], args[1], opts.example, opts.css, opts.xpath, opts.rename, opts.drop)
        states = open_states([self.state_folder])
        try:
            lines = fix(request, states, Path(self.config["RRSPIDER_FIXES"]), Reader(limits(self.config)))
        finally:
            for state in states:
                state.close()
        print(*map(plain, lines), sep="\n")
