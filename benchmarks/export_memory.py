"""Peak memory and CPU time of an export of a large crawl of the demo shop.

    python -m benchmarks.export_memory [--pages 100000]

The pages are read once and written in each format in turn, so each figure is the peak so far.
"""

from __future__ import annotations

import argparse
import resource
import time
from collections.abc import Sequence
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

import rrspider.commands.subcommands.export  # noqa: F401 (with Scrapy, which is in the command's memory too)
from rrspider.demo import Shop
from rrspider.demo.catalogue import product
from rrspider.export.exporter import Export, StoredPages
from rrspider.export.formats import writer_of
from rrspider.export.table import Table
from rrspider.extraction import Extractor, Options
from rrspider.parsing.documents import parse
from rrspider.state import State

SITE = "https://shop.example"


def fill(folder: Path, pages: int) -> None:
    """Learn on the first pages, then store the rest under that template without reading them."""

    shop = Shop(products=0)
    with State(folder, write=True) as state:
        extractor, learnt = Extractor(state, Options(), background=False), None
        for start in range(0, pages, 100):
            shop.products = [product(1, number) for number in range(start, min(start + 100, pages))]
            served = shop.pages()
            bodies = {SITE + each.path: served[each.path].encode() for each in shop.products}
            ids = [state.pages.put(url, url, body, fetched_at=1.7e9) for url, body in bodies.items()]
            if learnt is None:
                ready = [one for url, body in bodies.items() for one in extractor.add(parse(body, url), None)]
                learnt = (ready + extractor.flush())[-1]
                extractor.save()
            for page in ids:
                state.pages.settle(page, learnt.template, learnt.layout, [])
        extractor.close()


def measure(folder: Path) -> None:
    started = time.process_time()

    def done(step: str) -> None:
        nonlocal started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{step}: {time.process_time() - started:.0f} s of CPU, {peak:.0f} MB", flush=True)
        started = time.process_time()

    def write(tables: Sequence[Table]) -> None:
        done(f"reading pages into {sum(table.count for table in tables):,} rows")
        for name in ("csv", "sqlite", "xlsx", "parquet"):
            writer_of(name)(tables, folder / f"out_{name}")
            done(name)

    with State(folder, write=False) as state:
        Export(StoredPages([state])).run(write)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    pages = parser.parse_args().pages
    with TemporaryDirectory() as folder:
        filling = Process(target=fill, args=(Path(folder), pages))  # its memory is not the export's
        filling.start()
        filling.join()
        measure(Path(folder))


if __name__ == "__main__":
    main()
