"""Making such a project, and running its spiders."""

import json
import subprocess
import sys
from types import SimpleNamespace

import scrapy

from tests.harness.commands import Shell

HERE = "tests.harness.foreign"
ALONE = {"ITEM_PIPELINES": {"rrspider.pipelines.WrapperPipeline": 300}}
ADDON = {"ADDONS": {"rrspider.Addon": 500}}
OVERWRITE = {"mode": "overwrite"} if scrapy.version_info >= (2, 20) else {"overwrite": True}
SETTINGS = f"""
SPIDER_MODULES = ["{HERE}.spiders"]
EXTENSIONS = {{"{HERE}.components.Probe": 0}}
FEEDS = {{"%(name)s.jsonl": {{"format": "jsonlines", **{OVERWRITE}}}}}
DOWNLOAD_DELAY = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 4
TELNETCONSOLE_ENABLED = REMOTE_CONTROL_ENABLED = COOKIES_ENABLED = False
LOG_LEVEL = "WARNING"
"""


class Project(Shell):
    def configure(self, **settings):
        with (self.folder / "mill" / "settings.py").open("a") as file:
            file.writelines(f"{name} = {value!r}\n" for name, value in settings.items())

    def python(self, *words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, *map(str, words)], cwd=self.folder, env=self.env, **pipes)

    def scrapy(self, *words):
        return self.python("-m", "scrapy", *words)

    def script(self, jobs, **settings):
        """Runs the jobs at once in one process, as a user's script does. Returns its log."""
        return self.finish(self.python("-m", f"{HERE}.script", json.dumps(jobs), json.dumps(settings))).stderr

    def outcome(self, name):
        """The feed of the spider of this name, and what `Probe` saw."""
        probe = json.loads((self.folder / f"{name}.probe").read_text())
        return SimpleNamespace(items=self.items(f"{name}.jsonl"), **probe)


def job(spider, url, *settings, **arguments):
    merged = {name: value for some in settings for name, value in some.items()}
    return {"spider": spider, "settings": merged, "arguments": {"url": url, **arguments}}


def pipelines(**places):
    """The ITEM_PIPELINES for these classes of `components`, and for Ours."""
    paths = {name: f"{HERE}.components.{name}" for name in places} | {"Ours": "rrspider.pipelines.WrapperPipeline"}
    return {"ITEM_PIPELINES": {paths[name]: place for name, place in places.items()}}


def start_project(folder):
    project = Project(folder)
    project.finish(project.scrapy("startproject", "mill", "."))
    with (folder / "mill" / "settings.py").open("a") as file:
        file.write(SETTINGS)
