"""`rrspider`: Scrapy's command line with our settings and our commands."""

from __future__ import annotations

import os
import sys
from difflib import get_close_matches

import rrspider
from rrspider.errors import WRONG_ARGUMENT, plain

COMMANDS = {
    "demo": "crawl a generated shop on this machine and show its tables",
    "crawl": "crawl sites into items (crawl site), or find what has changed (crawl refresh)",
    "show": "list the templates, or show one's fields and wrapper",
    "review": "check the tables in your browser, and fix them with a click",
    "report": "write one HTML page about the crawl",
    "export": "write typed tables: CSV, SQLite, Excel or Parquet; or the pages as WARC",
    "fix": "teach, rename or drop a field",
    "extract": "items from saved pages, without the network",
    "junk": "explain or correct the junk filter, or train a model",
}


def main(argv: list[str] | None = None) -> None:
    words = sys.argv[1:] if argv is None else argv
    if not words or words[0] in ("-h", "--help", "help"):
        print(
            "usage: rrspider COMMAND [-h] ...\n", *(f"  {name:8} {does}" for name, does in COMMANDS.items()), sep="\n"
        )
    elif words[0] in ("--version", "version"):
        print(f"rrspider {rrspider.__version__}")
    elif words[0] in COMMANDS:
        _execute(words)
    else:
        nearest = get_close_matches(words[0], COMMANDS, n=1)
        advice = f"did you mean {nearest[0]!r}?" if nearest else f"use one of {', '.join(COMMANDS)}"
        print(plain(f"error: unknown command {words[0]!r}: {advice}"), file=sys.stderr)
        sys.exit(WRONG_ARGUMENT)


def _execute(words: list[str]) -> None:
    from scrapy.cmdline import execute
    from scrapy.settings import Settings

    settings = Settings()
    settings.setmodule("rrspider.settings", "project")
    settings.setdict(_project_settings(), "project")
    try:
        execute(["rrspider", *words], settings)
    except BrokenPipeError:  # as under "| head"
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)


def _project_settings() -> dict[str, object]:
    """Return the RRSPIDER_ settings of the Scrapy project that we run in, so that our commands find its state."""
    from scrapy.utils.project import get_project_settings

    from rrspider._compat import is_in_project

    if not is_in_project():
        return {}
    return {str(name): value for name, value in get_project_settings().items() if str(name).startswith("RRSPIDER_")}
