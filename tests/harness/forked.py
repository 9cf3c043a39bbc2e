"""Runs `rrspider` in forks of a process that has imported it, for tests that need many short commands."""

import json
import os
import signal
import subprocess
import sys
from importlib import import_module

from tests.harness.commands import ROOT, SECONDS, Shell

PRELOADED = (
    "rrspider.commands.subcommands.crawl",
    "rrspider.spiders.refresh",
    "rrspider.spiders.scheduler",
    "rrspider.spiders.extensions.summary",
    "rrspider.middlewares.junk",
    "scrapy.cmdline",
    "twisted.internet.asyncioreactor",
)


class Forker:
    def __init__(self):
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def run(self, folder, env, words):
        """Return the exit status and the standard error."""
        print(json.dumps([str(folder), env, list(map(str, words))]), file=self._process.stdin, flush=True)
        return int(self._process.stdout.readline()), (folder / "stderr.txt").read_text("utf-8")

    def close(self):
        self._process.communicate()


class ForkedShell(Shell):
    def __init__(self, folder, forker):
        super().__init__(folder)
        self._forker = forker

    def run(self, *words, status=0):
        """Return the finished process. `status` may be several."""
        code, err = self._forker.run(self.folder, self.env, words)
        assert code in (status if isinstance(status, tuple) else (status,)), f"status {code}\n{err}"
        assert "Traceback" not in err, err
        return subprocess.CompletedProcess(words, code, "", err)


def _preload():
    from scrapy.settings import Settings
    from scrapy.utils.misc import load_object

    from rrspider.junk.model import Counts

    for name in PRELOADED:
        import_module(name)
    settings = Settings()
    settings.setmodule("rrspider.settings")
    for name in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS"):
        for path, order in settings.getwithbase(name).items():
            if order is not None:
                load_object(path)
    shipped = Counts.shipped()
    Counts.shipped = lambda: shipped


def _command(folder, env, words):
    from rrspider.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    os.dup2(os.open("stderr.txt", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    signal.alarm(SECONDS)
    try:
        main(words)
    except SystemExit as end:
        return end.code or 0
    except BaseException:
        sys.excepthook(*sys.exc_info())
        return 1
    return 0


if __name__ == "__main__":
    _preload()
    for line in sys.stdin:
        if not (child := os.fork()):
            status = _command(*json.loads(line))
            sys.stderr.flush()
            os._exit(status)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
