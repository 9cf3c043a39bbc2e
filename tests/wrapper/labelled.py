"""Scores wrappers on the labelled pages in ../shared, without a crawl. The benchmarks use it too."""

import importlib
import sys
from pathlib import Path

from rrspider.parsing.documents import Reader
from rrspider.wrapper import Model

TOOLS = Path.cwd().parent / "shared" / "tools"
SAMPLES = 20


def tool(name):
    sys.dont_write_bytecode = True
    if str(TOOLS) not in sys.path:
        sys.path.append(str(TOOLS))
    return importlib.import_module(name)


def sites(name):
    corpus = tool("corpus")
    return corpus.load(corpus.DATA / f"{name}.tar.xz")


def score(site, samples=SAMPLES, subtrees=True):
    """Learn from the site's first pages, and score the items of all."""
    reader = Reader()
    documents = {page: reader.read(body, site.url(page), "text/html") for page, body in site.pages.items()}
    model = Model.learn(list(documents.values())[:samples], subtrees=subtrees)
    readings = {page: model.read(document) for page, document in documents.items()}
    by_record = site.kind == "records"
    items = {page: (by_record and reading.records) or [reading.data] for page, reading in readings.items()}
    return tool("scoring").score(site, items)
