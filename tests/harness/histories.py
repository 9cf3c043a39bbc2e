"""Random histories of a shop, with edits, troubles, layout switches and killed refreshes, and what must hold after."""

import json
import os
import re
import signal
from contextlib import suppress
from dataclasses import replace
from random import Random

from scrapy import signals

from rrspider.context import Context
from rrspider.context.checkpoints import after_commit, before_commit
from rrspider.extraction import Options, StoredCrawl, items_of
from rrspider.state import State
from tests.harness import store
from tests.harness.site import Reply, Site, redirect

WEEKS = 4
PER_LIST = 5
KILLED = -signal.SIGKILL
NOT_FOUND = store.page("Page not found", "<h1>Page not found</h1><p>We could not find that page.</p>")
WAITING = store.page("You are now in line", "<h1>You are now in line</h1><p>Your wait time is 4 minutes.</p>")
# In a language that neither the junk filter nor the wording knows.
SHUT = store.page("Ar gau", "<h1>Ar gau</h1><p>Rydym yn gwella'r siop, dewch yn ôl yfory.</p>")
GATE = store.page("Eich dewis", "<h1>Eich dewis</h1><p>Rydym yn defnyddio cwcis i fesur ein cynulleidfa.</p>")
TROUBLES = ("outage", "missing", "waiting room", "shut", "products shut", "gate", "empty lists")


class Killer:
    """An extension that commits at random moments, and kills its process at one."""

    def __init__(self, crawler):
        self._rng, self._context = Random(crawler.settings["KILLER_SEED"]), Context.of(crawler)
        # To listen for items is to be an output, so a run that has no feed would count its changes as delivered.
        steps = [signals.response_received, *[signals.item_scraped] * bool(crawler.settings.getdict("FEEDS"))]
        event = self._rng.choice([*steps, before_commit, after_commit])
        self._left = self._rng.randint(1, 20 if event is signals.response_received else 4)
        crawler.signals.connect(self._count, event)
        for step in steps:
            crawler.signals.connect(self._commit, step)

    @classmethod
    def from_crawler(cls, crawler):
        return cls(crawler)

    def _count(self):
        self._left -= 1
        if not self._left:
            os.kill(os.getpid(), signal.SIGKILL)

    def _commit(self):
        if self._rng.random() < 0.2:
            self._context.checkpoints.commit()


class Shop:
    def __init__(self, rng):
        self.rng, self.site = rng, Site()
        self.site.fallback = self._answer
        self._unsold = store.products(40, rng.random(), self.site.origin)
        self.goods = [self._unsold.pop() for _ in range(rng.randint(11, 14))]
        self.restyled = set()  # names of the products that have the other layout
        self.left = {}  # by path: what a removed or moved product answers
        self.trouble, self.onset = None, 0  # it begins after so many requests

    def edit(self):
        """Make a random edit, and return its name."""
        rng, place = self.rng, self.rng.randrange(len(self.goods))
        product = self.goods[place]
        edit = rng.choice(["price", "price", "text", "add", "remove", "move", "reorder", "layout", "layout and price"])
        if "price" in edit:
            product.price = f"£{rng.randint(10, 499)}.{rng.randint(10, 99)}"
        if "layout" in edit:
            self.restyled ^= {one.name for one in [product, *rng.sample(self.goods, rng.choice([0, 2, 8]))]}
        if edit == "text":
            product.text = store.prose(rng)
        elif edit == "add":
            self.goods.insert(place, self._unsold.pop())
        elif edit == "remove" and len(self.goods) > 2 * PER_LIST + 1:
            self.left[self.path(self.goods.pop(place))] = rng.choice([Reply(status=404), NOT_FOUND, redirect("/")])
        elif edit == "move":
            self.goods[place] = replace(product, url=f"{product.url}-new")
            self.left[self.path(product)] = redirect(self.goods[place].url, 301)
        elif edit == "reorder":
            rng.shuffle(self.goods)
        return edit

    def path(self, product):
        return product.url.removeprefix(self.site.origin)

    def lists(self):
        """Return the products of the three list pages, by path."""
        parts = [self.goods[:PER_LIST], self.goods[PER_LIST : 2 * PER_LIST], self.goods[2 * PER_LIST :]]
        return dict(zip(("/", "/page/2", "/page/3"), parts, strict=True))

    def _answer(self, hit):
        path, lists = hit.path, self.lists()
        trouble = self.trouble if len(self.site.log) > self.onset else None
        everywhere = {"outage": Reply(status=503), "missing": Reply(status=404), "waiting room": WAITING, "shut": SHUT}
        if path == "/robots.txt":
            return Reply(status=404)
        if trouble in everywhere:
            return everywhere[trouble]
        if path.startswith("/products/") and trouble in ("products shut", "gate"):
            return SHUT if trouble == "products shut" else redirect(f"/gate?back={path}")
        if path.startswith("/gate"):
            return GATE
        if path in lists:
            pager = "".join(f'<a href="{other}">{number}</a>' for number, other in enumerate(lists, 1))
            html = store.listing(f"Our goods, part {list(lists).index(path) + 1}", lists[path])
            html = re.sub('<li class="card">.*</li>(?=</ul></main>)', "", html) if trouble == "empty lists" else html
            return html.replace("</main>", f'<nav class="pages">{pager}</nav></main>')
        for product in self.goods:
            if self.path(product) == path:
                return (
                    store.redesigned(product, without=["Dispatch"])
                    if product.name in self.restyled
                    else store.detail(product)
                )
        return self.left.get(path, Reply(status=404))


class History:
    def __init__(self, seed, shell):
        self.rng, self.shell = Random(seed), shell
        self.shop = Shop(self.rng)
        self.records = self.rng.random() < 0.3
        self.story = []  # for a failure's message
        self.runs = self.kills = self.lines = 0

    def check(self):
        """Live through the history. Raises `AssertionError` with its story if a promise is broken."""
        try:
            self._live()
        except AssertionError as failure:
            raise AssertionError("\n".join([*self.story, str(failure)])) from None
        finally:
            self.shop.site.close()

    def _live(self):
        rng, shop = self.rng, self.shop
        arguments = {"items": "records", "allow": "/page/"} if self.records else {"allow": "/page/|/products/"}
        self.shell.crawl(shop.site.url(), **arguments)
        self.replayed = self._export()
        was_well = True
        for _ in range(WEEKS):
            edits = [shop.edit() for _ in range(rng.randint(0, 4))]
            shop.trouble, shop.onset = rng.choice([None, rng.choice(TROUBLES)]), rng.choice([0, rng.randint(1, 15)])
            self.story.append(f"edits: {edits}; trouble: {shop.trouble} after {shop.onset} requests")
            lines = self._refresh(kill=rng.random() < 0.5, output=rng.choice(["jsonl", "jsonl", "json", None]))
            if was_well and not self.records:
                lost = {line["url"] for line in lines if line["change"] == "gone"} & {one.url for one in shop.goods}
                assert not lost, f"told as gone: {lost}"
            was_well &= shop.trouble is None
        shop.trouble = None
        self.story.append("the site is well")
        self._refresh()
        if not self._is_true(self._export()):  # a loss that was in doubt takes a second run
            self._refresh()
        exported = self._export()
        assert self._is_true(exported), (
            f"the export is not the truth: {_difference(self._facts(exported), self._truth())}"
        )
        replayed, exported = _comparable(self.replayed), _comparable(exported)
        assert replayed == exported, f"the feeds do not give the export: {_difference(replayed, exported)}"

    def _refresh(self, *, kill=False, output="jsonl"):
        """Run a refresh, replay its feed and return that. A JSON file that was not closed is unreadable."""
        self.runs += 1
        self.shop.site.log.clear()
        name = f"changes-{self.runs}.{output}"
        words = ["crawl", "refresh", "-s", "RETRY_TIMES=0", *(["-o", name] if output else [])]
        if self.shop.trouble == "outage":  # a struggling site is slowed down; so that it is given up soon
            words += ["-s", "RRSPIDER_MAX_PAUSE=0"]
        if kill:
            words += ["-s", f'EXTENSIONS={{"{__name__}.Killer": 900}}', "-s", f"KILLER_SEED={self.rng.random()}"]
        done = self.shell.run(*words, status=(0, 1, 3, KILLED))
        self.kills += done.returncode == KILLED
        lines = []
        with suppress(FileNotFoundError):
            text = (self.shell.folder / name).read_text("utf-8")
            if output == "jsonl":
                lines = [json.loads(line) for line in text.split("\n")[:-1]]
            elif done.returncode != KILLED or text.endswith("\n]"):
                lines = json.loads(text)
        for line in lines:
            if line["change"] == "gone":
                self.replayed.pop(line["id"], None)
            else:
                self.replayed[line["id"]] = line
        self.lines += len(lines)
        self.story.append(f"  {name}, status {done.returncode}: {[(one['change'], one['url']) for one in lines]}")
        self.story += [f"  {line}" for line in done.stderr.splitlines() if line.endswith(".")]
        return lines

    def _export(self):
        """Return the items, by id, that `export` makes its tables of."""
        with State(self.shell.folder / ".rrspider", write=False) as state:
            stored = StoredCrawl(state, Options(records=self.records))
            pages = (extracted for template in stored.templates() for _, extracted in stored.pages(template))
            return {item["id"]: item for page in pages for item in items_of(page, 0, records=self.records)}

    def _truth(self):
        if self.records:
            return {one.url: {one.name, one.price, one.brand} for one in self.shop.goods}
        lists = {self.shop.site.url(path): goods for path, goods in self.shop.lists().items()}
        truth = {url: {fact for one in goods for fact in (one.name, one.price)} for url, goods in lists.items()}
        return truth | {one.url: {one.name, one.price, one.text, one.code} for one in self.shop.goods}

    def _facts(self, exported):
        """Return the true facts that each row has, by the URL that it is about."""
        truth, facts = self._truth(), {}
        for item in exported.values():
            texts = set(re.findall(r'"([^"]+)"', json.dumps(item["data"], ensure_ascii=False)))
            url = next(iter(texts & truth.keys()), item["id"]) if self.records else item["url"]
            facts[url] = texts & truth.get(url, texts)
        return facts

    def _is_true(self, exported):
        return self._facts(exported) == self._truth()


def _comparable(items):
    return {key: _unordered(item["data"]) for key, item in items.items()}


def _unordered(value):
    if isinstance(value, dict):
        return {name: _unordered(part) for name, part in sorted(value.items()) if part}
    return sorted(map(_unordered, value), key=str) if isinstance(value, list) else value


def _difference(one, other):
    return {key: (one.get(key), other.get(key)) for key in one.keys() | other.keys() if one.get(key) != other.get(key)}
