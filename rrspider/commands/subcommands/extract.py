"""`rrspider extract [PATH...] -o FILE`."""

from __future__ import annotations

import argparse
import sqlite3
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from rrspider import defaults
from rrspider.commands.base import OfflineCommand
from rrspider.errors import FIELD_LOST, ArgumentError, UserError, plain

if TYPE_CHECKING:
    from rrspider.commands.outputs import Outputs
    from rrspider.extraction import Options
    from rrspider.extraction.offline.jobs import Job, Outcome

ARGUMENTS = ("items", "fields")
WORTH_A_POOL = 3 * 2**20  # bytes of pages: fewer are read before other processes have started
MAX_LISTED = 20  # templates named on the terminal


class Command(OfflineCommand):
    def syntax(self) -> str:
        return "[PATH...] [-o FILE] [-a items=records] [-a fields=a,b]"

    def short_desc(self) -> str:
        return "Items from saved pages, without the network"

    def long_desc(self) -> str:
        return (
            f"{self.short_desc()}. A PATH is a file, a folder or a WARC file. Without one, the stored pages are read."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "-a",
            dest="arguments",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="items or fields, as in a crawl",
        )
        parser.add_argument(
            "-o",
            "--output",
            action="append",
            default=[],
            metavar="FILE",
            help="append the items to FILE (default: print them); FILE:FORMAT names the format",
        )
        parser.add_argument(
            "-O", "--overwrite-output", action="append", default=[], metavar="FILE", help="write the items over FILE"
        )

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.commands.outputs import Outputs
        from rrspider.extraction.offline.jobs import Job

        outputs = Outputs(self.config, opts.output, opts.overwrite_output)
        job = Job(self._options(opts.arguments), defaults.limits(self.config), 1, outputs.write)
        try:
            if args:
                self._take_in([Path(arg) for arg in args], job, outputs)
            else:
                self._reread(job, outputs)
        except sqlite3.OperationalError as problem:
            raise UserError(f"cannot use the state folder {self.state_folder}: {problem}") from None
        except BrokenExecutor:
            raise UserError("a worker process died, most likely for lack of memory") from None
        if self.config.getbool("LOG_ENABLED"):
            print(*map(plain, _summary(job.outcome)), sep="\n", file=sys.stderr)
        if lost := job.outcome.lost:
            named = "; ".join(f"{template}: {', '.join(fields)}" for template, fields in lost.items())
            problem_ = UserError(f"fields that these pages had before can no longer be found ({named})")
            problem_.status = FIELD_LOST
            raise problem_

    def _options(self, given: list[str]) -> Options:
        from rrspider.crawl.options import CrawlOptions, check_names

        if bare := [word for word in given if "=" not in word]:
            raise ArgumentError(f"-a needs NAME=VALUE, not {bare[0]!r}")
        arguments = dict(word.split("=", 1) for word in given)
        check_names(arguments, ARGUMENTS)
        parsed = CrawlOptions.parse(arguments)
        return defaults.extraction(self.config, records=parsed.items == "records", fields=parsed.fields)

    def _take_in(self, paths: list[Path], job: Job, outputs: Outputs) -> None:
        from rrspider.extraction.offline.jobs import SavedPageIntake
        from rrspider.extraction.offline.sources import files_in, pages_in
        from rrspider.state import State

        files = files_in(paths, but=[self.state_folder, *outputs.paths])
        if not files:
            raise ArgumentError(f"there are no pages in {', '.join(map(str, paths))}")
        total = sum(file.size for file in files)
        job.workers = _workers(sum(file.size * (5 if file.path.suffix == ".gz" else 1) for file in files))
        with State(self.state_folder, write=True) as state, outputs.opened(), _progress(total, outputs) as advance:
            SavedPageIntake(state, job).run(pages_in(files, job.outcome.skip, advance))
            _require_pages(job.outcome)

    def _reread(self, job: Job, outputs: Outputs) -> None:
        from rrspider.extraction.offline.jobs import reread
        from rrspider.extraction.offline.pool import cores
        from rrspider.state import Verdict, open_states
        from rrspider.state.secrets import redactor_of

        with ExitStack() as stack:
            states = [stack.enter_context(closing(state)) for state in open_states([self.state_folder])]
            total = sum(n for state in states for *_, verdict, n in state.pages.counts() if verdict == Verdict.KEPT)
            job.workers = cores()
            outputs.redactor = redactor_of(states)
            stack.enter_context(outputs.opened())
            advance = stack.enter_context(_progress(total, outputs))
            for state in states:
                reread(state, job, lambda: advance(1))
            _require_pages(job.outcome)


def _workers(size: int) -> int:
    from rrspider.extraction.offline.pool import cores

    return cores() if size >= WORTH_A_POOL else 1


def _require_pages(outcome: Outcome) -> None:
    if not outcome.pages:
        reasons = [f"{reason}: {example}" for reason, example in outcome.examples.items()]
        raise UserError(
            f"no page could be read ({'; '.join(reasons[:3])})" if reasons else "there are no pages to read"
        )


@contextmanager
def _progress(total: int, outputs: Outputs) -> Iterator[Callable[[int], object]]:
    from rich.console import Console
    from rich.progress import Progress

    hidden = not sys.stderr.isatty() or (outputs.prints and sys.stdout.isatty())
    with Progress(console=Console(stderr=True), transient=True, disable=hidden, redirect_stdout=False) as progress:
        task = progress.add_task("Reading pages", total=total)
        yield lambda amount: progress.advance(task, amount)


def _summary(outcome: Outcome) -> Iterator[str]:
    from rrspider.errors import counted

    listed = outcome.pages.most_common(MAX_LISTED)
    width = max(len(template) for template, _ in listed)
    yield from (f"  {template:<{width}}  {counted(pages, 'page')}" for template, pages in listed)
    if len(outcome.pages) > len(listed):
        yield f"  and {len(outcome.pages) - len(listed):,} more"
    for reason, count in outcome.skipped.most_common():
        yield f"  skipped {count:,}: {reason} ({outcome.examples[reason]})"
    yield f"Done. {counted(outcome.items, 'item')} from {counted(outcome.pages.total(), 'page')}."
