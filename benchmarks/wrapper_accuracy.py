"""Accuracy on the labelled pages in ../shared: the paper's experiment, and how many samples it takes.

python benchmarks/wrapper_accuracy.py [paper] [samples]
"""

import sys
import time
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.wrapper import labelled


def paper():
    """Figure 7 of the paper: ten pages of each source of the WIEN test bed, with and without addSubtree."""
    print("source  values  without subtrees  with subtrees  seconds")
    totals = [0, 0, 0]
    for site in labelled.sites("wien"):
        without = labelled.score(site, samples=10, subtrees=False)
        start = time.process_time()
        using = labelled.score(site, samples=10)
        seconds = time.process_time() - start
        print(f"{site.name:6} {using.values:7} {without.exact:17} {using.exact:14} {seconds:8.2f}")
        totals = [total + more for total, more in zip(totals, (using.values, without.exact, using.exact), strict=True)]
    print(f"{'all':6} {totals[0]:7} {totals[1]:17} {totals[2]:14}")


def samples():
    """F1 on all of a site's pages, with a wrapper that saw only the first few and never learnt again."""
    for name, counts in {"wien": (1, 3, 20), "swde": (1, 3, 5, 20)}.items():
        sites = labelled.sites(name)
        figures = (f"{count}: {mean(labelled.score(site, count).f1 for site in sites):.3f}" for count in counts)
        print(name, *figures, sep="  ", flush=True)


if __name__ == "__main__":
    if not labelled.TOOLS.exists():
        sys.exit(f"{labelled.TOOLS} is missing")
    for part in (paper, samples):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
