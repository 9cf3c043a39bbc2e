"""Time and peak memory of `rrspider export` on a large crawl of the demo shop.

    python -m benchmarks.export [--pages 10000]

The first export builds the tables. The others find the state unchanged, and only write.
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

from rrspider.demo import Shop, serve

EXPORTS = ("first", "again", "tables.sqlite", "tables.xlsx", "parquet --format parquet")


def fill(folder: Path, pages: int) -> None:
    """Crawl a demo shop with so many products."""
    with serve(Shop(products=pages).pages()) as origin:
        command = [sys.executable, "-m", "rrspider", "crawl", "site", "-a", f"seeds={origin}", "--nolog"]
        subprocess.run(command, cwd=folder, check=True)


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
    parser.add_argument("--pages", type=int, default=10_000)
    pages = parser.parse_args().pages
    with TemporaryDirectory() as folder:
        filling = Process(target=fill, args=(Path(folder), pages))  # its memory is not the export's
        filling.start()
        filling.join()
        for words in EXPORTS:
            measure(Path(folder), words)


if __name__ == "__main__":
    main()
