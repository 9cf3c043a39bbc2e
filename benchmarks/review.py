"""How long the review takes to open a table and to preview a fix, on a large crawl.

    python -m benchmarks.review [--sites 30] [--pages 100000] [--kilobytes 40]

Half of the pages belong to one site, and the others share the rest. They are the demo shop's products, padded with
menus to the given size. Each site's wrapper is learnt on its first pages, and the others are stored without reading.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from rrspider.demo import Shop
from rrspider.extraction import Extractor, Options
from rrspider.parsing.documents import Limits, parse
from rrspider.review.app import create_app
from rrspider.review.session import ReviewSession
from rrspider.state import State, Verdict

DIFFERENT = 101  # pages; the others repeat them under other addresses
LEARNT_ON = 8
STORE = (
    "INSERT INTO pages (key, url, site, fetched_at, headers, digest, verdict, template, layout, run)"
    " VALUES (?1, ?1, ?2, 1.7e9, '{}', x'', ?3, ?4, 0, 0)"
)


def fill(folder: Path, sites: int, pages: int, kilobytes: int) -> None:
    shop = Shop(products=DIFFERENT)
    served = shop.pages()
    links = "".join(f'<li class="entry"><a href="/topic/{n}">Topic number {n}</a></li>' for n in range(kilobytes * 15))
    bodies = [
        served[one.path].replace("</body>", f"<nav><ul>{links}</ul></nav></body>").encode() for one in shop.products
    ]
    with State(folder, write=True) as state:
        extractor = Extractor(state, Options(), background=False)
        for number in range(sites):
            site, count = f"shop{number}.example", pages // 2 // (sites - 1) if number else pages // 2
            urls = [f"https://{site}/product/{n}" for n in range(count + (not number) * (pages // 2 % (sites - 1)))]
            ids = [state.pages.put(url, url, body, fetched_at=1.7e9) for url, body in zip(urls, bodies, strict=False)]
            ready = [one for n in range(LEARNT_ON) for one in extractor.add(parse(bodies[n], urls[n]), None)]
            template = (ready + extractor.flush())[-1].template
            for page in ids:
                state.pages.settle(page, template, 0, [])
            state.db.executemany(STORE, ((url, site, Verdict.KEPT, template) for url in urls[DIFFERENT:]))
            copies = "SELECT id, zstd FROM pages JOIN bodies ON page = ?1 + id % ?2 WHERE id > ?3"
            state.db.execute(f"INSERT INTO bodies (page, zstd) {copies}", (ids[0], DIFFERENT, ids[-1]))
        extractor.save()
        extractor.close()


def timed(label: str, work: Callable[[], object]) -> object:
    cpu, wall = time.process_time(), time.perf_counter()
    result = work()
    print(f"{label:52} {time.process_time() - cpu:5.2f} s of CPU {time.perf_counter() - wall:6.2f} s", flush=True)
    return result


def measure(folder: Path) -> None:
    state = State(folder, write=False)
    print(f"{sum(count for *_, count in state.pages.counts()):,} pages")
    session = timed("start", lambda: ReviewSession([state], folder / "rrspider.toml", Limits()))
    client = create_app(session, 80, "t").test_client()

    def send(path: str, form: dict | None = None, **query: object) -> str:
        answer = client.open(path, method="POST" if form else "GET", data=form, query_string={"token": "t", **query})
        assert answer.status_code == 200, answer.text
        return answer.text

    def preview(path: str, site: str, **form: object) -> None:
        send(path, {"template": next(iter(session.templates(site))), **form})
        assert "Preview." in send("/site", name=site)

    def grade_all() -> None:
        while "data-incomplete" in send("/"):
            pass

    timed("the first list of sites", lambda: send("/"))
    for site, which in (("shop0.example", "the largest site"), ("shop9.example", "another site")):
        timed(f"open a table of {which}", lambda site=site: send("/site", name=site))
        sample = session.sample(next(iter(session.templates(site))))
        page = next(iter(sample.pages.values()))
        where = {"template": sample.template.name, "id": page.row.id}
        timed(
            "  show a row's page and its sources", lambda where=where: [send(p, **where) for p in ("/page", "/sources")]
        )
        timed("  preview a new name", lambda site=site: preview("/edit", site, field="sku", action="rename", name="no"))
        example = {"field": "maker", "page": page.row.id, "value": page.unfixed.data["material"]}
        timed("  preview a field by example", lambda site=site, form=example: preview("/teach", site, **form))
    timed("grade all the other sites", grade_all)
    state.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=30, help="at least 10")
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--kilobytes", type=int, default=40)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        fill(Path(folder), options.sites, options.pages, options.kilobytes)
        measure(Path(folder))


if __name__ == "__main__":
    main()
