"""docs/reference.md names the whole public surface, and nothing that is not there."""

import argparse
import re
import subprocess
import sys
from importlib import import_module

import pytest
from scrapy.commands import ScrapyCommand
from scrapy.settings import Settings

import rrspider
from rrspider import cli, defaults, middlewares, pipelines
from rrspider.crawl.options import ARGUMENTS
from rrspider.spiders.refresh import ARGUMENTS as REFRESH_ARGUMENTS
from tests.harness.commands import ROOT

TEXT = (ROOT / "docs/reference.md").read_text("utf-8")


def table(heading):
    """The rows of the first table under the heading, by their first cell."""
    rows = re.search(rf"^## {heading}\n.*?\n\| --- .*?\n(.*?)(?:\n\n|\Z)", TEXT, re.DOTALL | re.MULTILINE)[1]
    cells = [[cell.strip().strip("`") for cell in row.split("|")[1:-1]] for row in rows.splitlines()]
    return {first: rest for first, *rest in cells}


def flags_of(command):
    parser = argparse.ArgumentParser(conflict_handler="resolve")
    command.settings = Settings()
    command.add_options(parser)
    return {action.option_strings[0] for action in parser._actions if action.option_strings}


def test_settings_and_their_defaults():
    assert {name: row[0] for name, row in table("Settings").items()} == {
        name: str(value) for name, value in defaults.ours().items()
    }


def test_arguments():
    assert tuple(table("Arguments")) == tuple(dict.fromkeys([*ARGUMENTS, *REFRESH_ARGUMENTS]))


def test_commands_and_their_options():
    class Plain(ScrapyCommand):
        short_desc = run = None

    commands = {name: import_module(f"rrspider.commands.subcommands.{name}").Command() for name in cli.COMMANDS}
    assert {name: set(re.findall(r"--?\w[\w-]*", row[0])) for name, row in table("Commands").items()} == {
        name: flags_of(command) - flags_of(Plain()) for name, command in commands.items()
    }


def test_stats():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "rrspider").rglob("*.py"))
    stats = re.findall(r'_value\(\s*f?"(rrspider/[\w/]*)(\{?)', source)
    assert set(table("Stats")) == {name + "*" * bool(brace) for name, brace in stats}


def test_public_names():
    names = {f"{module.__name__}.{name}" for module in (rrspider, pipelines, middlewares) for name in module.__all__}
    for kind in (rrspider.Wrapper, rrspider.Page):
        names |= {f"rrspider.{kind.__name__}.{name}" for name in vars(kind) if name[0] != "_" and name not in dir(dict)}
    assert set(table("Python")) == names


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda path: path.name
)
def test_the_docs_name_only_settings_and_files_that_exist(page):
    text = page.read_text("utf-8")
    assert set(re.findall(r"RRSPIDER_[A-Z_]+", text)) <= set(defaults.ours())
    assert [link for link in re.findall(r"\]\((?!http)([^)#]+)", text) if not (page.parent / link).exists()] == []


def test_the_wrapper_loads_without_scrapy_or_scikit_learn():
    code = "import sys; from rrspider import Wrapper; print({'scrapy', 'sklearn', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
