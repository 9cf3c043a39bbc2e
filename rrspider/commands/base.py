"""The base classes of our commands."""

from __future__ import annotations

import argparse
import gc
import sys
from io import TextIOWrapper
from pathlib import Path
from typing import NoReturn

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from rrspider import defaults
from rrspider.errors import ArgumentError, UserError, plain

FORMATS = "use .jsonl, .csv, .json or .xml; `rrspider export` writes Excel, SQLite and Parquet"

# A page's tree is thousands of small objects without cycles. At the default of 700 the collector sweeps each of them.
GC_THRESHOLD = (20_000, 10, 10)


class OneLineCommand(ScrapyCommand):
    """A wrong option or a `UserError` becomes one line and an exit status."""

    requires_project = False

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.error = refuse  # type: ignore[method-assign]

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            super().process_options(args, opts)
        except UsageError as problem:
            cause, long_advice, _ = str(problem).partition(". Set a supported one")
            refuse(f"{cause}: {FORMATS}" if long_advice else cause)

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        gc.set_threshold(*GC_THRESHOLD)
        if isinstance(sys.stdout, TextIOWrapper):  # a pipe on Windows is in cp1252 or the like
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            for word in args:  # Scrapy passes unknown options on as arguments
                if word.startswith("--") and word != "--":
                    raise ArgumentError(f"unknown option {word}: -h lists the options")
            self.act(args, opts)
        except UserError as problem:
            self.exitcode = _report(problem)


def refuse(message: str) -> NoReturn:
    """Exit with a one-line error, in place of argparse's usage text."""
    sys.exit(_report(ArgumentError(message)))


def _report(problem: UserError) -> int:
    print(f"error: {plain(str(problem))}", file=sys.stderr)
    return problem.status


class OfflineCommand(OneLineCommand):
    """A command that crawls nothing."""

    requires_crawler_process = False

    @property
    def config(self) -> Settings:
        assert self.settings is not None
        return defaults.completed(self.settings)

    @property
    def state_folder(self) -> Path:
        return Path(self.config["RRSPIDER_STATE"])
