"""One self-contained page about a crawl."""

from rrspider.export.report.collect import Survey, survey
from rrspider.export.report.render import write_report

__all__ = ["Survey", "survey", "write_report"]
