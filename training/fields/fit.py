"""Fits the model that scores columns, and writes rrspider/data/column-model.json.

    PYTHONPATH=TOOLS python training/fields/fit.py

TOOLS is the folder with corpus.py and tidiness.py, which read the judged sites (docs/datasets.md). Every third site of
`modern` is never read. The script prints `clean` for each set, with each site scored by a model that did not see it.
"""

import json
from collections import defaultdict
from copy import deepcopy
from pathlib import Path
from statistics import mean

import corpus
import numpy as np
import tidiness
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction import DictVectorizer

from rrspider.fields.design import find_facts, finish
from rrspider.fields.features import describe
from rrspider.fields.left_out import chosen
from rrspider.fields.plan import assemble
from rrspider.fields.records import records_in
from rrspider.parsing.documents import parse
from rrspider.parsing.visible import visible_page
from rrspider.wrapper.field_candidates import survey
from rrspider.wrapper.induction import infer
from rrspider.wrapper.template_words import vocabulary_of

TARGET = Path(__file__).resolve().parents[2] / "rrspider" / "data" / "column-model.json"
SETS = ("modern", "swde", "recipes", "zyte_products", "exalg", "toscrape")
MAX_SAMPLES = 20
FOLDS = 5
MISNAMED = 0.45  # what a fact under a poor name is worth
CORE = 1.0  # how much more it costs to leave out a fact that everyone expects
ALONE = 0.3  # the weight of a page that is learnt alone, beside that of its site
# More of these never makes a column less likely, or more likely.
RISING = """fill variety title main_text places embedded name_is_concept name_is_common name_known_words name_agreement
    name_from_embedded name_from_strong name_from_header name_from_known label_strong label_header block_labelled
    block_stated list_fill name_has_concept name_is_real role heaviest list_opinions
    list_name_is_concept in_main kind_price"""
FALLING = """beside_value stated_name inner_labelled inner_stated inner_linked near_furniture
    namesakes_before same_kind_before constant fragment usual_text has_title name_from_none name_from_noun
    name_words under_label in_menu in_footer in_advert in_related in_control in_hidden in_aside is_control depth
    shared_with_title shared_with_title_share pages_per_value page_columns list_name_from_none part"""


def candidates_of(site, pages):
    documents = [visible_page(parse(site.pages[page], site.url(page))) for page in pages]
    vocabulary = vocabulary_of(documents)
    return survey(infer(documents, vocabulary, True), vocabulary, documents)


class Example:
    """The columns that some pages of a site have, with their features and what each is worth."""

    def __init__(self, site, pages, root, facts):
        self.site, self.pages, self.root, self.facts = site, pages, root, facts
        self.blocks, self.heaviest = find_facts(root)
        self.columns = list(describe(root, self.blocks, self.heaviest))

    def labelled(self):
        """Yield each column's features and worth. Of a page of results, only the results were judged."""
        columns = self.columns
        if self.site.kind == "records":
            lists = [*self.heaviest[:-1], *self.heaviest[-1].walk()] if self.heaviest else []
            columns = [one for one in columns if one[0] in lists]
        hits = [self._hits(table, column) for table, column, _ in columns]
        most = [max(found) for found in zip(*hits, strict=True)]
        for (table, column, features), found in zip(columns, hits, strict=True):
            name = (table if column is table.value else column).names[0].text
            worths = [
                count / best * (1 if tidiness.is_fair(name, fact) else MISNAMED)
                for count, best, fact in zip(found, most, self.facts, strict=True)
                if count
            ]
            yield (
                features,
                max(worths, default=0.0),
                any(fact.core for n, fact in zip(found, self.facts, strict=True) if n),
            )

    def _hits(self, table, column):
        texts = defaultdict(list)
        for page, text in zip(table.pages, column.values, strict=True):
            if text:
                texts[self.pages[page]].append(text)
        cells = {page: [tidiness.cell(" | ".join(one)), *map(tidiness.cell, one[:30])] for page, one in texts.items()}
        return [tidiness.agreeing(cells, fact) for fact in self.facts]

    def items(self, scores):
        """Return each page's items, given these scores. It uses the example up."""
        for (_, column, _), score in zip(self.columns, scores, strict=True):
            column.score = float(score)
        plans, main_list = finish(self.root, self.blocks, self.heaviest, (), ())
        plans = chosen(plans)
        data = {page: assemble(plans, row) for page, row in zip(self.pages, self.root.rows, strict=True)}
        as_records = self.site.kind == "records" and main_list
        return {page: records_in(one, main_list) if as_records else [one] for page, one in data.items()}


class Fitted:
    def __init__(self, rows):
        """`rows` has features, a worth and a weight. A worth of 0.4 is 0.4 of a yes and 0.6 of a no."""
        self.vectorizer = DictVectorizer(sparse=False)
        matrix = self.vectorizer.fit_transform([features for features, _, _ in rows])
        worths, weights = (np.array([row[n] for row in rows]) for n in (1, 2))
        yes, no = worths > 0, worths < 1
        names = self.vectorizer.feature_names_
        self.trees = HistGradientBoostingClassifier(
            learning_rate=0.12, max_iter=90, max_leaf_nodes=12, min_samples_leaf=30, l2_regularization=5,
            max_features=0.3, max_bins=32, early_stopping=False, random_state=0,
            monotonic_cst=[(name in RISING.split()) - (name in FALLING.split()) for name in names],
        )  # fmt: skip
        self.trees.fit(
            np.vstack([matrix[yes], matrix[no]]),
            [1] * yes.sum() + [0] * no.sum(),
            np.concatenate([(weights * worths)[yes], (weights * (1 - worths))[no]]),
        )

    def scores(self, example):
        features = [features for _, _, features in example.columns]
        return self.trees.predict_proba(self.vectorizer.transform(features))[:, 1] if features else []

    def dumps(self):
        def branch(nodes, index):
            node = nodes[index]
            if node["is_leaf"]:
                return round(float(node["value"]), 3)
            name = self.vectorizer.feature_names_[node["feature_idx"]]
            return [name, round(float(node["num_threshold"]), 4), *(branch(nodes, node[n]) for n in ("left", "right"))]

        trees = ",\n".join(json.dumps(branch(tree.nodes, 0)) for (tree,) in self.trees._predictors)
        return f'{{"base": {self.trees._baseline_prediction.item():.3f}, "trees": [\n{trees}\n]}}\n'


def rows_of(example, weight):
    """A site of many columns counts for more than one of few, but not in proportion."""
    labelled = list(example.labelled())
    share = weight * min(2.0, (30 / max(sum(worth for _, worth, _ in labelled), 1)) ** 0.5)
    rows = [(features, worth, share) for features, worth, _ in labelled]
    return rows + [(features, 1.0, share * worth * CORE) for features, worth, is_core in labelled if is_core]


def main():
    examples, rows = [], []
    for name in SETS:
        judged = tidiness.load_judged(corpus.DATA.parent / "judged" / f"{name}.json.xz")
        for number, site in enumerate(corpus.load(corpus.DATA / f"{name}.tar.xz")):
            site.origin = "http://127.0.0.1:8000"  # as the judged links have it
            if name != "modern" or number % 3 != 2:
                pages = list(site.pages)[:MAX_SAMPLES]
                whole, alone = (
                    Example(site, some, candidates_of(site, some), judged[site.name]) for some in (pages, pages[:1])
                )
                examples.append((name, whole))
                rows.append(rows_of(whole, 1) + rows_of(alone, ALONE))
    clean = defaultdict(list)
    for fold in range(FOLDS):
        fitted = Fitted([row for number, some in enumerate(rows) if number % FOLDS != fold for row in some])
        for name, example in examples[fold::FOLDS]:
            facts = deepcopy(example.facts)
            for fact in facts:
                fact.cells = {page: cells for page, cells in fact.cells.items() if page in example.pages}
            items = example.items(fitted.scores(example))
            clean[name].append(tidiness.tidiness([fact for fact in facts if fact.cells], items).clean)
    print(*(f"{name}: clean {mean(clean[name]):.3f} with sites left out" for name in SETS), sep="\n")
    TARGET.write_text(Fitted([row for some in rows for row in some]).dumps())


if __name__ == "__main__":
    main()
