"""Simulate topical crawls of the Wikispeedia graph with the product's ranker, and fit its weights.

    python benchmarks/fit_topical.py wikispeedia.jsonl.xz benchmarks/topics/held-out.json
    python benchmarks/fit_topical.py wikispeedia.jsonl.xz benchmarks/topics/tuning.json --fit

Each round crawls every topic from a random seed page with 8 requests in flight, and prints the mean harvest rate.
With --fit, each round is followed by a logistic regression on all the rounds so far, whose weights the next one uses.
"""

import argparse
import json
import lzma
import sqlite3
import sys
import time
from collections import deque
from functools import cache
from pathlib import Path
from random import Random
from statistics import mean
from urllib.parse import quote

import numpy as np
from sklearn.linear_model import LogisticRegression

sys.path.insert(0, str(Path(__file__).parent.parent))

from rrspider.crawl.frontier import link_model as forecast
from rrspider.crawl.frontier import topic
from rrspider.crawl.frontier.link_model import EvidenceTable
from rrspider.crawl.frontier.topic import passage_of
from rrspider.crawl.frontier.topical import TopicalRanker
from rrspider.parsing.documents import links_of, parse
from rrspider.parsing.urls import key_of
from rrspider.state.schema import upgrade

IN_FLIGHT = 8


class Graph:
    def __init__(self, archive):
        with lzma.open(archive, "rt", encoding="utf-8") as lines:
            rows = list(map(json.loads, lines))
        self.rows = {key_of(f"http://wiki.example/wiki/{quote(row['name'], safe='')}.html"): row for row in rows}
        self.seeds = [key for key, row in self.rows.items() if row["html"].count("<a ") >= 20]
        self.passage = cache(self._passage)
        self.linked = {part.partition('"')[0] for row in rows for part in row["html"].split('<a href="')[1:]}

    def _passage(self, key):
        title = self.rows[key]["name"].replace("_", " ")
        document = parse(f"<title>{title}</title><h1>{title}</h1>{self.rows[key]['html']}", key)
        return passage_of(document, [(key_of(link.url), link) for link in links_of(document)])

    def about(self, categories):
        prefixes = tuple(f"{category}." for category in categories)
        return {
            key
            for key, row in self.rows.items()
            if any(f"{own}.".startswith(prefixes) for own in row["categories"])
            and key.rpartition("/")[2] in self.linked
        }


def crawl(graph, query, wanted, rng, watch):
    db = sqlite3.connect(":memory:")
    upgrade(db, 0)
    ranker = TopicalRanker(query, EvidenceTable(db))
    seed = rng.choice([key for key in graph.seeds if key not in wanted])
    flying, taken, queue = deque([seed]), {seed}, {}
    while flying and len(taken) < len(wanted):
        key = flying.popleft()
        queue |= {key: score for key, score in ranker.rank(key, graph.passage(key)).items() if key not in taken}
        watch(ranker, key, queue, taken)
        while queue and len(flying) < IN_FLIGHT and len(taken) < len(wanted):
            flying.append(best := max(queue, key=queue.get))
            taken.add(best)
            ranker.taken(best)
            del queue[best]
    return len(taken & wanted) / len(wanted)


class Examples:
    def __init__(self, graph, topics):
        self.graph, self.topics, self.pages, self.evidence_cache = graph, topics, [], []
        self.rng = Random(0)

    def watcher(self, number, wanted):
        def watch(ranker, key, queue, taken):
            self.pages.append((ranker.topic.measures(self.graph.passage(key).content), key in wanted))
            best, found = sorted(queue, key=queue.get, reverse=True), ranker.forecast.found
            chosen = best[:2] + self.rng.sample(best[:80], min(6, len(best))) + self.rng.sample(best, min(1, len(best)))
            for other, link_evidence in ranker.evidence_cache.get(chosen).items():
                signs = np.array(ranker.forecast.signs(link_evidence), float)
                row = np.r_[signs * (1 - found), signs * found, found, np.arange(self.topics) == number]
                self.evidence_cache.append((row, self.worth(other, wanted, taken, found)))

        return watch

    def worth(self, key, wanted, taken, found):
        """While the topic is sought, a page that leads to it is worth as much as one that is on it."""
        links = [mention.key for mention in self.graph.passage(key).mentions]
        onward = sum(link in wanted and link not in taken for link in links) / (len(links) + 10)
        return min(1, (key in wanted) * (0.5 + 0.4 * found) + onward * (3 - 2.5 * found))

    def fit(self):
        rating = regress(self.pages)
        topic.RATING_WEIGHTS = tuple(round(float(weight), 1) for weight in (*rating.intercept_, *rating.coef_[0]))
        weights = [round(float(weight), 1) for weight in regress(self.evidence_cache).coef_[0]]
        pairs = zip(weights, weights[len(forecast.WEIGHTS) :], strict=False)
        forecast.WEIGHTS.update(zip(forecast.WEIGHTS, pairs, strict=False))


def regress(examples):
    rows, worth = (np.array(column, float) for column in zip(*examples, strict=True))
    labels = np.arange(2 * len(rows)) < len(rows)
    return LogisticRegression(solver="newton-cholesky").fit(np.r_[rows, rows], labels, np.r_[worth, 1 - worth])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("topics", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--fit", action="store_true")
    args = parser.parse_args()
    graph, topics = Graph(args.archive), json.loads(args.topics.read_text("utf-8"))
    examples = Examples(graph, len(topics))
    for number in range(args.rounds):
        rng, rates, start = Random(number), [], time.process_time()
        for index, row in enumerate(topics):
            wanted = graph.about(row["categories"])
            watch = examples.watcher(index, wanted) if args.fit else lambda *seen: None
            rates.append(crawl(graph, row["query"], wanted, rng, watch))
        each = " ".join(f"{rate:.2f}" for rate in rates)
        print(f"harvest {mean(rates):.3f}  ({each})  {time.process_time() - start:.0f} s", flush=True)
        if args.fit:
            examples.fit()
    if args.fit:
        print("RATING_WEIGHTS =", topic.RATING_WEIGHTS, "\nWEIGHTS =", forecast.WEIGHTS)


if __name__ == "__main__":
    main()
