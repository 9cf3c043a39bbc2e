"""How far one example goes: teach each labelled field on one page, and score it on the site's other pages.

    python benchmarks/examples.py TOOLS swde

The first argument is the folder with corpus.py and scoring.py. A list is taught with two of its values. The wrapper's
columns are withheld, so the figure is that of the selectors alone.
"""

import sys
from dataclasses import replace
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).parent.parent))
sys.path.insert(0, sys.argv[1])

import corpus
import scoring

from rrspider.errors import ArgumentError
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.rule import Rule
from rrspider.extraction.fixes.rule_induction import ExamplePage, TaughtExamples, taught
from rrspider.parsing.documents import parse

PAGES = 20


def field_score(site, documents, name):
    shown, *others = sorted(documents, key=lambda page: not site.truth[page].get(name))
    values = site.truth[shown].get(name, [])
    many = not site.any_of and len(values) > 1
    pages = [
        ExamplePage(documents[shown], {}, tuple(values[: 1 + many])),
        *(ExamplePage(documents[page], {}) for page in others),
    ]
    rest = replace(site, truth={page: site.truth[page] for page in others})
    if name not in scoring.labels_of(rest):
        return None
    try:
        fixes = Fixes({"": {"value": Rule.chained(taught(TaughtExamples("value", pages, many)), "value")}})
    except ArgumentError:
        return 0.0
    items = {page: [{name: fixes.apply("", documents[page], {})["value"]}] for page in others}
    return scoring.score(rest, items, asked=True).fields[name][1]


for archive in sys.argv[2:]:
    means = []
    for site in corpus.load(corpus.DATA / f"{archive}.tar.xz"):
        documents = {page: parse(body, site.url(page)) for page, body in list(site.pages.items())[:PAGES]}
        scores = {name: field_score(site, documents, name) for name in scoring.labels_of(site)}
        means.append(mean(score for score in scores.values() if score is not None))
        print(site.name, {name: round(score, 2) for name, score in scores.items() if score is not None})
    print(f"{archive}: F1 {mean(means):.3f}")
