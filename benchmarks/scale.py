"""Whether the cost of a page stays flat, and memory bounded, as a crawl grows. Linux only.

    python benchmarks/scale.py                 # every case: about a quarter of an hour
    python benchmarks/scale.py hosts frontier

Each case runs `rrspider crawl site` against generated pages of about 2 KB on loopback. It prints the crawler's CPU time
for a page over the whole run and in its second and last tenth, its peak memory, and the size of its state folder.
"""

import argparse
import asyncio
import os
import resource
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from tests.harness.pages import THINGS, USES, links, listing, page, product  # noqa: E402

SHELF = 20  # products on a list page
SITEMAP = 50_000
TAGS = ["div", "section", "article", "p", "ul", "blockquote", "span", "h2", "h3", "figure", "details"]


@dataclass
class Case:
    pages: int
    hosts: int = 1
    listed: int = 0  # URLs in sitemaps
    detail: Callable[[int], str] = product

    def answer(self, origin: str, path: str) -> str | None:
        kind, _, number = path.strip("/").partition("/")
        shelves = max(self.pages // self.hosts // SHELF, 1)
        if kind == "p":
            return self.detail(int(number))
        if kind in ("", "list"):
            template_store = int(number or 0)
            further = [f"/list/{n}" for n in (2 * template_store + 1, 2 * template_store + 2) if n < shelves]
            count = min(SHELF, self.pages // self.hosts) - 1
            return listing(
                range(template_store * SHELF, template_store * SHELF + count), further, f"Shelf {template_store}"
            )
        if kind == "robots.txt":
            return "".join(f"Sitemap: {origin}/map/{n}\n" for n in range(self.listed // SITEMAP))
        if kind == "map":
            numbers = range(int(number) * SITEMAP, (int(number) + 1) * SITEMAP)
            return f"<urlset>{''.join(f'<url><loc>{origin}/p/{n}</loc></url>' for n in numbers)}</urlset>"
        return None


def one_of_a_kind(number: int) -> str:
    rng = Random(number)

    def block(depth: int) -> str:
        tag, name = rng.choice(TAGS), "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7))
        text = f"The {name} {rng.choice(THINGS)} is made {rng.choice(USES)}."
        inside = "".join(block(depth - 1) for _ in range(rng.randint(1, 3))) if depth else text
        return f'<{tag} class="{name}">{inside}</{tag}>'

    return page(f"Page {number}", f"<h1>Page {number}</h1>{block(2)}{block(3)}{links(['/'])}")


CASES = {
    "10k": Case(10_000),
    "100k": Case(100_000),
    "hosts": Case(20_000, hosts=1000),
    "frontier": Case(10_000, listed=1_000_000),
    "templates": Case(10_000, detail=one_of_a_kind),
}


def usage_of(pid: int) -> tuple[float, float]:
    """CPU seconds and peak megabytes so far."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), int(peak[0]) / 1024 if peak else 0.0


async def measure(name: str, case: Case, folder: Path) -> str:
    served, marks, tenth = 0, [], case.pages // 10

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        nonlocal served
        origin = f"http://127.0.0.1:{writer.get_extra_info('sockname')[1]}"
        try:
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                html = case.answer(origin, path)
                if html and html.startswith("<!DOCTYPE") and (served := served + 1) % tenth == 0:
                    marks.append(usage_of(crawler.pid)[0])
                body, status = (html or "").encode(), 404 if html is None else 200
                writer.write(b"HTTP/1.1 %d -\r\nContent-Length: %d\r\n\r\n%b" % (status, len(body), body))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    servers = [await asyncio.start_server(talk, "127.0.0.1", 0) for _ in range(case.hosts)]
    (folder / "seeds.txt").write_text("".join(f"http://127.0.0.1:{s.sockets[0].getsockname()[1]}/\n" for s in servers))
    words = f"-m rrspider crawl site -a seeds=seeds.txt -a max_pages={case.pages} -o items.jsonl -L ERROR".split()
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    crawler = await asyncio.create_subprocess_exec(sys.executable, *words, cwd=folder, env=environment)
    seconds = peak = 0.0
    while crawler.returncode is None:
        try:
            seconds, peak = map(max, (seconds, peak), usage_of(crawler.pid))
        except OSError:
            await crawler.wait()
        await asyncio.sleep(0.05)
    for server in servers:
        server.close()
    with (folder / "items.jsonl").open("rb") as feed:
        items = sum(1 for _ in feed)
    state = sum(path.stat().st_size for path in (folder / ".rrspider").iterdir()) / 2**20
    second, last = ((marks[index] - marks[index - 1]) / tenth * 1000 for index in (1, -1))
    return (
        f"{name:10} {items:7,} items  {seconds / served * 1000:5.1f} ms a page ({second:.1f} early, {last:.1f} late)"
        f"  {peak:4.0f} MB of memory  {state:4.0f} MB of state"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="|".join(CASES))
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    for name in parser.parse_args().cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            print(asyncio.run(measure(name, CASES[name], Path(folder))), flush=True)


if __name__ == "__main__":
    main()
