"""Mean age and freshness under the product's revisit policy and under round-robin, on a simulated clock.

    python benchmarks/revisits.py                                  # a tenth of 5,000 pages a day, for a year
    python benchmarks/revisits.py --plot docs/images/age.svg       # also other budgets

Pages change as Poisson processes, at rates that are log-uniform from twice a day to once in two years. The policy is
told only whether each visit found a change. All pages are of one template, so their templates tell it nothing.
Age and freshness are averaged over continuous time, after the first 90 days.
"""

import argparse
import heapq
import math
import sys
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parent.parent))

from rrspider.crawl.refresh.visits import DAY, Known, Planner, VisitHistory

DAYS, WARM_UP = 365, 90


def by_policy(pages, day, visits):
    policy = Planner(pages)
    return heapq.nlargest(visits, range(len(pages)), key=lambda index: policy.urgency(pages[index], day * DAY))


def round_robin(pages, day, visits):
    return [index % len(pages) for index in range((day - 1) * visits, day * visits)]


def simulate(choose, size, share, seed):
    """Returns the mean age in days and the mean freshness."""
    rng = Random(seed)
    rates = [math.exp(rng.uniform(math.log(1 / 730), math.log(2))) for _ in range(size)]
    stale_from = [rng.expovariate(rate) for rate in rates]
    pages = [Known("page", VisitHistory(), 0.0) for _ in rates]
    aged = stale = 0.0
    for day in range(1, DAYS + 1):
        if day > WARM_UP:
            for since in (day - moment for moment in stale_from if moment < day):
                stale += min(since, 1)
                aged += since - 0.5 if since > 1 else since * since / 2
        for index in choose(pages, day, round(size * share)):
            page, changed = pages[index], stale_from[index] < day
            page.history.add(VisitHistory(1, changed, day - page.seen_at / DAY))
            pages[index] = page._replace(seen_at=day * DAY)
            if changed:
                stale_from[index] = day + rng.expovariate(rates[index])
    samples = size * (DAYS - WARM_UP)
    return aged / samples, 1 - stale / samples


def plot(rows, path):
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(6, 3.6), layout="constrained")
    shares = [100 * share for share, _, _ in rows]
    axes.loglog(shares, [plain[0] for _, _, plain in rows], "o--", color="grey", label="round-robin")
    axes.loglog(shares, [ours[0] for _, ours, _ in rows], "o-", label="rrspider")
    axes.set_xticks(shares, [f"{share:g}%" for share in shares])
    axes.set_yticks(ticks := [0.1, 0.3, 1, 3, 10], map(str, ticks))
    axes.minorticks_off()
    axes.set(xlabel="pages revisited each day", ylabel="mean age (days)")
    axes.legend()
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    rows = []
    for share in (0.02, 0.05, 0.1, 0.2, 0.4) if args.plot else (0.1,):
        ours, plain = (simulate(choose, args.pages, share, args.seed) for choose in (by_policy, round_robin))
        rows.append((share, ours, plain))
        print(
            f"{share:4.0%} a day: mean age {ours[0]:.3f} days, round-robin {plain[0]:.3f}"
            f" ({ours[0] / plain[0] - 1:+.1%}); freshness {ours[1]:.3f}, round-robin {plain[1]:.3f}"
        )
    if args.plot:
        plot(rows, args.plot)


if __name__ == "__main__":
    main()
