"""Turn the model-written texts beside this file into training pages, as JSON Lines on standard output.

A line of KIND.txt is `title | heading | text ¶ more text | link; link`, and a part may be empty. `{site}`, `{domain}`
and `{n}` stand for a made-up name, host and number, and `ǀ` for a vertical bar. Each line is set in several layouts,
the same for good pages as for junk, so that the layout itself teaches nothing.

A junk title has `{site}` for a product's name where it can: the name would condemn every page of that product's manual.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from html import escape
from pathlib import Path
from random import Random

MENU = ["Home", "About", "News", "Shop", "Blog", "Contact", "Help", "Services", "Gallery", "Login", "Terms", "FAQ"]
LAYOUTS = (
    "<h1>{heading}</h1>{text}{links}",
    "<div><h2>{heading}</h2>{text}{links}</div><div>© {site}</div>",
    "<header><nav>{menu}</nav></header><main><h1>{heading}</h1>{text}{links}</main><footer>© {site}</footer>",
)


def pages() -> Iterator[dict[str, object]]:
    for path in sorted(Path(__file__).parent.glob("*.txt")):
        lines = [line for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
        for number, line in enumerate(lines):
            for place, layout in enumerate(LAYOUTS):
                yield {
                    "id": f"{path.stem}{number}.{place}-written",
                    "label": "ok" if path.stem == "ok" else "junk",
                    "kind": path.stem,
                    "source": "model-written",
                    "words_only": True,
                    "html": _page(line, layout, Random(line + layout)),
                }


def _page(line: str, layout: str, rng: Random) -> str:
    name = "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))
    filled = line.format(site=name.title(), domain=f"{name}.{rng.choice(['com', 'net', 'org'])}", n=rng.randrange(9**6))
    title, heading, text, links = [escape(part.strip()).replace("ǀ", "|") for part in f"{filled}||".split("|")[:4]]
    body = layout.format(
        heading=heading,
        text="".join(f"<p>{paragraph}</p>" for paragraph in text.split("¶")),
        links=_links([link for link in links.split("; ") if link]),
        menu=_links(rng.sample(MENU, 6)),
        site=name.title(),
    )
    return f"<!doctype html><html><head><title>{title}</title></head><body>{body}</body></html>"


def _links(texts: list[str]) -> str:
    return "".join(f'<div><a href="/{number}">{text}</a></div>' for number, text in enumerate(texts))


if __name__ == "__main__":
    for page in pages():
        print(json.dumps(page))
