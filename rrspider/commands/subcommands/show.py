"""`rrspider show [TEMPLATE]`."""

from __future__ import annotations

import argparse
from contextlib import ExitStack, closing

from rrspider import defaults
from rrspider.commands.base import OfflineCommand
from rrspider.errors import ArgumentError, plain


class Command(OfflineCommand):
    def syntax(self) -> str:
        return "[TEMPLATE]"

    def short_desc(self) -> str:
        return "List the templates, or show one's fields and wrapper"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. TEMPLATE is a name such as shop.example/product, or its second half, or a site."

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.commands.overview import entries_of, lines_about
        from rrspider.extraction import StoredCrawl
        from rrspider.parsing.documents import Reader
        from rrspider.state import open_states
        from rrspider.state.secrets import redactor_of

        if len(args) > 1:
            raise ArgumentError("name one template, or none to list them all")
        options, reader = defaults.extraction(self.config), Reader(defaults.limits(self.config))
        with ExitStack() as stack:
            states = [stack.enter_context(closing(state)) for state in open_states([self.state_folder])]
            entries = [entry for state in states for entry in entries_of(state, StoredCrawl(state, options, reader))]
            redactor = redactor_of(states)
            for line in lines_about(entries, args[0] if args else None):
                print(plain(redactor.text(line)).rstrip())
