"""Why a site gave nothing, or too little."""

from __future__ import annotations

from rrspider.parsing.controls.gates import Gate
from rrspider.state.site_stats import SiteRecord

MOST = 0.8  # of a site's pages: above this share a symptom is the site's and not a page's
NEEDS_SCRIPTS = "an empty shell that needs JavaScript: try -a render=auto"
ADVICE = {
    Gate.LOGIN: "use -a login=URL or -a cookies=FILE",
    Gate.CONSENT: "if you agree, do so in your browser and use -a cookies=FILE",
}


def problem_of(record: SiteRecord) -> str | None:
    """Return the site's problem in a phrase, or None. A site whose seed led to another has none of its own."""
    if record.stopped:
        return f"given up: {record.stopped}"
    if record.pages and record.shells >= MOST * record.pages:
        return NEEDS_SCRIPTS
    for gate, advice in ADVICE.items():
        if record.skipped[gate] > record.templates.total():
            return f"{gate}: {advice}"
    reasons = [reason for reason, _ in record.skipped.most_common() if not reason.startswith("sitemap")]
    if record.templates:
        blocked = sum(count for reason, count in record.skipped.items() if "blocked" in reason)
        return f"blocked on {blocked} of its pages" if blocked > record.templates.total() else None
    if record.pages:
        return next((reason for reason in reasons if reason.startswith("junk")), None)
    if reasons:
        return reasons[0]
    return None if record.moved_to or not record.seed else "the crawl ended before it was fetched"
