"""Runs `rrspider` in forks of a process that has imported it, which saves most of a short command's time."""

import gc
import json
import os
import signal
import subprocess
import sys
import warnings
from importlib import import_module

from tests.harness.commands import ROOT, SECONDS, Shell, assert_clean

AT_START = ("PYTHON", "LC_", "LANG", "SSL_", "TZ")  # variables that an interpreter reads only once
PRELOADED = (
    "rrspider.commands.subcommands.export",
    "rrspider.commands.subcommands.fix",
    "rrspider.commands.subcommands.crawl",
    "rrspider.spiders.refresh",
    "rrspider.spiders.scheduler",
    "rrspider.spiders.extensions",
    "rrspider.middlewares.junk",
    "scrapy.cmdline",
    "twisted.internet.asyncioreactor",
)


class Forker:
    def __init__(self, folder):
        self._streams = folder / "stdout.txt", folder / "stderr.txt"
        self._process = subprocess.Popen(
            [sys.executable, "-m", __name__], cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def run(self, folder, env, words):
        """Return the exit status, the standard output and the standard error."""
        order = [str(folder), env, list(map(str, words)), list(map(str, self._streams))]
        print(json.dumps(order), file=self._process.stdin, flush=True)
        return int(self._process.stdout.readline()), *(path.read_text("utf-8") for path in self._streams)

    def close(self):
        self._process.communicate()


class ForkedShell(Shell):
    def __init__(self, folder, forker):
        super().__init__(folder)
        self._forker = forker
        self._first = dict(self.env)

    def run(self, *words, status=0, **options):
        """Return the finished process. `status` may be several. A new interpreter runs what only its start can show."""
        if options or any(name.startswith(AT_START) for name, _ in self.env.items() - self._first.items()):
            return super().run(*words, status=status, **options)
        code, out, err = self._forker.run(self.folder, self.env, words)
        assert code in (status if isinstance(status, tuple) else (status,)), f"status {code}\n{err}"
        assert_clean(err)
        return subprocess.CompletedProcess(words, code, out, err)


def _preload():
    from scrapy.settings import Settings
    from scrapy.utils.misc import load_object

    from rrspider.junk.model import Counts
    from rrspider.spiders.components import add_components

    for name in PRELOADED:
        import_module(name)
    settings = Settings()
    settings.setmodule("rrspider.settings")
    add_components(settings)
    for name in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS"):
        for path, order in settings.get_component_priority_dict_with_base(name).items():
            if order is not None:
                load_object(path)
    shipped = Counts.shipped()
    Counts.shipped = lambda: shipped


def _command(folder, env, words, streams):
    from rrspider.cli import main

    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), number)
    sys.path[0] = folder
    signal.alarm(SECONDS)
    warnings.simplefilter("default", DeprecationWarning)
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
    gc.freeze()  # else each fork copies the memory that its collector visits
    for line in sys.stdin:
        if not (child := os.fork()):
            status = _command(*json.loads(line))
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
