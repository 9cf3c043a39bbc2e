"""`junk`: explain a verdict, correct it, or train a model."""

from __future__ import annotations

import argparse
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from rrspider import defaults
from rrspider.commands.base import OfflineCommand
from rrspider.errors import ArgumentError, plain

if TYPE_CHECKING:
    from rrspider.junk import Counts
    from rrspider.junk.corrections import JunkReview
    from rrspider.state import PageRow, State

USAGE = "explain [URL|FILE] | mark URL junk|ok | train FILE... [-o MODEL]"
MODEL = "junk-model.tsv"
MAX_LISTED = 20  # of the pages that followed a mark


class Command(OfflineCommand):
    def syntax(self) -> str:
        return USAGE

    def short_desc(self) -> str:
        return "Explain or correct the junk filter, or train a model"

    def long_desc(self) -> str:
        return (
            "explain shows the words that decided about a stored page or a file; alone, it lists the dropped pages. "
            "mark corrects a stored page and those like it. train builds a model from JSON Lines of labelled pages."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("-o", "--output", metavar="MODEL", default=MODEL, help=f"where train writes ({MODEL})")

    def act(self, args: list[str], opts: argparse.Namespace) -> None:
        from rrspider.parsing.documents import Unreadable

        with ExitStack() as self._open:
            try:
                match args:
                    case ["explain"]:
                        self._list()
                    case ["explain", page] if "://" not in page and Path(page).exists():
                        self._explain_file(Path(page))
                    case ["explain", url]:
                        self._explain_stored(url)
                    case ["mark", url, "junk" | "ok" as label]:
                        self._mark(url, label)
                    case ["train", *paths] if paths:
                        _train([Path(path) for path in paths], Path(opts.output))
                    case _:
                        raise ArgumentError(f"usage: rrspider junk {USAGE}")
            except Unreadable as problem:
                raise ArgumentError(f"cannot read {args[1]}: {problem}") from None

    def _list(self) -> None:
        from rrspider.state import Verdict

        rows = [row for state in self._states() for row in state.pages.rows(Verdict.JUNK)]
        for row in sorted(rows, key=lambda row: row.junk_score or 0):
            print(f"{row.junk_score or 0:6.2f}  {plain(row.url)}")
        if not rows:
            print("No page was dropped as junk.")

    def _explain_file(self, path: Path) -> None:
        from rrspider.junk.corrections import explain
        from rrspider.junk.judge import judge_for
        from rrspider.parsing.documents import Reader
        from rrspider.state.folder import DATABASE

        try:
            document = Reader(defaults.limits(self.config)).read(path.read_bytes())
        except OSError as problem:
            raise ArgumentError(f"cannot read {path}: {problem.strerror}") from None
        judge = judge_for(self._states()[0] if (self.state_folder / DATABASE).is_file() else None, *self._model())
        print(*explain(judge, document, judge.judge(document)), sep="\n")

    def _explain_stored(self, url: str) -> None:
        from rrspider.junk.corrections import explain
        from rrspider.state import Verdict

        state, row = self._find(url)[0]
        review = self._review(state)
        document = review.document(row)
        fate = f"dropped with a score of {row.junk_score or 0:.2f}" if row.verdict == Verdict.JUNK else row.verdict
        print(f"{plain(row.url)} is stored as {fate}.")
        print(*explain(review.judge, document, review.judge.judge(document, review.company)), sep="\n")

    def _mark(self, url: str, label: str) -> None:
        from rrspider.state import State

        for found, row in self._find(url):
            with State(found.folder, write=True) as state:
                changed = self._review(state).mark(row, junk=label == "junk")
            print(f"Marked {plain(row.url)} as {label}.")
            if changed:
                fate = "Dropped from" if label == "junk" else "Back in"
                print(f"{fate} `rrspider export` and `rrspider extract`: {len(changed)}")
                print(*(f"  {plain(page.url)}" for page in changed[:MAX_LISTED]), sep="\n")

    def _states(self) -> list[State]:
        from rrspider.state.folder import open_states

        return [self._open.enter_context(state) for state in open_states([self.state_folder])]

    def _find(self, url: str) -> list[tuple[State, PageRow]]:
        from rrspider.parsing.urls import key_of, resolve

        spellings = [url] if "://" in url else [f"https://{url}", f"http://{url}"]
        keys = [key_of(whole) for spelling in spellings if (whole := resolve(spelling, spelling))]
        found = [(state, row) for state in self._states() for key in keys if (row := state.pages.find(key))]
        if not found:
            raise ArgumentError(f"{url} is not a page stored in {self.state_folder}: crawl it first")
        return found

    def _review(self, state: State) -> JunkReview:
        from rrspider.crawl.runs import crawl_in
        from rrspider.junk.corrections import JunkReview

        options = defaults.extraction(self.config)
        if crawl := crawl_in(state):
            given = crawl.options
            options = defaults.extraction(self.config, records=given.items == "records", fields=given.fields)
        return JunkReview(state, *self._model(), options, defaults.limits(self.config))

    def _model(self) -> tuple[Counts, float]:
        from rrspider.junk.judge import load_counts, read_threshold

        return load_counts(self.config["RRSPIDER_SPAM_MODEL"]), read_threshold(self.config["RRSPIDER_SPAM_THRESHOLD"])


def _train(paths: list[Path], output: Path) -> None:
    from rrspider.files import replaced_file
    from rrspider.junk.training import read_examples, train

    if output.resolve() in map(Path.resolve, paths):
        raise ArgumentError(f"the model would overwrite {output}: name another file with -o")
    examples = [example for path in paths for example in read_examples(path)]
    counts = train(examples)
    with replaced_file(output, lambda path: b"rrspider junk model" in path.read_bytes()[:80]) as draft:
        draft.write_text(counts.dumps(), "utf-8", newline="\n")
    kinds = ", ".join(f"{pages} {kind}" for kind, pages in Counter(one.kind for one in examples).most_common())
    print(f"Counted {len(counts)} words and pairs on {len(examples)} pages ({kinds}).")
    print(f"Use the model with -s RRSPIDER_SPAM_MODEL={plain(str(output))}")
