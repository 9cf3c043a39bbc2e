"""Accuracy on labelled pages: the paper's experiment, and how many samples it takes.

PYTHONPATH=TOOLS python -m benchmarks.wrapper_accuracy [paper] [samples]

TOOLS is the folder with corpus.py and scoring.py, which read the labelled sites (docs/datasets.md).
"""

import sys
import time
from statistics import mean

import corpus
import scoring

from rrspider.parsing.documents import Reader
from rrspider.wrapper import Model


def sites_of(name):
    return corpus.load(corpus.DATA / f"{name}.tar.xz")


def score(site, samples, subtrees=True):
    """Learn from the site's first pages, and score the items of all."""
    reader = Reader()
    documents = {page: reader.read(body, site.url(page), "text/html") for page, body in site.pages.items()}
    model = Model.learn(list(documents.values())[:samples], subtrees=subtrees)
    return scoring.score(site, {page: [model.read(document).data] for page, document in documents.items()})


def paper():
    """Figure 7 of the paper: ten pages of each source of the WIEN test bed, with and without addSubtree."""
    print("source  values  without subtrees  with subtrees  seconds")
    totals = [0, 0, 0]
    for site in sites_of("wien"):
        without = score(site, samples=10, subtrees=False)
        start = time.process_time()
        using = score(site, samples=10)
        seconds = time.process_time() - start
        print(f"{site.name:6} {using.values:7} {without.exact:17} {using.exact:14} {seconds:8.2f}")
        totals = [total + more for total, more in zip(totals, (using.values, without.exact, using.exact), strict=True)]
    print(f"{'all':6} {totals[0]:7} {totals[1]:17} {totals[2]:14}")


def samples():
    """F1 on all of a site's pages, with a wrapper that saw only the first few and never learnt again."""
    for name, counts in {"wien": (1, 3, 20), "swde": (1, 3, 5, 20)}.items():
        sites = sites_of(name)
        figures = (f"{count}: {mean(score(site, count).f1 for site in sites):.3f}" for count in counts)
        print(name, *figures, sep="  ", flush=True)


if __name__ == "__main__":
    for part in (paper, samples):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
