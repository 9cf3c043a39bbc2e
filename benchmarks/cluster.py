"""One worker against two, what a page costs Redis, and how soon a dead worker's hosts pass on.

    python benchmarks/cluster.py [speed] [memory] [failover]

Every host serves the demo shop on a loopback port of its own. Redis is started here, with its append-only file.
"""

import argparse
import asyncio
import json
import resource
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent))

from rrspider.crawl.cluster.connection import RedisLink
from rrspider.crawl.cluster.redis_frontier import RedisFrontier
from rrspider.crawl.cluster.session import WorkerSession
from rrspider.crawl.cluster.shard_leases import shard_of
from rrspider.crawl.frontier.base import End, Lead, Policy
from rrspider.demo import Shop
from tests.harness.commands import Shell, crawl_words
from tests.harness.redis import RedisServer

# Hosts, products on each, and the seconds that an answer takes.
WORKLOADS = {"slow hosts": (16, 40, 2.0), "instant hosts": (16, 120, 0.0)}


class Hosts:
    def __init__(self, count, products, latency):
        self.hits = []  # when, port, User-Agent
        self._pages = {path.encode(): text.encode() for path, text in Shop(products=products).pages().items()}
        self._latency = latency
        self._loop = asyncio.new_event_loop()
        servers = [
            self._loop.run_until_complete(asyncio.start_server(self._talk, "127.0.0.1", 0)) for _ in range(count)
        ]
        self.seeds = ",".join(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/" for server in servers)
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    async def _talk(self, reader, writer):
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                agent = head.partition(b"User-Agent: ")[2].split()[0].decode()
                self.hits.append((time.monotonic(), writer.get_extra_info("sockname")[1], agent))
                await asyncio.sleep(self._latency)
                body = self._pages.get(head.split()[1], b"")
                start = b"HTTP/1.1 %d -\r\nContent-Type: text/html; charset=utf-8\r\n" % (200 if body else 404)
                writer.write(start + b"Content-Length: %d\r\n\r\n" % len(body) + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


@contextmanager
def bench():
    with tempfile.TemporaryDirectory() as folder:
        redis = RedisServer(folder)
        redis.client.config_set("auto-aof-rewrite-percentage", 0)
        try:
            yield Shell(Path(folder)), redis
        finally:
            redis.kill()


def start(shell, hosts, name, url):
    settings = {"RRSPIDER_STATE": name, "USER_AGENT": name} | ({"RRSPIDER_REDIS_URL": url} if url else {})
    return shell.start(*crawl_words(hosts.seeds, settings=settings, out=f"{name}.jsonl"))


def wait_for(workers):
    for worker in workers:
        errors = worker.communicate()[1]
        assert worker.returncode == 0, errors


def children_cpu():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def speed():
    for label, workload in WORKLOADS.items():
        hosts = Hosts(*workload)
        print(f"{label}: {workload[0]} hosts, each answer after {workload[2]:g} s")
        for names, shared in (("a", False), ("a", True), ("ab", True)):
            with bench() as (shell, redis):
                began, used = time.monotonic(), children_cpu()
                wait_for([start(shell, hosts, name, shared and redis.url) for name in names])
                seconds, cpu = time.monotonic() - began, children_cpu() - used
                counts = [len(shell.items(f"{name}.jsonl")) for name in names]
                pages = sum(counts)
                who = f"{len(names)} on Redis" if shared else "no Redis"
                print(f"  {who:11}{counts} items  {seconds:.1f} s  {pages / seconds:.1f}/s", end="")
                print(f"  {1000 * cpu / pages:.2f} ms of CPU a page")
                if shared:
                    print(f"{'':13}{redis_costs(redis.client, pages, workload[0])}")


def redis_costs(client, pages, hosts):
    info, scripts = client.info(), client.info("commandstats")["cmdstat_evalsha"]["calls"]
    templates = sum(client.memory_usage(key, samples=0) for key in client.scan_iter("rrspider:*:templates:*"))
    return (
        f"Redis, a page: {scripts / pages:.1f} calls, {info['total_commands_processed'] / pages:.0f} commands,"
        f" {1000 * (info['used_cpu_sys'] + info['used_cpu_user']) / pages:.2f} ms of CPU,"
        f" {(info['total_net_input_bytes'] + info['total_net_output_bytes']) / pages:,.0f} B of traffic,"
        f" {info['aof_current_size'] / pages:,.0f} B of AOF; templates: {templates / hosts:,.0f} B a host"
    )


def memory(sites=15, each=1000):
    """URLs of 80 characters. With a depth limit, each page also has 50 links."""
    for depth in (None, 5):
        with bench() as (_, redis):
            session = WorkerSession(RedisLink(redis.url), "memory", Policy(max_depth=depth), lease=3600)
            session.join("a")
            frontier, rng, used = RedisFrontier(session), Random(0), [redis.client.info()["used_memory"]]
            leads = {
                site: [_lead(site, rng) for _ in range(each)] for site in map("shop{}.example".format, range(sites))
            }
            for site, own in leads.items():
                session.send("claim", shard_of(site))
                frontier.add(own)
                session.flush()
            used.append(redis.client.info()["used_memory"])
            for site, own in leads.items():
                while entry := frontier.take(site):
                    frontier.add(rng.sample(own, 50) if depth else [], entry)
                    frontier.acknowledge(entry, End.FETCHED)
            used.append(redis.client.info()["used_memory"])
            queued, done = ((one - used[0]) / (sites * each) for one in used[1:])
            print(f"max_depth={depth}: {queued:.0f} B a queued URL, {done:.0f} B a fetched one")


def _lead(site, rng):
    url = f"https://{site}/product/{rng.randbytes(40).hex()}"[:80]
    return Lead(url, url, site)


def failover():
    hosts = Hosts(8, 80, 1.0)
    with bench() as (shell, redis):
        victim, survivor = (start(shell, hosts, name, redis.url) for name in "ab")
        while sum(agent == "a" for *_, agent in hosts.hits) < 200:
            time.sleep(0.1)
        victim.kill()
        killed = time.monotonic()
        wait_for([survivor])
        orphans = {port for at, port, agent in hosts.hits if agent == "a" and at > killed - 1}
        resumed = [
            next(at for at, port, agent in hosts.hits if (port, agent) == (one, "b") and at > killed) for one in orphans
        ]
        lines = [line for name in "ab" for line in (shell.folder / f"{name}.jsonl").read_bytes().split(b"\n")[:-1]]
        distinct = len({json.loads(line)["id"] for line in lines})
        print(f"kill -9: {len(orphans)} hosts were crawled again after {max(resumed) - killed:.1f} s;", end="")
        print(f" {distinct} items, {len(lines) - distinct} of them twice")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (speed, memory, failover)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    for name in parser.parse_args().parts or parts:
        parts[name]()
