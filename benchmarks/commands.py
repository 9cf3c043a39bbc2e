"""Time and peak memory of each thing that a user calls, on a crawl of the demo shop.

    python -m benchmarks.commands [--products 10000]

The first export builds the tables. The later ones find the state unchanged, and only write.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import time
from multiprocessing import Process, Queue
from tempfile import TemporaryDirectory
from threading import Event

from rrspider.demo import Shop, serve

COMMANDS = (
    "crawl site -a seeds={origin} --nolog",
    "export first",
    "export again",
    "export tables.sqlite",
    "export parquet --format parquet",
    "export tables.xlsx",
    "export pages.warc.gz",
    "read_table",
    "extract -O items.jsonl",
    "show",
    "report",
    "crawl refresh -o changes.jsonl --nolog",
    "fix {site}/product name --example {origin}{path} {name}",
    "export fixed",
    "extract -O saved.jsonl pages.warc.gz -s RRSPIDER_STATE=other",
)
READ_TABLE = "import rrspider; rrspider.read_table('.rrspider')"


def run_shop(products: int, answers: Queue[dict[str, str]]) -> None:
    """Serve the shop, in a process of its own: a child would start with its memory."""
    shop = Shop(products=products)
    with serve(shop.pages()) as origin:
        first = shop.products[0]
        name = shlex.quote(first.title)
        answers.put({"origin": origin[:-1], "site": origin.split("/")[2], "path": first.path, "name": name})
        Event().wait()


def measure(folder: str, words: str) -> None:
    arguments = ["-c", READ_TABLE] if words == "read_table" else ["-m", "rrspider", *shlex.split(words)]
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{words} failed")
    wall, cpu = time.perf_counter() - started, used.ru_utime + used.ru_stime
    print(f"{wall:6.1f} s {cpu:6.1f} s of CPU {used.ru_maxrss / 1024:4.0f} MB  {words}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--products", type=int, default=10_000)
    answers: Queue[dict[str, str]] = Queue()
    Process(target=run_shop, args=(parser.parse_args().products, answers), daemon=True).start()
    shop = answers.get(timeout=120)
    with TemporaryDirectory() as folder:
        for words in COMMANDS:
            measure(folder, words.format(**shop))


if __name__ == "__main__":
    main()
