"""One self-contained page about a crawl."""

from rrspider.report.page import write_report
from rrspider.report.survey import Survey, survey

__all__ = ["Survey", "survey", "write_report"]
