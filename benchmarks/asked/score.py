"""How often `-a fields=` gives the right value, a wrong one or null, on generated sites.

python benchmarks/asked/score.py [FIRST_SEED [SEEDS]]
"""

import re
import sys
from collections import Counter

from sites import VERTICALS, Site

from rrspider.fields.asked import choose, project
from rrspider.parsing.documents import Reader
from rrspider.wrapper import Model

PAGES = 12


def letters(value):
    return re.sub(r"\W", "", "".join(value or "")).casefold()


def verdicts(site):
    pages = {f"http://{site.name}.example/p/{number}": site.page() for number in range(PAGES)}
    documents = [Reader().read(html.encode(), url, "text/html; charset=utf-8") for url, (html, _) in pages.items()]
    model = Model.learn(documents)
    samples = [model.read(document).data for document in documents]
    choice = choose(site.asked, model.fields, samples, main_list=model.main_list, urls=list(pages))
    for data, (_, truth) in zip(samples, pages.values(), strict=True):
        for name, value in project(data, choice).items():
            if name in truth:
                yield "wanted"
            if value:
                yield "right" if letters(value) in map(letters, truth.get(name, ())) else "wrong"


def report(name, counts):
    precision, recall = counts["right"] / (counts["right"] + counts["wrong"]), counts["right"] / counts["wanted"]
    f1 = 2 * precision * recall / (precision + recall)
    print(f"{name:12} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}", flush=True)


def main(first=1000, seeds=10):
    total = Counter()
    for vertical in VERTICALS:
        counts = Counter(one for seed in range(first, first + seeds) for one in verdicts(Site(vertical, seed)))
        report(vertical, counts)
        total += counts
    report("all", total)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
