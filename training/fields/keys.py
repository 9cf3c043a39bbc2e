"""Says, from a site's answer key, what each candidate is worth: as the main list, in a role, or as a fact.

The keys come in three forms: cell by cell, as judged facts, and as labelled records (docs/datasets.md).
"""

import re
import runpy
from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import corpus
import labelled
import scoring
import tidiness

from rrspider.fields.roles import OLD_PRICE, ROLES, TITLE
from rrspider.parsing.values.kinds import essence, find_price

cells = runpy.run_path(str(Path(corpus.__file__).with_name("score-cells")))
paired, agree, Cells = (cells[name] for name in ("paired", "agree", "Column"))
words = paired.__globals__["words"] = cache(cells["words"])  # the same texts are compared thousands of times

CELL_SETS = ("lists", "products", "more_lists", "more_products")
JUDGED_SETS = ("modern", "swde", "recipes", "zyte_products", "exalg", "toscrape")
RECORD_SETS = ("wien", "tbdw", "articles")  # their keys say no more than what the main list is
MISNAMED = INEXACT = 0.6  # what a minor fact is worth under a poor name, or with more or less than its words
NEARLY = 0.25  # and a value in a role that is nearly right
# The labelled fields that have a role.
LABELLED = {
    TITLE: ("title", "name", "model"),
    "price": ("price",),
    "author": ("author",),
    "brand": ("brand", "manufacturer"),
    "sku": ("sku",),
    "date": ("date_posted", "publication_date"),
}
OF_A_PRODUCT = (TITLE, "price", OLD_PRICE, "brand", "sku", "rating", "review_count")
# A judged fact has a role if its fair names have one of the first words, and none of the second.
ROLE_WORDS = {
    TITLE: ("title headline", "alt alternate alternative aka other page meta job_ review"),
    "url": ("url", "image img cover poster thumbnail photo icon favicon author user profile display"),
    "image": ("image thumbnail", "avatar icon favicon logo caption alt"),
    "price": ("price", "old list original regular was compare shipping unit tax currency"),
    OLD_PRICE: ("old was compare rrp", ""),
    "author": ("author", "url link count reputation"),
    "date": ("date", "modified updated edited end join joined birth"),
    "text": ("body", "style type"),
    "description": ("description snippet", ""),
    "rating": ("rating", "count number vote mpaa age content certification"),
    "review_count": ("count", ""),
    "brand": ("brand", ""),
    "sku": ("sku", ""),
}


class Fact(NamedTuple):
    """What a column holds, by the key."""

    worth: float = 0.0  # the share of it that the column has
    is_core: bool = False
    identity: object = None  # the same for two columns that hold one fact
    words: tuple = ()  # of which a fair name is made

    def is_fair(self, name):
        return cells["is_fair"](name, self.words)


def load_sites(name):
    folder = corpus.DATA.parent / "cells" if name in CELL_SETS else corpus.DATA
    sites = labelled.SETS[name]() if name in labelled.SETS else corpus.load(folder / f"{name}.tar.xz")
    judged = tidiness.load_judged(corpus.DATA.parent / "judged" / f"{name}.json.xz")
    for site in sites:
        site.origin, site.set, site.facts = "http://127.0.0.1:8000", name, judged.get(site.name)
    return sites


def list_worth(site, page, records):
    """Return how well these records' elements are the rows of a page's key, or None if the key has no rows."""
    if site.kind == "detail":
        return 0.0
    if not (truth := site.truth.get(page)):
        return None
    key = [{name: v if isinstance(v, list) else [v] for name, v in row.items() if v} for row in truth]
    ours = [{"all": list(_strings(record))} for record in records]
    pairs = paired(key, ours)
    core = [name for name, field in site.fields.items() if field["core"]]
    held = [words(" ".join(row["all"])) for row in ours]
    shares = [
        len(wanted & held[mine]) / len(wanted)
        for row, mine in pairs
        for name, texts in key[row].items()
        if (name in core or not core) and (wanted := words(" ".join(texts)))
    ]
    return (scoring.f_measure(len(pairs) / len(ours), len(pairs) / len(key)) * fmean(shares or [0])) ** 3


def _strings(record):
    for child in record:
        if isinstance(child, str):
            yield child
        else:
            yield from (value for name, value in child.attrs.items() if re.search("href|src|title|alt|time", name))
            yield from _strings(child.children)


def key_of(site, pages, root):
    return (PlainKey if site.set == "plain" else CellKey if site.set in CELL_SETS else JudgedKey)(site, pages, root)


class PlainKey:
    """The key of a drawn site, which knows what each value is."""

    def __init__(self, site, pages, root):
        self.site, self.table = site, None

    def role_worth(self, table, column, role):
        return fmean(said[:2] == (role, bool(table.paths)) for said in self._said(column))

    def fact_in(self, table, column):
        said = self._said(column)
        words = tuple({role for role, _, _ in said} - {""})
        return Fact(fmean(is_fact for _, _, is_fact in said), False, tuple(filter(None, column.essences)), words)

    def _said(self, column):
        texts = (text.removeprefix(self.site.origin) for text in column.present)
        known = self.site.said
        return [known.get(essence(text)) or _beside_words(known, text) for text in texts]


def _beside_words(known, text):
    """A price with a few words around it is a fact, though it has no role."""
    price = essence(find_price(text)) if len(text) < 30 else ""
    return "", False, price in known and known[price][2]


class CellKey:
    """A key with the value of each cell of one table."""

    def __init__(self, site, pages, root):
        self.site, self.truth = site, site.truth[pages[0]]
        mains = [table for table in root.walk() if table.is_main]
        self.table = root if site.kind == "detail" else mains[-1] if mains else None
        self.keys = {name: Cells(self.truth, name) for name in site.fields}
        self._cells = {}

    @cached_property
    def pairs(self):
        if self.site.kind == "detail":
            return [(0, 0)]
        if self.table is None:
            return []
        rows = [defaultdict(list) for _ in self.table.rows]
        for table in self.table.walk():
            for column in table.live:
                for row, texts in zip(rows, self._texts(table, column), strict=True):
                    row["all"] += texts
        pairs = paired(self.truth, rows)
        return pairs if 2 * len(pairs) > max(len(rows), len(self.truth)) else []

    def role_worth(self, table, column, role):
        """Return the share of a column's cells that are right in a role, or None if the key does not say."""
        if table is not self.table or not self.pairs or (self.site.kind == "detail" and role not in OF_A_PRODUCT):
            return None
        name = "name" if role == TITLE and TITLE not in self.keys else role
        ours = self._cells_of(table, column)
        filled = [(a, b) for a, b in self.pairs if ours.cells[b]]
        if role == OLD_PRICE and "price" in self.keys:  # where it only repeats the price, it gives no value
            filled = [(a, b) for a, b in filled if not agree("price", self.keys["price"], a, ours, b)] or filled
        if name not in self.keys:
            return 0.0
        return fmean([self._worth(name, a, ours, b) for a, b in filled]) if filled else None

    def fact_in(self, table, column):
        """Return the field of the key that a column holds, or None if the key does not say."""
        if self.site.kind == "detail" or not self.pairs or table not in self.table.walk():
            return None
        field, share = max(self._shares(table, column).items(), key=lambda pair: pair[1])
        described = self.site.fields[field]
        return Fact(min(1.0, 1.5 * share), described["core"], field, described["words"]) if share > 0.25 else Fact()

    def _shares(self, table, column):
        ours = self._cells_of(table, column)
        hits = {field: sum(agree(field, key, a, ours, b) for a, b in self.pairs) for field, key in self.keys.items()}
        return {field: 2 * hits[field] / max(ours.filled + key.filled, 1) for field, key in self.keys.items()}

    def _worth(self, name, row, ours, our_row):
        """A text that is nearly right is worth less than the very one: it lacks a quote, or has a signature."""
        key = self.keys[name]
        if not agree(name, key, row, ours, our_row):
            return 0.0
        right, given = key.cells[row][0], ours.cells[our_row][0]
        if name in (TITLE, "text", "description", "author", "brand", "sku"):
            return 1.0 if len(right & given) >= 0.97 * len(right | given) else NEARLY
        return (
            NEARLY
            if name not in ("url", "image")
            and sum(map(str.isalpha, given - right)) > 1 + (name == "date") + 2 * (name == "rating")
            else 1.0
        )

    def _cells_of(self, table, column):
        if column not in self._cells:
            rows = [{"": [one for one in texts if words(one)]} for texts in self._texts(table, column)]
            self._cells[column] = Cells(rows, "")
        return self._cells[column]

    def _texts(self, table, column):
        """Return a column's texts for each row of the key's table."""
        owners = range(len(table.rows))
        while table is not self.table:
            owners = [table.owners[row] for row in owners]
            table = next(one for one in self.table.walk() if table in one.tables)
        texts = [[] for _ in table.rows]
        for owner, text in zip(owners, column.values, strict=True):
            texts[owner] += [text] if text else []
        return texts


class JudgedKey:
    """The facts that deserve a column, each with its words on each page."""

    def __init__(self, site, pages, root):
        self.site, self.pages, self.facts = site, pages, site.facts or []
        mains = [table for table in root.walk() if table.is_main]
        self.table = root if site.kind == "detail" else mains[-1] if mains else None
        self.judged = list(root.walk()) if site.kind != "records" else [*mains, *mains[-1].walk()] if mains else []
        self._found = {}

    @cached_property
    def _most(self):
        """For each fact, the most pages on which one column has it."""
        found = [self._hits(table, column) for table in self.judged for column in table.live]
        return [max(counts) for counts in zip(*found, strict=True)]

    def role_worth(self, table, column, role):
        if table is not self.table or not self.facts:
            return None
        if field := next((name for name in LABELLED.get(role, ()) if name in self._labels), None):
            return self._as_labelled(table, column, field)
        fitting = [n for n, fact in enumerate(self.facts) if _has_role(fact, role)]
        if role == TITLE and {"name", "title"} & self.facts[0].words:
            fitting.insert(0, 0)
        first = next((n for n in fitting if self.facts[n].core or role in OF_A_PRODUCT), None)
        hits = self._hits(table, column)
        if first is not None and hits[first]:
            return self._exactness(table, column, self.facts[first])
        return None if role not in (TITLE, "price") and any(hits[n] for n in fitting) else 0.0

    def fact_in(self, table, column):
        if table not in self.judged or not self.facts:
            return None
        found = [
            Fact(
                min(1.0, count / max(most, 1)) * max(self._exactness(table, column, fact), INEXACT),
                fact.core,
                number,
                tuple(fact.words),
            )
            for number, (count, most, fact) in enumerate(
                zip(self._hits(table, column), self._most, self.facts, strict=True)
            )
            if count
        ]
        best = max(found, key=lambda one: one[:2], default=Fact())
        for field in self._labels if table is self.table else ():
            if self._as_labelled(table, column, field) > 0.8:
                return Fact(1.0, True, field, best.words)
        return best

    @cached_property
    def _labels(self):
        return scoring.labels_of(self.site) if self.site.kind == "detail" and self.site.labelled else {}

    def _as_labelled(self, table, column, field):
        """Return the share of a column's values that are the very ones of a labelled field."""
        spellings, worths = self._labels[field].spellings, []
        for page, text in zip(table.pages, column.values, strict=True):
            if text and (right := spellings.get(self.pages[page])):
                given = scoring.key(text)
                is_near = any(one in given and len(given) < 2 * len(one) for one in right)
                worths.append(1.0 if given in right else NEARLY * is_near)
        return fmean(worths or [0])

    def _exactness(self, table, column, fact):
        worths = []
        for page, said in self._said(table, column).items():
            if page in fact.cells or not fact.sampled:
                given = said if fact.sampled else said[:1]
                share = max([0, *(len(a & b) / (len(a | b) or 1) for a in given for b in fact.cells.get(page, ()))])
                worths.append(1.0 if share > 0.85 else NEARLY * (share >= 0.5))
        return fmean(worths or [0])

    def _said(self, table, column):
        texts = defaultdict(list)
        for page, text in zip(table.pages, column.values, strict=True):
            if text:
                texts[self.pages[page]].append(text)
        return {page: [tidiness.cell(" | ".join(one)), *map(tidiness.cell, one[:30])] for page, one in texts.items()}

    def _hits(self, table, column):
        if column not in self._found:
            said = self._said(table, column)
            self._found[column] = [tidiness.agreeing(said, fact) for fact in self.facts]
        return self._found[column]


def _has_role(fact, role):
    wanted, unwanted = (set(text.split()) for text in ROLE_WORDS[role])
    if role == "review_count" and "review" not in fact.words:
        return False
    if role == OLD_PRICE and {"list", "price"} <= fact.words:
        return True
    return bool(wanted & fact.words) and not unwanted & fact.words and (role != OLD_PRICE or "price" in fact.words)


assert ROLE_WORDS.keys() == ROLES.keys()
