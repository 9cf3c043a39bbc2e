"""Time and peak memory of `rrspider export` on a large crawl of the demo shop.

    python -m benchmarks.export [--pages 100000]

The first export reads the pages. The others find the state unchanged, and only write.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time
from multiprocessing import Process
from pathlib import Path
from tempfile import TemporaryDirectory

from rrspider.demo import Shop, product
from rrspider.extraction import Extractor, Options
from rrspider.parsing.documents import parse
from rrspider.state import State

EXPORTS = ("first", "again", "tables.sqlite", "tables.xlsx", "parquet --format parquet")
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


def measure(folder: Path, words: str) -> None:
    started = time.perf_counter()
    command = [sys.executable, "-m", "rrspider", "export", *words.split()]
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"export {words} failed")
    wall, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    print(f"{words}: {wall:.1f} s, {cpu:.1f} s of CPU, {used.ru_maxrss / 1024:.0f} MB in one process", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000)
    pages = parser.parse_args().pages
    with TemporaryDirectory() as folder:
        filling = Process(target=fill, args=(Path(folder) / ".rrspider", pages))  # its memory is not the export's
        filling.start()
        filling.join()
        for words in EXPORTS:
            measure(Path(folder), words)


if __name__ == "__main__":
    main()
