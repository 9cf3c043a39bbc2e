"""`rrspider report [OUT.html]`."""

from __future__ import annotations

import argparse
from contextlib import ExitStack, closing
from pathlib import Path

from rrspider import defaults
from rrspider.commands.base import OfflineCommand
from rrspider.errors import ArgumentError, plain

DEFAULT = "report.html"


class Command(OfflineCommand):
    def syntax(self) -> str:
        return "[OUT.html]"

    def short_desc(self) -> str:
        return f"Write one self-contained page about the crawl (default: {DEFAULT})"

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rich.console import Console

        from rrspider.export.report import survey, write_report
        from rrspider.state import open_states
        from rrspider.state.secrets import redactor_of

        target = Path(args[0] if args else DEFAULT).expanduser()
        if len(args) > 1 or target.suffix.lower() not in (".html", ".htm"):
            raise ArgumentError("name one file that ends in .html, or none")
        with ExitStack() as stack, Console(stderr=True).status("Reading the stored pages"):
            states = [stack.enter_context(closing(state)) for state in open_states([self.state_folder])]
            found = survey(states, Path(self.config["RRSPIDER_FIXES"]), defaults.limits(self.config))
            redactor = redactor_of(states)
        write_report(found, target, self._own_settings(), redactor)
        troubled = sum(bool(site.findings) for site in found.sites)
        print(plain(f"Wrote {target}. Sites that need a look: {troubled:,} of {len(found.sites):,}."))

    def _own_settings(self) -> list[str]:
        changed = [
            name for name in ("RRSPIDER_STATE", "RRSPIDER_FIXES") if self.config[name] != getattr(defaults, name)
        ]
        return [word for name in changed for word in ("-s", f"{name}={self.config[name]}")]
