"""Products found by strategy=best without a topic, and by breadth-first, with a budget of a quarter of a site.

    python benchmarks/selective.py --pages 2000 --seeds 1 2 3 4

Each generated site has posts, tags, authors, forum threads and help pages, and below three levels of categories and
their paginated lists the products: a fifth of the pages, and the deepest. The seed chooses the style of the URLs:
folders, folders with numbers, one script with parameters, or all at the root.
These are real crawls on loopback, with the default concurrency.
"""

import argparse
import sys
import tempfile
from itertools import count
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.harness.commands import Shell
from tests.harness.pages import page
from tests.harness.site import Site

STYLES = (
    lambda kind, slug, number: f"/{kind}/{slug}",
    lambda kind, slug, number: f"/en/{kind}/{number}/{slug}.html",
    lambda kind, slug, number: f"/index.php?{kind}={number}",
    lambda kind, slug, number: f"/{slug}.html",
)
LABELS = ("Brand", "Item number", "Colour", "Weight", "Made in", "Material")


class Generated:
    def __init__(self, size, seed):
        self.rng, self.style, self.numbers = Random(seed), STYLES[seed % len(STYLES)], count(1)
        self.titles, self.looks, self.routes = {}, {}, {}
        shares = {"item": 0.2, "post": 0.3, "thread": 0.25, "tag": 0.1, "author": 0.03, "help": 0.05}
        self.kinds = kinds = {kind: self.paths(kind, int(size * share)) for kind, share in shares.items()}
        self.products = set(kinds["item"])
        for path in kinds["item"]:
            self.product(path)
        for path in kinds["post"]:
            self.post(path)
        for path in kinds["thread"]:
            replies = "".join(f"<li><b>{self.words(1)}</b><p>{self.words(30)}</p></li>" for _ in range(4))
            self.add(path, f'<ol class="replies">{replies}</ol>{self.some("thread", 3)}')
        for path in kinds["tag"] + kinds["author"]:
            self.add(path, self.some("post", 8))
        for path in kinds["help"]:
            self.add(path, f"<article><p>{self.words(120)}</p></article>{self.some('help', 4)}")
        shop = self.above("category", self.above("category", self.above("category", self.lists(), 3), 3), 3)
        indexes = [top for kind in ("post", "thread", "tag", "help") for top in self.above(f"{kind}s", kinds[kind], 40)]
        self.titles["/"] = "Home"
        self.add("/", self.links(self.rng.sample(indexes + shop, len(indexes + shop))))

    def words(self, number):
        letters = "bdfgklmnprst", "aeiou"
        return " ".join("".join(self.rng.choice(letters[i % 2]) for i in range(6)) for _ in range(number))

    def paths(self, kind, number):
        titles = [self.words(self.rng.randint(1, 4)) for _ in range(number)]
        made = {self.style(kind, title.replace(" ", "-"), next(self.numbers)): title.title() for title in titles}
        self.titles |= made
        self.looks |= dict.fromkeys(made, {"item": "card", "category": "menu", "post": "teaser"}.get(kind, "entry"))
        return list(made)

    def add(self, path, main):
        self.routes[path] = page(self.titles[path], f"<h1>{self.titles[path]}</h1>{main}")

    def links(self, paths):
        entries = (f'<li class="{self.looks[path]}"><a href="{path}">{self.titles[path]}</a></li>' for path in paths)
        return f"<ul>{''.join(entries)}</ul>"

    def some(self, kind, number):
        return self.links(self.rng.sample(self.kinds[kind], number))

    def product(self, path):
        facts = "".join(f"<tr><th>{label}</th><td>{self.words(1)}</td></tr>" for label in LABELS)
        price = f'<p class="price">£{self.rng.randint(5, 400)}.{self.rng.randint(10, 99)}</p>'
        self.add(path, f'{price}<p class="description">{self.words(40)}</p><table>{facts}</table>')

    def post(self, path):
        byline = f'<p class="author">{self.words(2)}</p><time>{self.rng.randint(1, 28)} May 2024</time>'
        related = self.some("tag", 3) + self.some("post", 3) + self.some("author", 1)
        self.add(path, f"{byline}<article><p>{self.words(150)}</p></article>{related}")

    def lists(self):
        """Returns the first page of each list of 20 products, 10 to a page."""
        products = self.kinds["item"]
        pages = self.paths("category", len(products) // 10)
        for index, path in enumerate(pages):
            self.add(path, self.links(products[index * 10 :][:10]) + self.links(pages[index + 1 :][: 1 - index % 2]))
        return pages[::2]

    def above(self, kind, paths, each):
        parents = self.paths(kind, -(-len(paths) // each))
        for index, parent in enumerate(parents):
            self.add(parent, self.links(paths[index * each :][:each]))
        return parents


def found(generated, strategy):
    site = Site(generated.routes)
    with tempfile.TemporaryDirectory() as folder:
        budget, settings = len(generated.routes) // 4, {"RRSPIDER_SPAM_ENABLED": 0}  # the words are made up
        Shell(Path(folder)).crawl(site.url(), strategy=strategy, max_pages=budget, settings=settings)
    site.close()
    return len(generated.products.intersection(site.paths()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=2000)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4])
    args = parser.parse_args()
    for seed in args.seeds:
        generated = Generated(args.pages, seed)
        best, bfs = found(generated, "best"), found(generated, "bfs")
        size = len(generated.routes)
        print(f"seed {seed}: {size} pages, budget {size // 4}: of {len(generated.products)} products,", end=" ")
        print(f"best found {best} and bfs {bfs}", flush=True)


if __name__ == "__main__":
    main()
