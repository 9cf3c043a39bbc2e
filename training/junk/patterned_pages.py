"""Print pages in made-up languages as JSON Lines: the classic patterns of spam, and good pages that come near them.

The real pages have few doorways and link lists. No word here is on two pages, so these teach only their style.
"""

from __future__ import annotations

import json
from random import Random

PAGES = 12  # of each pattern


class Writer:
    """Writes one page's body. Each public method is a pattern."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        lengths = [1] * 12 + [rng.randint(2, 4) for _ in range(rng.randint(300, 1500))]
        self._words = [self._word(length) for length in lengths]
        self.title = " ".join(self._word(3) for _ in range(rng.randint(2, 4)))

    def doorway(self) -> str:
        target = f"https://{self._word(4)}.com/go"
        buttons = "".join(f'<p><a href="{target}">{self.title}</a>' for _ in range(self._rng.randint(0, 5)))
        return buttons + "".join(f"<p>{self._prose(3, self._rng.uniform(0.05, 0.3))}" for _ in range(8))

    def link_list(self) -> str:
        texts = [f"{self._rng.choice(self.title.split())} {self._phrase(2)}" for _ in range(self._rng.randint(30, 150))]
        return "".join(f'<a href="https://{self._word(4)}.net/">{text}</a> ' for text in texts)

    def stuffed(self) -> str:
        return f'<p>{self._prose(6, 0.15)}<div style="display:none">{self._prose(20, 0.4)}</div>'

    def article(self) -> str:
        return self._menu() + "".join(f"<p>{self._prose(4, 0.015)}" for _ in range(self._rng.randint(1, 10)))

    def table(self) -> str:
        states = [self._phrase(2) for _ in range(3)]
        cells = [(self._word(3), self._rng.choice(states)) for _ in range(self._rng.randint(10, 100))]
        rows = "".join(f"<tr><td>{name}<td>{self._rng.randrange(999)}<td>{state}" for name, state in cells)
        return f"{self._menu()}<table>{rows}</table>"

    def directory(self) -> str:
        names = [self._word(4) for _ in range(self._rng.randint(10, 60))]
        return self._menu() + "".join(
            f'<li><a href="https://{one}.org/">{one}</a> {self._prose(1, 0)}' for one in names
        )

    def reading_list(self) -> str:
        titles = [self._phrase(self._rng.randint(2, 9)) for _ in range(self._rng.randint(25, 90))]
        return self._menu() + "".join(f'<li><a href="https://{self._word(4)}.com/a">{text}</a>' for text in titles)

    def _menu(self) -> str:
        return "".join(f'<a href="/{n}">{self._phrase(1)}</a> ' for n in range(self._rng.choice((0, 2, 6, 30))))

    def _prose(self, sentences: int, keywords: float) -> str:
        def sentence() -> str:
            return " ".join(self.title if self._rng.random() < keywords else self._phrase(1) for _ in range(11))

        return " ".join(f"{sentence()}." for _ in range(sentences))

    def _phrase(self, length: int) -> str:
        """Return words by Zipf's law."""
        return " ".join(self._words[int(len(self._words) ** self._rng.random()) - 1] for _ in range(length))

    def _word(self, syllables: int) -> str:
        return "".join(self._rng.choice("qxzjwvkgh") + self._rng.choice("aeiouy") for _ in range(syllables))


PATTERNS = {
    "junk": (Writer.doorway, Writer.link_list, Writer.stuffed),
    "ok": (Writer.article, Writer.table, Writer.directory, Writer.reading_list),
}

if __name__ == "__main__":
    for label, patterns in PATTERNS.items():
        for pattern in patterns:
            for name in (f"{pattern.__name__}{number}" for number in range(PAGES)):
                writer = Writer(Random(name))
                html = f"<!doctype html><title>{writer.title}</title><h1>{writer.title}</h1>{pattern(writer)}"
                print(json.dumps({"id": f"{name}-patterned", "label": label, "source": "generated", "html": html}))
