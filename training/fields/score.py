"""Scores whole crawls with sites left out: each site is crawled with models that were fitted without it.

    PYTHONPATH=TOOLS python training/fields/fit.py --left-out FOLDER
    PYTHONPATH=TOOLS python training/fields/score.py FOLDER [SET ...] [--ask]

For each fold, the crawl runs on a copy of the package that has that fold's models.
"""

import argparse
import os
import shutil
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

import corpus
import keys
import scoring
import tidiness
from fit import FOLDS, TARGET, fold_of

extraction = keys.cells["extraction"]


def scores_of(fold, folder, name, ask):
    sites = [site for site in keys.load_sites(name) if fold_of(site.name) == fold and (not ask or can_be_asked(site))]
    batches = defaultdict(list)
    for site in sites:
        batches[",".join(asked_of(site)) if ask else "", site.kind == "records"].append(site)
    found = defaultdict(list)
    with tempfile.TemporaryDirectory() as copy, corpus.served(sites):
        shutil.copytree(TARGET.parents[1], Path(copy, "rrspider"))
        shutil.copy(folder / f"{fold}.json", Path(copy, "rrspider", "data", TARGET.name))
        os.environ["PYTHONPATH"] = copy
        os.environ["SCRAPY_SETTINGS_MODULE"] = "rrspider.settings"
        os.chdir(copy)
        for (fields, _), some in batches.items():
            for item in extraction["crawl"](some, fields, []):
                found[item["url"]].append(item["data"])
        os.chdir(folder)
    return [score(site, {page: found[site.url(page)] for page in site.pages}, ask) for site in sites]


def can_be_asked(site):
    return "price" in site.fields if site.set in keys.CELL_SETS else site.kind == "detail" and site.labelled


def asked_of(site):
    return keys.cells["ASKED"][site.kind] if site.set in keys.CELL_SETS else scoring.labels_of(site)


def score(site, items, ask):
    if site.set in keys.CELL_SETS:
        return keys.cells["score"](site, keys.cells["table_of"](site, items["p1.html"]), ask)
    tidy = tidiness.tidiness(site.facts, items) if site.facts and not ask else None
    return scoring.score(site, items, ask) if site.labelled else None, tidy


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", default=keys.CELL_SETS)
    parser.add_argument("--ask", action="store_true", help="ask for the fields by name, and score only those names")
    args = parser.parse_args()
    with ProcessPoolExecutor(2) as pool:
        for name in args.sets:
            folds = pool.map(scores_of, range(FOLDS), repeat(args.folder.resolve()), repeat(name), repeat(args.ask))
            scores = [one for fold in folds for one in fold]
            if name in keys.CELL_SETS:
                print(name, keys.cells["summary"](scores), flush=True)
            else:
                parts = ([one for one in part if one] for part in zip(*scores, strict=True))
                print(name, extraction["summary"](*parts), flush=True)


if __name__ == "__main__":
    main()
