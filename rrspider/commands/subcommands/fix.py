"""`rrspider fix`: correct a field, or drop a template."""

from __future__ import annotations

import argparse
from pathlib import Path

from rrspider.commands.base import OfflineCommand
from rrspider.errors import ArgumentError, plain


class Command(OfflineCommand):
    def syntax(self) -> str:
        return "TEMPLATE [FIELD] [--example URL VALUE | --css SELECTOR | --xpath PATH | --keep] [--rename NEW] | --drop"

    def short_desc(self) -> str:
        return "Teach a field by example or selector, rename it, take it in or drop it; or drop or rename a template"

    def long_desc(self) -> str:
        return (
            f"{self.short_desc()}. A * in TEMPLATE matches any text, and FIELD may be LIST.FIELD."
            " The fix is kept in rrspider.toml (RRSPIDER_FIXES), and nothing is fetched."
        )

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
        parser.add_argument(
            "--not",
            dest="rejected",
            nargs=2,
            action="append",
            default=[],
            metavar=("URL", "VALUE"),
            help="a value on a stored page that is not the field's",
        )
        parser.add_argument("--absent", action="store_true", help="the site has no such field: leave it empty")
        parser.add_argument("--css", metavar="SELECTOR", help="take the value from this CSS selector")
        parser.add_argument("--xpath", metavar="PATH", help="take the value from this XPath")
        parser.add_argument("--rename", metavar="NEW", help="give the field, or the template's table, another name")
        parser.add_argument("--drop", action="store_true", help="leave out the field, or the whole template")
        parser.add_argument("--keep", action="store_true", help="take in what was left out or dropped")

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.defaults import limits
        from rrspider.extraction.fixes.fixing import fix
        from rrspider.extraction.fixes.proposals import Lesson, Request
        from rrspider.parsing.documents import Reader
        from rrspider.state import open_states

        if len(args) not in (1, 2):
            raise ArgumentError("name a template and a field, as `rrspider show` lists them: fix TEMPLATE FIELD ...")
        if not self.config["RRSPIDER_FIXES"]:
            raise ArgumentError("RRSPIDER_FIXES is empty: name a file for the fixes")
        field = args[1] if args[1:] else None
        lesson = Lesson([*map(tuple, opts.example)], [*map(tuple, opts.rejected)])
        request = Request(args[0], field, lesson, opts.css, opts.xpath, opts.rename, opts.drop, opts.keep, opts.absent)
        states = open_states([self.state_folder])
        try:
            lines = fix(request, states, Path(self.config["RRSPIDER_FIXES"]), Reader(limits(self.config)))
        finally:
            for state in states:
                state.close()
        print(*map(plain, lines), sep="\n")
