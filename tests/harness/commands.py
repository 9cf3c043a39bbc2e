"""Running `rrspider` as a user does, in a folder of its own."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SECONDS = 90  # only so that a hang ends
# One test asks for another reactor on purpose.
_DEPRECATION = re.compile(
    r"ScrapyDeprecationWarning(?!: Using a Twisted reactor)"
    r"|rrspider/\S+\.py:\d+: \w*(?:Deprecation|Runtime|Future)Warning"
)


def assert_clean(log):
    """Fail on a traceback, and on a deprecation that Scrapy or our own code warns of."""
    assert "Traceback" not in log and not _DEPRECATION.search(log), log


class Shell:
    def __init__(self, folder):
        self.folder = folder
        self.env = {name: value for name, value in os.environ.items() if not _steers_a_crawl(name)}
        self.env["PYTHONPATH"] = str(ROOT)
        self.env["PYTHONWARNINGS"] = "default::DeprecationWarning"

    def start(self, *words, **options):
        command = [sys.executable, "-m", "rrspider", *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(command, cwd=self.folder, env=self.env, **pipes | options)

    def run(self, *words, status=0, **options):
        """The finished process. It must end with this status, and without a traceback or a warning of ours."""
        process = self.start(*words, **options)
        return self.finish(process, status)

    def finish(self, process, status=0):
        try:
            out, err = process.communicate(timeout=SECONDS)
        finally:
            process.kill()
        assert process.returncode == status, err
        assert_clean(err)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def crawl(self, seeds, *, settings=None, out="items.jsonl", status=0, **arguments):
        return self.run(*crawl_words(seeds, settings=settings, out=out, **arguments), status=status)

    def items(self, name="items.jsonl"):
        path = self.folder / name
        return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []

    def urls(self, name="items.jsonl"):
        return sorted(item["url"] for item in self.items(name))


def crawl_words(seeds, *, settings=None, out="items.jsonl", **arguments):
    words = ["crawl", "site", "-o", out]
    for name, value in ({"seeds": seeds} if seeds else {}).items() | arguments.items():
        words += ["-a", f"{name}={value}"]
    for name, value in (settings or {}).items():
        words += ["-s", f"{name}={value}"]
    return words


def _steers_a_crawl(name):
    return name.lower().endswith("_proxy") or name.startswith(("RRSPIDER_", "SCRAPY_"))
