"""The junk filter's accuracy by grouped cross-validation, and its speed.

    python -m benchmarks.junk REAL.jsonl.xz [MORE.jsonl...]

Each site of the first file is judged, as a lone page, by a model that was trained without it. The further files are
always trained on. The speed is that of the shipped model on the first file's pages, once parsed.
"""

import json
import lzma
import sys
import time
import zlib
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

from rrspider.junk import Counts, Judge
from rrspider.junk.bayes import Bayes
from rrspider.junk.training import read_examples, train
from rrspider.parsing.documents import parse

FOLDS = 8


def cross_validate(real, more):
    total, dropped = Counter(), Counter()
    for fold in range(FOLDS):
        held = [zlib.crc32(example.site.encode()) % FOLDS == fold for example in real]
        bayes = Bayes(train([example for example, out in zip(real, held, strict=True) if not out] + more))
        for example in (example for example, out in zip(real, held, strict=True) if out):
            total[example.kind] += 1
            score, family = bayes.score(example.features)
            dropped[example.kind] += score > 0 and bayes.has_evidence(example.features, family)
    for kind, pages in total.most_common():
        print(f"{kind:12} dropped {dropped[kind]:4} of {pages:4}  {dropped[kind] / pages:.1%}")


def time_it(path):
    start = time.process_time()
    judge = Judge(Counts.shipped())
    print(f"loading the model: {(time.process_time() - start) * 1000:.0f} ms")
    times = []
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        for line in lines:
            document = parse(json.loads(line)["html"])
            start = time.process_time()
            judge.judge(document)
            times.append((time.process_time() - start) * 1000)
    print(f"a page: median {median(times):.2f} ms, 95% under {quantiles(times, n=20)[-1]:.2f} ms")


if __name__ == "__main__":
    first, *others = map(Path, sys.argv[1:])
    time_it(first)
    cross_validate(list(read_examples(first)), [example for path in others for example in read_examples(path)])
