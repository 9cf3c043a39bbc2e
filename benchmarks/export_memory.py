"""Peak memory and CPU time of `rrspider export` on a large crawl of the demo shop.

python benchmarks/export_memory.py [--pages 100000] [csv sqlite xlsx parquet warc]
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[1]
OUTPUTS = {
    "csv": ["tables"],
    "sqlite": ["out.sqlite"],
    "xlsx": ["out.xlsx"],
    "parquet": ["parquet", "--format", "parquet"],
    "warc": ["pages.warc.gz"],
}
SITE = "https://shop.example"


def fill(folder: Path, pages: int) -> None:
    """Learn on the first pages, then store the rest under that template without reading them."""
    sys.path.insert(0, str(ROOT))
    from rrspider.demo import Shop
    from rrspider.demo.catalogue import product
    from rrspider.documents import parse
    from rrspider.extraction import Extractor, Options
    from rrspider.state import State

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(OUTPUTS))
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--fill", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.fill:
        fill(options.fill, options.pages)
        return
    with TemporaryDirectory() as folder:
        # In a process of its own, because a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, f"--pages={options.pages}", f"--fill={folder}/.rrspider"], check=True)
        for name in options.formats:
            command = [sys.executable, "-m", "rrspider", "export", *OUTPUTS[name]]
            child = subprocess.Popen(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(ROOT)})
            _, status, usage = os.wait4(child.pid, 0)
            assert status == 0
            seconds = usage.ru_utime + usage.ru_stime
            print(
                f"{name}: {options.pages:,} pages, {usage.ru_maxrss / 1024:.0f} MB, {seconds:.0f} s of CPU", flush=True
            )


if __name__ == "__main__":
    main()
