"""Several workers on one Redis. Each is told by its User-Agent, and has a folder and a feed of its own."""

import csv
import json
import signal
import threading
import time
from collections import Counter, defaultdict
from itertools import groupby, pairwise

import pytest

from tests.harness.commands import SECONDS, crawl_words
from tests.harness.pages import listing, product, shop
from tests.harness.redis import RedisServer, free_port
from tests.harness.site import Reply

SHORT_LEASE = {"RRSPIDER_REDIS_LEASE": 3}
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS_PER_DOMAIN": 1}
TARDY = """
import asyncio, pathlib
class Tardy:
    async def process_request(self, request):
        if request.url.endswith("/p/6"):
            pathlib.Path("waiting").touch()
            while pathlib.Path("waiting").exists():
                await asyncio.sleep(0.05)
"""


class Crawl:
    def __init__(self, shell, redis, sites, settings, arguments):
        self.shell, self.redis, self.sites = shell, redis, sites
        self.settings, self.arguments = {"RRSPIDER_REDIS_URL": redis.url, **settings}, arguments
        self.workers = {}

    def start(self, name, *words, **settings):
        own = self.settings | {"RRSPIDER_STATE": name, "USER_AGENT": name} | settings
        seeds = ",".join(site.url() for site in self.sites)
        command = crawl_words(seeds, settings=own, out=f"{name}.jsonl", **self.arguments)
        self.workers[name] = self.shell.start(*command, *words)
        return self.workers[name]

    def finish(self, name, status=0):
        return self.shell.finish(self.workers[name], status).stderr

    def members(self):
        return sum(self.redis.client.zcard(key) for key in self.redis.client.scan_iter("rrspider:*:leases"))

    def fed(self, name):
        """How many items are in a feed that is being written."""
        path = self.shell.folder / f"{name}.jsonl"
        return path.read_bytes().count(b"\n") if path.exists() else 0

    def items(self):
        return [item for name in self.workers for item in self.shell.items(f"{name}.jsonl")]

    def urls(self):
        return sorted(item["url"] for item in self.items())

    def wanted(self):
        return sorted(site.url(path) for site in self.sites for path in site.routes if path != "/robots.txt")


class Gate:
    """Holds up a path's requests until it is opened."""

    def __init__(self, sites, path):
        self.reached, self.opened = threading.Event(), threading.Event()
        for site in sites:
            site.routes[path] = self._guarding(site.routes[path])

    def _guarding(self, reply):
        return lambda hit: (self.reached.set(), self.opened.wait(SECONDS), reply)[2]


@pytest.fixture
def crawl(shell, request):
    crawls = []

    def make(sites, settings=None, server=None, **arguments):
        crawls.append(Crawl(shell, server or request.getfixturevalue("redis"), sites, settings or {}, arguments))
        return crawls[-1]

    yield make
    for process in (process for one in crawls for process in one.workers.values()):
        process.kill()


def until(condition):
    deadline = time.monotonic() + SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def together(crawl, *names):
    """Start the workers, and let no site answer before all have joined and each has asked for something."""
    gate = Gate(crawl.sites, "/")
    for name in names:
        crawl.start(name)
    until(lambda: crawl.members() == len(names))
    time.sleep(1)  # two checkpoints: the first worker has seen the others
    gate.opened.set()


def turns(site):
    """The workers that talked to a site, one after the other."""
    return [agent for agent, _ in groupby(hit.headers["User-Agent"] for hit in site.log)]


def products_by_template(items):
    found = defaultdict(set)
    for item in items:
        if "/p/" in item["url"]:
            found[item["template"]].add(tuple(item["data"]))
    return found


def test_two_workers_share_the_hosts_and_export_merges_their_folders(serve, shell, crawl):
    sites = [serve(shop(30)) for _ in range(6)]
    shared = crawl(sites, ONE_AT_A_TIME | {"DOWNLOAD_DELAY": 0.1})
    together(shared, "a", "b")
    assert "this worker's part of 186 pages" in shared.finish("a")
    assert "!" not in shared.finish("b")
    assert shared.urls() == shared.wanted() == sorted(site.url(path) for site in sites for path in site.paths())
    assert shared.fed("a") and shared.fed("b")
    assert len(products_by_template(shared.items())) == len(sites)
    assert {key.split(":")[2] for key in shared.redis.client.scan_iter()} == {"crawl", "holders", "templates"}

    shell.run("export", "tables", "--also", "b", "-s", "RRSPIDER_STATE=a")
    tables = [
        list(csv.DictReader(path.open(encoding="utf-8-sig"))) for path in shell.folder.glob("tables/*product.csv")
    ]
    assert [len(rows) for rows in tables] == [30] * 6
    assert all(row["title"] and row["price"] for rows in tables for row in rows)


@pytest.mark.parametrize("arguments", [{"strategy": "dfs"}, {"strategy": "best"}, {"topic": "copper kettle"}])
def test_max_pages_holds_across_workers_and_links_cross_between_them(serve, crawl, arguments):
    sites = [serve(shop(20)) for _ in range(4)]
    for site, other in pairwise(sites):
        site.routes["/"] = listing(range(1, 21), [other.url("/")])
    shared = crawl(sites[:1], max_pages=50, scope="any", **arguments)
    together(shared, "a", "b")
    shared.finish("a"), shared.finish("b")
    assert len(set(shared.urls())) == len(shared.urls()) == sum(len(site.paths()) for site in sites) == 50


@pytest.mark.slow
def test_a_killed_workers_host_passes_on_with_its_names_and_its_held_pages(serve, shell, crawl):
    site = serve(shop(50))
    for number in range(31, 51):  # by itself, the second worker would name this field otherwise
        site.routes[f"/p/{number}"] = product(number).replace('"description"', '"story description"')
    gate, shared = Gate([site], "/p/31"), crawl([site], ONE_AT_A_TIME | SHORT_LEASE)
    shared.start("a")
    until(lambda: gate.reached.is_set() and shared.fed("a") >= 30)
    shared.start("b")
    shared.workers["a"].kill()
    gate.opened.set()
    shared.finish("a", -signal.SIGKILL), shared.finish("b")
    assert sorted(set(shared.urls())) == shared.wanted()
    assert len({item["id"] for item in shared.items()}) == 51
    ((_, columns),) = products_by_template(shared.items()).items()
    assert set(min(columns, key=len)) >= {"title", "price", "description"}
    assert all(item["data"]["description"] for item in shared.items() if "/p/" in item["url"])
    assert turns(site) == ["a", "b"]

    asked = len(site.log)
    shared.start("a")
    assert "finished it already" in shared.finish("a") and len(site.log) == asked


@pytest.mark.slow
def test_a_stalled_worker_does_nothing_when_it_wakes_until_it_gets_hosts_again(serve, shell, crawl):
    site = serve(shop(12))
    first, last = Gate([site], "/p/5"), Gate([site], "/p/12")
    (shell.folder / "tardy.py").write_text(TARDY)
    shared = crawl([site], {"CONCURRENT_REQUESTS_PER_DOMAIN": 2} | SHORT_LEASE)
    stalled = shared.start("a", DOWNLOADER_MIDDLEWARES=json.dumps({"tardy.Tardy": 990}))
    until(lambda: first.reached.is_set() and (shell.folder / "waiting").exists())
    stalled.send_signal(signal.SIGSTOP)  # with one request at the server, and one that has yet to leave
    first.opened.set()
    (shell.folder / "waiting").unlink()
    fed = shared.fed("a")
    shared.start("b", RRSPIDER_REDIS_LEASE=60)
    assert last.reached.wait(SECONDS)
    stalled.send_signal(signal.SIGCONT)
    until(lambda: shared.members() == 2)
    last.opened.set()
    assert "its hosts have passed to others" in shared.finish("a")
    shared.finish("b")
    assert turns(site) == ["a", "b"]
    assert shared.fed("a") == fed and sorted(set(shared.urls())) == shared.wanted()
    if not fed:
        assert "/product" not in shell.run("show", "-s", "RRSPIDER_STATE=a").stdout


@pytest.mark.slow
def test_a_restart_of_redis_loses_nothing_and_its_password_is_nowhere(serve, shell, crawl, tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("aof"), password="open-sesame")
    try:
        sites = [serve(shop(25)) for _ in range(3)]
        settings = {"LOG_LEVEL": "DEBUG", "LOG_FILE": "log", "LOG_FILE_APPEND": 1}
        gate, shared = Gate(sites, "/p/15"), crawl(sites, ONE_AT_A_TIME | settings, server)
        together(shared, "a", "b")
        assert gate.reached.wait(SECONDS)
        server.kill()
        gate.opened.set()
        until(lambda: (shell.folder / "log").read_text().count("does not answer") >= 2)
        server.start()
        said = shared.finish("a") + shared.finish("b")
    finally:
        server.kill()
    assert shared.urls() == shared.wanted()
    shell.run("report", "-s", "RRSPIDER_STATE=a", "-s", f"RRSPIDER_REDIS_URL={server.url}")
    assert "sesame" not in said
    assert not [path for path in shell.folder.rglob("*") if path.is_file() and b"sesame" in path.read_bytes()]


def test_ctrl_c_ends_the_wait_for_redis(serve, shell, crawl, tmp_path_factory):
    server, site = RedisServer(tmp_path_factory.mktemp("aof")), serve(shop(1))
    gate, shared = Gate([site], "/p/1"), crawl([site], {"RRSPIDER_REDIS_PATIENCE": 10 * SECONDS}, server)
    worker = shared.start("a")
    gate.reached.wait(SECONDS)
    server.kill()
    gate.opened.set()
    assert "does not answer" in worker.stderr.readline()
    worker.send_signal(signal.SIGINT)
    (line,) = shared.finish("a", status=1).splitlines()
    assert "cannot reach Redis" in line and "the same command resumes" in line


@pytest.mark.slow
def test_crawl_delay_and_retry_after_hold_when_a_worker_leaves(serve, crawl):
    slow, tired = serve(shop(3)), serve(shop(1))
    slow.routes["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 1.5", type="text/plain")
    answers = iter([Reply("Later", 429, {"Retry-After": 7})])
    tired.routes["/p/1"] = lambda hit: next(answers, product(1))
    shared = crawl([slow, tired])
    shared.start("a")
    until(lambda: "/p/1" in tired.paths() and slow.paths())
    shared.start("b")
    shared.workers["a"].send_signal(signal.SIGINT)
    shared.finish("a"), shared.finish("b")
    assert shared.urls() == shared.wanted()
    assert turns(slow) == turns(tired) == ["a", "b"]
    refusal = next(hit for hit in tired.log if hit.path == "/p/1")
    assert min(hit.at for hit in tired.log if hit.headers["User-Agent"] == "b") >= refusal.at + 7
    assert next(b.at - a.at for a, b in pairwise(slow.log) if b.headers["User-Agent"] == "b") >= 1.5


def test_a_finished_crawl_starts_anew_with_the_names_of_a_crawl_before_it(serve, shell, crawl):
    site = serve(shop(6))
    shell.crawl(site.url(), settings={"RRSPIDER_STATE": "a"})
    before = products_by_template(shell.items())
    site.routes |= {f"/p/{n}": product(n).replace('"description"', '"story description"') for n in range(1, 7)}
    shared = crawl([site])
    for name in "ab":
        shared.start(name)
        shared.finish(name)
        assert shell.urls(f"{name}.jsonl") == shared.wanted()
        assert products_by_template(shell.items(f"{name}.jsonl")) == before
    assert Counter(site.paths()) == dict.fromkeys(site.routes, 3)
    (line,) = shell.run("crawl", "refresh", "-s", "RRSPIDER_STATE=a", status=2).stderr.splitlines()
    assert "part of a shared crawl" in line


@pytest.mark.slow
def test_a_page_that_a_users_pipeline_drops_does_not_keep_the_crawl_from_ending(serve, shell, crawl):
    (shell.folder / "picky.py").write_text(
        "from scrapy.exceptions import DropItem\n"
        "class Picky:\n"
        "    def process_item(self, item):\n"
        "        if item['url'].endswith('/2'): raise DropItem('no')\n"
        "        return item\n"
    )
    shared = crawl([serve(shop(3))], {"ITEM_PIPELINES": json.dumps({"picky.Picky": 100})})
    shared.start("a", "-o", "a.csv")
    shared.finish("a")
    assert len(shared.urls()) == 3


@pytest.mark.parametrize(
    ("url", "status", "words"),
    [
        ("redis://:sesame@127.0.0.1:{port}", 1, "cannot reach Redis at 127.0.0.1:"),
        ("http://:sesame@127.0.0.1:{port}", 2, "must look like redis://"),
    ],
)
def test_what_cannot_work_is_one_line_without_the_password(serve, shell, url, status, words):
    pytest.importorskip("redis")
    site = serve(shop(1))
    shell.env["RRSPIDER_REDIS_URL"] = url.format(port=free_port())
    (line,) = shell.run("crawl", "site", "-a", f"seeds={site.url()}", status=status).stderr.splitlines()
    assert words in line and "sesame" not in line and not site.log


def test_only_a_shared_crawl_needs_the_redis_package(serve, shell):
    (shell.folder / "redis.py").write_text("raise ImportError")
    site = serve(shop(1))
    shell.crawl(site.url())
    failed = shell.crawl(site.url(), settings={"RRSPIDER_REDIS_URL": f"redis://127.0.0.1:{free_port()}"}, status=1)
    assert failed.stderr == "error: RRSPIDER_REDIS_URL needs the package redis: pip install 'rrspider[redis]'\n"
