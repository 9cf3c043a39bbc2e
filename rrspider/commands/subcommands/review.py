"""`rrspider review`."""

from __future__ import annotations

import argparse
import signal
import webbrowser
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Thread

from rrspider import defaults
from rrspider.commands.base import OfflineCommand
from rrspider.errors import ArgumentError, counted, plain


class Command(OfflineCommand):
    def syntax(self) -> str:
        return "[--port PORT] [--no-open]"

    def short_desc(self) -> str:
        return "Check the tables in your browser, beside their pages, and fix them with a click"

    def long_desc(self) -> str:
        return f"{self.short_desc()}. It is served to this machine only, and nothing is fetched."

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--port", type=int, default=0, help="listen on this port (default: any free one)")
        parser.add_argument("--no-open", action="store_true", help="only print the address")

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.review.server import serving
        from rrspider.review.session import ReviewSession
        from rrspider.state import open_states

        if args:
            raise ArgumentError("review takes no arguments: name another state folder in RRSPIDER_STATE")
        if not self.config["RRSPIDER_FIXES"]:
            raise ArgumentError("RRSPIDER_FIXES is empty: name a file for the fixes")
        with ExitStack() as stack:
            states = [stack.enter_context(closing(state)) for state in open_states([self.state_folder])]
            session = ReviewSession(states, Path(self.config["RRSPIDER_FIXES"]), defaults.limits(self.config))
            server, url = stack.enter_context(serving(session, opts.port))
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            print(f"The review is at {url}\nPress Ctrl-C to end it.", flush=True)
            if not opts.no_open:
                Thread(target=webbrowser.open, args=[url], daemon=True).start()  # some browsers block their caller
            server.serve_forever()  # it returns at Ctrl-C
        if unsaved := session.draft.unsaved:
            print(plain(f"{counted(unsaved, 'change')} had not been saved in {session.draft.file}."))
