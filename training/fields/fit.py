"""Fits the models that choose the main list, the roles and the facts, and writes rrspider/data/field-models.json.

    PYTHONPATH=TOOLS python training/fields/fit.py [--left-out FOLDER]

TOOLS is the folder with the programs that read the labelled sites (docs/datasets.md). Each model is fitted on what the
models before it decide for sites that they did not see. FOLDER gets the models of each fold, for score.py.
"""

import argparse
import gc
import json
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from zlib import crc32

import keys
from learners import Example, Learner, Settings
from plain_sites import plain_sites

from rrspider.fields import models
from rrspider.fields.design import Designer
from rrspider.fields.roles import ROLES, TITLE, as_role, describe_options, may_have
from rrspider.fields.selection import choose
from rrspider.parsing.documents import parse
from rrspider.parsing.visible import visible_page
from rrspider.wrapper.field_candidates import learn_around, learn_candidates
from rrspider.wrapper.main_list import ListRanker

TARGET = Path(models.__file__).resolve().parents[1] / "data" / "field-models.json"
FOLDS = 5
MAX_SAMPLES = 20
ALONE = 0.4  # the weight of a page that is learnt alone, beside that of its site
PLAIN_SITES, PLAIN = 330, 0.3  # how many are drawn, and the weight of each
NO_LIST = 0.5  # the weight of the lists on a page that has no main one
CORE = 2.0  # how much more it costs to leave out a fact that everyone expects
TOLD = 0.3  # the weight of the guesses for a column whose name needs none
MISSED = 0.1  # a fact with a lower chance is seldom kept, so a column after it is judged without it
FOR_LISTS = Settings(0.15, 120, 8, ranking=0.5)
FOR_PAGES = Settings(0.6, 100, 5, linear_share=0.9)
FOR_ROLES = Settings(0.6, 30, 6, ranking=0.85, linear_share=0.85)
STEPS = {  # the methods of a sample that give the examples
    "title_examples": FOR_ROLES,
    "role_examples": FOR_ROLES,
    "joint_examples": Settings(0.3, 25, 4, linear_share=1.0),
    "fact_examples": Settings(0.1, 100, 12),
    "name_examples": Settings(0.25, 30, 6, ranking=0.3, linear_share=0.9),
    "keep_examples": Settings(0.4, 60, 8, linear_share=0.9),
}


def fold_of(site):
    return crc32(site.encode()) % FOLDS


def samples_of(site):
    """Yield the pages to learn from, with their weight: all of them, and one alone."""
    pages = sorted(list(site.pages)[:MAX_SAMPLES], key=lambda page: len(site.pages[page]))
    yield pages, PLAIN if site.set == "plain" else 1.0
    if len(pages) > 1 and site.set != "plain":
        yield [pages[len(pages) // 2]], ALONE


def documents_of(site, pages):
    return [visible_page(parse(site.pages[page], site.url(page))) for page in pages]


class ListSample:
    """Some pages of a site, with their candidates for the main list."""

    def __init__(self, site, pages, weight):
        self.site, self.pages, self.weight = site, pages, weight
        documents = documents_of(site, pages)
        self.ranker = ListRanker(documents)
        self.root = learn_around(None, documents, True).candidates

    def list_examples(self):
        page = self.ranker.pages[0]
        lists = [[(node,) for node in nodes] for nodes in self.ranker.groups]
        lists += [records[page] for _, records in self.ranker.tables(self.root)]
        found = [
            (features, keys.list_worth(self.site, self.pages[page], records))
            for records in dict.fromkeys(map(tuple, lists))
            if (features := self.ranker.describe(page, records))
        ]
        found = [(features, worth) for features, worth in found if worth is not None]
        best = max([0.2, *(worth for _, worth in found)])
        weight = self.weight * (NO_LIST if self.site.kind == "detail" else 1)
        name, group = self.site.name, f"{self.site.set} {self.site.name} {self.weight}"
        return [Example(name, models.LIST, one, (worth / best) ** 2, weight, group) for one, worth in found]

    def page_examples(self):
        best = max(self.ranker.best_group(), self.ranker.best_table(self.root), key=lambda one: one.chance)
        pages, worth = self.ranker.describe_pages(best), float(self.site.kind != "detail")
        weight = (1.0 if self.site.set == "plain" else self.weight) / max(len(pages), 1)
        return [Example(self.site.name, models.LIST_PAGE, one, worth, weight) for one in pages]


class Sample:
    """Some pages of a site on their way through the decisions."""

    def __init__(self, site, pages, weight):
        self.site, self.weight, self.group = site.name, weight, f"{site.set} {site.name} {weight}"
        root = learn_candidates(documents_of(site, pages), True).candidates
        self.designer = Designer(root)
        self.key = keys.key_of(site, pages, root)

    def title_examples(self):
        return self._own_role_examples([TITLE])

    def role_examples(self):
        self.designer.find_titles()
        return self._own_role_examples([role for role in ROLES if role != TITLE])

    def _own_role_examples(self, roles):
        for table in self.designer.with_roles():
            for column, features in self.designer.described[table].items():
                for role in (one for one in roles if may_have(one, column)):
                    yield self._role_example(role, table, role, column, features | as_role(role, column, features))

    def joint_examples(self):
        for table in self.designer.with_roles():
            for option in describe_options(table, self.designer.described[table]):
                yield self._role_example(models.ROLE, table, *option)

    def _role_example(self, model, table, role, column, features):
        worth, weight = self.key.role_worth(table, column, role), self.weight * (0.2 + 0.8 * column.fill)
        return None if worth is None else Example(self.site, model, features, worth**2, weight, f"{self.group} {role}")

    def fact_examples(self):
        """A site of many columns counts for more than one of few, but not in proportion."""
        self.designer.find_roles()
        described = list(self.designer.facts())
        self.facts = {column: fact for table, column, _ in described if (fact := self.key.fact_in(table, column))}
        self.weight *= min(1.0, (15 / max(sum(fact.worth for fact in self.facts.values()), 1)) ** 0.5)
        for _, column, features in described:
            if fact := self.facts.get(column):
                yield self._fact_example(models.FACT, features, fact.worth, fact)

    def _fact_example(self, model, features, worth, fact):
        return Example(self.site, model, features, worth, self.weight * (CORE if fact.is_core and worth else 1))

    def name_examples(self):
        self.designer.find_facts()
        for table, namer in self.designer.namers():
            for number, column in enumerate(table.live):
                if (fact := self.facts.get(column)) and fact.worth > 0.5 and fact.words:
                    weight = self.weight * (TOLD if column.role or column.is_labelled or column.is_embedded else 1)
                    group = f"{self.group} {table.paths} {number}"
                    for name, features in namer.describe_guesses(column):
                        yield Example(self.site, models.NAME, features, float(fact.is_fair(name.text)), weight, group)

    def keep_examples(self):
        """A column is worth keeping if it has a fact that none before it has."""
        self.designer.find_names()
        examples = []

        def verdict(content, features):
            if (fact := self.facts.get(content.column)) is None:
                return content.column.score
            held = (one for column, one in self.facts.items() if column.kept and one.identity == fact.identity)
            worth = max(fact.worth - max((one.worth for one in held), default=0), 0)
            worth *= 1 if fact.is_core or not fact.words or fact.is_fair(content.name.text) else keys.MISNAMED
            examples.append(self._fact_example(models.KEEP, features, worth, fact))
            return worth if content.column.score > MISSED else 0

        choose(self.designer.root, self.designer.blocks, verdict)
        return examples


_samples = []  # of a worker process


def start_samples(sites, fitted):
    models.use(fitted)  # which has seen these sites, so that nearly each has its true list
    _samples[:] = [Sample(site, *sample) for site in sites for sample in samples_of(site)]


def advance_samples(step, folds):
    examples = []
    for sample in _samples:
        models.use(folds[fold_of(sample.site)])
        examples += filter(None, getattr(sample, step)())
    return examples


def start_lists(sites):
    _samples[:] = [ListSample(site, *sample) for site in sites for sample in samples_of(site)]
    return [example for sample in _samples for example in sample.list_examples()]


def advance_lists(folds):
    examples = []
    for sample in _samples:
        models.use(folds[fold_of(sample.site.name)])
        examples += sample.page_examples()
    return examples


def fit_folds(learner, left_out):
    return [learner.fit(sites) for sites in left_out]


class Fitting:
    """Fits each model without each fold, and on all sites. Two processes keep half of the sites each."""

    def __init__(self, sites):
        self._halves = [[site for site in sites if crc32(site.name.encode()) // FOLDS % 2 == half] for half in (0, 1)]
        self._workers = [ProcessPoolExecutor(1) for _ in self._halves]
        self._left_out = [[site.name for site in sites if fold_of(site.name) == fold] for fold in range(FOLDS + 1)]
        self.fitted = [{} for _ in self._left_out]  # the last has seen all

    def fit_lists(self):
        self._fit(self._each(start_lists, [(half,) for half in self._halves]), FOR_LISTS)
        self._fit(self._each(advance_lists, [(self.fitted,)] * 2), FOR_PAGES)

    def fit_columns(self):
        halves = [[site for site in half if site.set not in keys.RECORD_SETS] for half in self._halves]
        self._each(start_samples, [(half, self.fitted[-1]) for half in halves])
        for step, settings in STEPS.items():
            self._fit(self._each(advance_samples, [(step, self.fitted)] * 2), settings)

    def _each(self, function, arguments):
        jobs = [worker.submit(function, *some) for worker, some in zip(self._workers, arguments, strict=True)]
        return [one for job in jobs for one in job.result() or ()]

    def _fit(self, examples, settings):
        learner, half = Learner(examples, settings), len(self._left_out) // 2
        found = self._each(fit_folds, [(learner, self._left_out[:half]), (learner, self._left_out[half:])])
        for fitted, more in zip(self.fitted, found, strict=True):
            fitted.update(more)
        print(f"{len(examples)} examples for {', '.join(found[0])}", flush=True)


def dumps(fitted):
    lines = (f"{json.dumps(name)}:{json.dumps(model, separators=(',', ':'))}" for name, model in fitted.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--left-out", type=Path, metavar="FOLDER")
    gc.disable()  # it would spend a third of the time on trees that all stay
    folder = parser.parse_args().left_out
    names = (*keys.CELL_SETS, *keys.JUDGED_SETS, *keys.RECORD_SETS)
    fitting = Fitting([site for name in names for site in keys.load_sites(name)] + plain_sites(PLAIN_SITES))
    fitting.fit_lists()
    fitting.fit_columns()
    TARGET.write_text(dumps(fitting.fitted[-1]))
    for fold in range(FOLDS) if folder else ():
        folder.mkdir(exist_ok=True)
        (folder / f"{fold}.json").write_text(dumps(fitting.fitted[fold]))


if __name__ == "__main__":
    main()
