"""What our offline commands share. It is not in `commands`, where Scrapy takes every class for a command."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings

from rrspider import defaults
from rrspider.errors import UserError
from rrspider.terminal import plain


class OfflineCommand(ScrapyCommand):
    """A command that crawls nothing. A `UserError` becomes one line and an exit status."""

    requires_project = False
    requires_crawler_process = False

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self.act(args, opts)
        except UserError as problem:
            print(f"error: {plain(str(problem))}", file=sys.stderr)
            self.exitcode = problem.status

    @property
    def config(self) -> Settings:
        assert self.settings is not None
        return defaults.completed(self.settings)

    @property
    def state_folder(self) -> Path:
        return Path(self.config["RRSPIDER_STATE"])
