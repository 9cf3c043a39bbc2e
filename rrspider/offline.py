"""What our offline commands share. It is not in `commands`, where Scrapy takes every class for a command."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path
from typing import NoReturn

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError
from scrapy.settings import Settings

from rrspider import defaults
from rrspider.errors import ArgumentError, UserError
from rrspider.terminal import plain


def report(problem: UserError) -> int:
    """Print its one line, and return the exit status."""
    print(f"error: {plain(str(problem))}", file=sys.stderr)
    return problem.status


def refuse_in_one_line(parser: argparse.ArgumentParser) -> None:
    """In place of argparse's usage text under the name of whatever script started us."""

    def error(message: str) -> NoReturn:
        sys.exit(report(ArgumentError(message)))

    parser.error = error  # type: ignore[method-assign]


def refuse_unknown_options(args: list[str]) -> None:
    """Scrapy passes them on as arguments. Raises `ArgumentError`."""
    for word in args:
        if word.startswith("--") and word != "--":
            raise ArgumentError(f"unknown option {word}: -h lists the options")


class OfflineCommand(ScrapyCommand):
    """A command that crawls nothing. A `UserError` becomes one line and an exit status."""

    requires_project = False
    requires_crawler_process = False

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        refuse_in_one_line(parser)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            super().process_options(args, opts)
        except UsageError as problem:
            sys.exit(report(ArgumentError(str(problem))))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            refuse_unknown_options(args)
            self.act(args, opts)
        except UserError as problem:
            self.exitcode = report(problem)

    @property
    def config(self) -> Settings:
        assert self.settings is not None
        return defaults.completed(self.settings)

    @property
    def state_folder(self) -> Path:
        return Path(self.config["RRSPIDER_STATE"])
