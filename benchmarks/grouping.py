"""How well pages are grouped on whole sites: documentation packages of Debian 12, which apt-get downloads.

python benchmarks/grouping.py [FOLDER FOR THE PACKAGES]

Pages come in breadth-first order, and then in a seeded shuffle. Their types are model-labelled, by the rules below.
No wrapper is learnt, which saves minutes and changes no group.
"""

import random
import re
import subprocess
import sys
from collections import Counter, deque
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from unittest.mock import patch
from urllib.parse import unquote, urljoin

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from rrspider.extraction.learning import LearningTask
from rrspider.parsing.documents import parse
from rrspider.wrapper import Model, Reading
from tests.extraction.bench import Bench

ORIGIN = "http://docs.example/"
PAGES = 300  # of a larger site, a seeded sample
LARGEST = 200_000  # bytes of a page

# A type is the first whose pattern is found in the page's path, a line break and its source.
DOXYGEN = {
    "members": r"\A.*-members\.html",
    "source": r"\A.*_source\.html",
    "type": r"\A(class(?!es\.)|struct)",
    "file": r"\A.*_8\w+\.html",
    "directory": r"\Adir_",
}
JAVADOC = {kind: rf"\A.*{kind}" for kind in ("src-html", "class-use", "package-summary", "package-tree", "package-use")}
JAVADOC["class"] = r"\A.*/[A-Z]"
SPHINX = {"index": r"\Agenindex-", "source": r"\A_modules/", "text": r"\A(?!.*(index|contents|search))"}
DOCBOOK = {"reference": '<div class="refentry"', "chapter": '<div class="(chapter|appendix)"', "text": 'class="sect1"'}
SQLITE = {"c": r"\A(c3ref|session)/", "release": r"\Areleaselog/", "syntax": r"\Asyntax/", "text": "fancy_title"}
ASCIIDOC = {"manual": '<body class="manpage', "article": '<body class="article'}
HADDOCK = {"source": r"\Asrc/", "index": r"\Adoc-index-", "module": r"\AData"}
SEEDS = ("index.html", "annotated.html", "files.html", "overview-summary.html", "git.html")

TUNED_ON = {
    "postgresql-doc-15": ("doc/postgresql-doc-15/html", DOCBOOK),
    "libcommons-lang3-java-doc": ("doc/libcommons-lang3-java/api", JAVADOC),
    "git-doc": ("doc/git-doc", ASCIIDOC),
    "python3.11-doc": ("doc/python3.11/html", SPHINX),
    "sqlite3-doc": ("doc/sqlite3", SQLITE),
}
OTHERS = {
    "libglib2.0-doc": ("gtk-doc/html/gio", DOCBOOK),
    "libxerces-c-doc": ("doc/libxerces-c-doc/html/apiDocs-3", DOXYGEN),
    "libjsoncpp-doc": ("doc/libjsoncpp-doc", DOXYGEN),
    "libssh-doc": ("doc/libssh-dev/html", DOXYGEN),
    "junit-doc": ("doc/junit-doc/doc/api", JAVADOC),
    "python-django-doc": ("doc/python-django-doc/html", SPHINX),
    "python-scrapy-doc": ("doc/python-scrapy-doc/html", SPHINX),
    "octave-doc": ("doc/octave/octave.html", {"text": '<div class="(sub)*section"'}),
    "libghc-aeson-doc": ("doc/libghc-aeson-doc/html", HADDOCK),
}


def unpacked(package, cache):
    if not (cache / package).is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "download", package], cwd=scratch, check=True, stdout=sys.stderr)
            subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), cache / package], check=True)
    return cache / package / "usr/share"


def breadth_first(root):
    queue, seen = deque(SEEDS), set(SEEDS)
    while queue:
        path = queue.popleft()
        if not (root / path).is_file():
            continue
        html = (root / path).read_text("utf-8", "replace")
        yield path, html
        for link in dict.fromkeys(re.findall(r"""(?i)<(?:a|area|frame)\s[^>]*?(?:href|src)=["']([^"'#?]*)""", html)):
            target = unquote(urljoin(ORIGIN + path, link)).removeprefix(ORIGIN)
            if target.endswith(".html") and ":" not in target and target not in seen:
                seen.add(target)
                queue.append(target)


def measure(root, types):
    pages = [(path, html) for path, html in breadth_first(root) if len(html) < LARGEST]
    kept = {*range(10), *random.Random(1).sample(range(len(pages)), min(len(pages), PAGES))}
    pages = [page for place, page in enumerate(pages) if place in kept]
    shuffled = random.Random(1).sample(pages, len(pages))
    return f"{len(pages)} pages, {score(dict(pages), types)}; shuffled: {score(dict(shuffled), types)}"


def score(pages, types):
    with TemporaryDirectory() as folder:
        found = Bench(Path(folder)).crawl({ORIGIN + path: html for path, html in pages.items()})
    labelled = [
        (kind, found[ORIGIN + path].template)
        for path, html in pages.items()
        if (kind := next((kind for kind, rule in types.items() if re.search(rule, f"{path}\n{html}")), None))
    ]
    kinds, templates = zip(*labelled, strict=True)
    f1 = 2 * pairs(labelled) / (pairs(kinds) + pairs(templates))
    return f"{len({one.template for one in found.values()})} templates, pairwise F1 {f1:.2f}"


def pairs(labels):
    return sum(count * (count - 1) // 2 for count in Counter(labels).values())


if __name__ == "__main__":
    cache = Path(sys.argv[1]) if sys.argv[1:] else Path(gettempdir(), "rrspider-grouping")
    blank = Model.learn([parse("<h1>Title</h1>")])
    with (
        patch.object(LearningTask, "learn", return_value=blank),
        patch.object(Model, "learn", return_value=blank),
        patch.object(Model, "read", lambda model, document: Reading({})),
    ):
        for title, sites in (("Tuned on", TUNED_ON), ("Not tuned on", OTHERS)):
            print(title)
            for package, (folder, types) in sites.items():
                print(f"  {package}: {measure(unpacked(package, cache) / folder, types)}", flush=True)
