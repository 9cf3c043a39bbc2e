"""The cost of grouping and extraction per page, as the work grows. No network.

python benchmarks/engine.py [one-site|hosts|unique]...
"""

import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from rrspider.extraction.templates import sketch_of
from rrspider.parsing.documents import parse
from tests.extraction.bench import Bench
from tests.harness import store

HOSTS = 1000
PAGES = {"one-site": 5000, "hosts": 10 * HOSTS, "unique": 1000}


def one_site():
    goods = store.products(PAGES["one-site"])
    return ((product.url, store.detail(product)) for product in goods)


def hosts():
    """Each host in turn, as a polite crawl takes them."""
    goods = store.products(PAGES["hosts"] // HOSTS)
    for product in goods:
        for host in range(HOSTS):
            yield product.url.replace("shop.", f"shop{host}."), store.detail(product)


def unique():
    """Every page has a template of its own."""
    for number in range(PAGES["unique"]):
        html = store.oddity(number)
        yield f"{store.SITE}/{html.partition('<title>')[2][:7]}", html


def measure(name):
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        extractor = bench.start(samples=5 if name == "hosts" else 20)
        total = PAGES[name]
        costs, start = [], time.process_time()
        for count, (url, html) in enumerate(WORKLOADS[name](), 1):
            bench.add(url, html)
            bench.out.clear()
            if count % 200 == 0:
                extractor.save()
                bench.state.commit()
            if count % (total // 5) == 0:
                megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
                costs.append(f"{(time.process_time() - start) / (total // 5) * 1000:.2f} ms ({megabytes} MB)")
                start = time.process_time()
        bench.finish()
        templates = len(bench.stored_crawl().templates())
        print(f"{name}: {total:,} pages, {templates:,} templates; CPU a page and peak memory by fifths:", *costs)
        if name != "hosts":
            print(f"  choosing a template: {choosing(extractor, url, html):.2f} ms")


def choosing(extractor, url, html, times=500):
    site, document, start = extractor._sites["shop.example"], parse(html, url), time.process_time()
    for _ in range(times):
        site.nearest(sketch_of(document))
    return (time.process_time() - start) / times * 1000


WORKLOADS = {"one-site": one_site, "hosts": hosts, "unique": unique}

if __name__ == "__main__":
    if len(sys.argv) == 2:
        measure(sys.argv[1])
    else:
        for workload in sys.argv[1:] or WORKLOADS:  # each in a process of its own, for the sake of its peak memory
            subprocess.run([sys.executable, __file__, workload], check=True)
