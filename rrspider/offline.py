"""What our offline commands share."""

from __future__ import annotations

from pathlib import Path

from scrapy.settings import Settings

from rrspider import defaults
from rrspider.command import OneLineCommand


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
