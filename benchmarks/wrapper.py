"""Time and memory of learning and reading, on pages of 1× and 10× the size.

python benchmarks/wrapper.py
"""

import gc
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from rrspider.parsing.documents import parse
from rrspider.wrapper import Model
from tests.wrapper.pages import Words, leaves, page


def table(words, size):
    rows = "".join(
        f"<tr><td>{n}</td><td><a href='/{n}'>{words.name()}</a></td><td>{words.price()}</td></tr>" for n in range(size)
    )
    return f"<table><tr><th>No</th><th>Name</th><th>Price</th></tr>{rows}</table>"


def lines(words, size):
    return "".join(
        f"<a href='/{n}'>{words.name()}</a> {f'<i>{words.word()}</i>' * (n % 3 == 0)} {words.price()}<br>"
        for n in range(size)
    )


def reviews(words, size):
    cards = "".join(
        f"<div class=review><b class=author>{words.name()}</b><p>{words.sentence(20)}</p></div>" for _ in range(size)
    )
    return f"<h1>{words.name()}</h1><p class=price>{words.price()}</p>{cards}"


def prose(words, size):
    return f"<h1>{words.name()}</h1>" + "".join(
        f"<p>{words.sentence()} <em>{words.word()}</em> {words.sentence()}</p>" for _ in range(size)
    )


def nesting(words, size):
    return f"<h1>{words.name()}</h1>" + "".join(f"<div>{words.word()}" for _ in range(size))


def soup(words, size):
    tags = ["<p>", "<b>", "</b>", "<br>", "<div>", "</div>", "</div>", "<li>", "<hr>", "<h2>", "</h2>", "<i>", "</i>"]
    return "".join(words.rng.choice(tags) + words.word() for _ in range(size))


# The page, its size at 1×, and the number of samples.
CASES = [(table, 5000, 1), (lines, 2000, 1), (reviews, 50, 20), (prose, 200, 5), (nesting, 500, 1), (soup, 1000, 3)]


def measure(make, size, samples):
    words = Words()
    pages = [page(make(words, size)) for _ in range(samples)]
    documents = [parse(html, "https://shop.example/") for html in pages]
    parsed, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    model = Model.learn(documents)
    learnt = time.process_time()
    gc.collect()  # or learning's garbage is charged to the one reading
    collected = time.process_time()
    data = model.read(documents[0]).data
    read = time.process_time()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        f"{make.__name__:8} {size:6} {samples:7} {len(pages[0]) / 1000:8.0f} {learnt - start:8.2f} "
        f"{1000 * (read - collected):8.1f} {parsed / 1024:9.0f} {peak / 1024:8.0f} {len(leaves(data)):7}"
    )


if __name__ == "__main__":
    print("page       size samples  page kB  learn s  read ms parsed MB  peak MB  values")
    for make, size, samples in CASES:
        for scale in (1, 10):
            with ProcessPoolExecutor(1) as fresh:  # so that each has a peak of its own
                print(fresh.submit(measure, make, size * scale, samples).result(), flush=True)
