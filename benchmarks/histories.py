"""The long form of the refresh's property test: many random histories of a site. Run it from the project's root.

python benchmarks/histories.py --count 200
"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.harness.forked import ForkedShell, Forker
from tests.harness.histories import History


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200)
    args = parser.parse_args()
    streams = TemporaryDirectory()
    forker, totals = Forker(Path(streams.name)), Counter(failed=0)
    for seed in range(args.first, args.first + args.count):
        with TemporaryDirectory() as folder:
            history = History(seed, ForkedShell(Path(folder), forker))
            try:
                history.check()
            except AssertionError as failure:
                totals["failed"] += 1
                print(f"Seed {seed} fails:\n{failure}\n", flush=True)
            totals.update(histories=1, refreshes=history.runs, killed=history.kills, changes=history.lines)
    forker.close()
    print(", ".join(f"{count:,} {name}" for name, count in totals.items()))
    return int(totals["failed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
