"""What the shipped junk model drops of labelled pages, each judged alone, and how fast.

python -m benchmarks.junk PAGES.jsonl.xz
"""

import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

from rrspider.junk import Counts, Judge
from rrspider.junk.training import read_pages

if __name__ == "__main__":
    start = time.process_time()
    judge = Judge(Counts.shipped())
    print(f"loading the model: {(time.process_time() - start) * 1000:.0f} ms")
    total, dropped, times = Counter(), Counter(), []
    for document, (_, kind, _) in read_pages(Path(sys.argv[1])):
        start = time.process_time()
        dropped[kind] += judge.judge(document).is_junk
        times.append((time.process_time() - start) * 1000)
        total[kind] += 1
    print(f"a page: median {median(times):.2f} ms, 95% under {quantiles(times, n=20)[-1]:.2f} ms")
    for kind, pages in total.most_common():
        print(f"{kind:12} dropped {dropped[kind]:4} of {pages:4}  {dropped[kind] / pages:.1%}")
