"""Fits the weights in rrspider/extraction/readiness.py, and measures the grades with sites left out.

    PYTHONPATH=TOOLS python training/fields/grades.py FOLDER

FOLDER has the models of each fold, from fit.py. Each site is read with those that were fitted without it.
"""

import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import keys
import numpy as np
from fit import FOLDS, fold_of
from sklearn.linear_model import LogisticRegression

from rrspider.extraction.readiness import doubts_about
from rrspider.fields import models
from rrspider.parsing.documents import parse
from rrspider.wrapper import Model

FALSE_ALARMS = 0.22  # of the lists that are ready


def examples_of(fold):
    models.use(json.loads(Path(sys.argv[1], f"{fold}.json").read_text()))
    found = []
    for site in (one for name in keys.CELL_SETS for one in keys.load_sites(name) if fold_of(one.name) == fold):
        document = parse(site.pages["p1.html"], site.url("p1.html"))
        reading = (model := Model.learn([document])).read(document)
        rows = reading.records or [reading.data]
        table = keys.cells["table_of"](site, rows if site.kind == "records" else [reading.data])
        doubts = {name: doubt.size for name, doubt in doubts_about(model, rows).items()}
        found.append((site.set, fold, doubts, bool(keys.cells["score"](site, table)["ready"])))
    return found


def main():
    with ProcessPoolExecutor(2) as pool:
        examples = [one for some in pool.map(examples_of, range(FOLDS)) for one in some]
    sets, folds, doubts, ready = map(np.array, zip(*examples, strict=True))
    matrix = np.array([list(one.values()) for one in doubts])
    is_list = np.char.endswith(sets, "lists")

    def fitted(used):
        model = LogisticRegression(C=3).fit(matrix[used], ready[used])
        return model, np.quantile(model.predict_proba(matrix[used & ready & is_list])[:, 1], FALSE_ALARMS)

    flagged = np.zeros(len(ready), bool)
    for fold in range(FOLDS):
        model, least = fitted(folds != fold)
        flagged[folds == fold] = model.predict_proba(matrix[folds == fold])[:, 1] < least
    for name in keys.CELL_SETS:
        shares = (flagged[(sets == name) & (ready == is_ready)].mean() for is_ready in (False, True))
        print(name, "flagged: {:.2f} of the tables that are not ready, {:.2f} of those that are".format(*shares))
    model, least = fitted(folds >= 0)
    print(f"BIAS = {model.intercept_[0]:.2f}")
    print("WEIGHTS =", {name: round(float(-weight), 2) for name, weight in zip(doubts[0], model.coef_[0], strict=True)})
    print(f"READY = {least:.2f}")


if __name__ == "__main__":
    main()
