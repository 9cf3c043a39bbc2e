"""The CPU time that ranking costs a page, with few and with very many URLs queued, and that of trap learning.

    python benchmarks/rerank.py --queued 10000 1000000

Each page has 1,000 words and 100 links: half to new URLs, half to queued ones drawn at random. The time covers taking
the URL, ranking, writing the links and the priorities to the SQLite frontier on disk, and a commit every 50 pages.
"""

import argparse
import sys
import tempfile
import time
from itertools import accumulate, count
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent))

from rrspider.crawl.frontier.base import End, Lead
from rrspider.crawl.frontier.sqlite import GlobalBestFirstFrontier
from rrspider.crawl.frontier.strategies import guide_for
from rrspider.crawl.frontier.traps import Traps
from rrspider.crawl.options import CrawlOptions
from rrspider.parsing.documents import links_of, parse
from rrspider.state import State

PAGES, SITE = 300, "a.example"
WORDS = ["".join(Random(number).choices("abcdefghiklmnoprstu", k=6)) for number in range(5000)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def lead(number):
    url = f"http://{SITE}/{WORDS[number % 20]}/{WORDS[number % 4999]}-{number}"
    return Lead(url, url, SITE)


def document_of(url, leads, rng):
    texts = (" ".join(rng.choices(WORDS, cum_weights=ZIPF, k=9)) for _ in leads)
    return parse("".join(f'<p>{text} <a href="{one.url}">{text[:6]}</a></p>' for one, text in zip(leads, texts)), url)  # noqa: B905


def measure(options, queued):
    """Milliseconds a page, for the frontier with its ranker and for the traps."""
    rng, fresh, traps, spent = Random(1), count(queued), Traps(), [0.0, 0.0]
    with tempfile.TemporaryDirectory() as folder, State(Path(folder), write=True) as state:
        frontier, guide = GlobalBestFirstFrontier(state.db, options.policy), guide_for(options, state, resumed=False)
        for start in range(0, queued, 10_000):
            leads = [lead(number) for number in range(start, min(start + 10_000, queued))]
            frontier.add(leads, priorities=guide.listed(leads))
        guide.save()
        state.commit()
        for number in range(PAGES):
            leads = [*map(lead, rng.sample(range(queued), 50)), *(lead(next(fresh)) for _ in range(50))]
            document = document_of(f"http://{SITE}/", leads, rng)
            links = [(link.url, link) for link in links_of(document)]
            start = time.process_time()
            entry = frontier.take(SITE)
            frontier.rerank(guide.taken(entry.lead.key))
            frontier.add(leads, entry, guide.page(entry, document, links))
            frontier.acknowledge(entry, End.FETCHED)
            if number % 50 == 49:
                guide.save()
                state.commit()
            middle = time.process_time()
            traps.cut(entry.lead.key)
            traps.learn(entry.lead.key, document, [one.key for one in leads])
            spent = [spent[0] + middle - start, spent[1] + time.process_time() - middle]
    return [1000 * seconds / PAGES for seconds in spent]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--queued", type=int, nargs="+", default=[10_000, 1_000_000])
    parser.add_argument("--orders", nargs="+", choices=("bfs", "best", "topic"), default=["bfs", "best", "topic"])
    args = parser.parse_args()
    kinds = {"bfs": CrawlOptions(), "best": CrawlOptions("best"), "topic": CrawlOptions("best", " ".join(WORDS[90:93]))}
    for name in args.orders:
        for queued in args.queued:
            ranking, traps = measure(kinds[name], queued)
            print(f"{name:6}{queued:>10,} queued: {ranking:5.1f} ms a page; traps {traps:.2f} ms", flush=True)


if __name__ == "__main__":
    main()
