"""Random union-free expressions, and pages drawn from them together with their data."""

from dataclasses import dataclass, field
from itertools import count

from tests.wrapper.pages import Words

LEAVES = ["span", "p", "div", "h3", "em"]
LISTS = [("ul", "li"), ("div", "div"), ("section", "article")]


@dataclass
class Expression:
    kind: str  # pcdata, constant, hook, plus or element
    name: str
    tags: tuple[str, ...] = ()
    parts: list["Expression"] = field(default_factory=list)


class Grammar:
    def __init__(self, seed):
        self.words = Words(seed)
        self.rng = self.words.rng
        self._budget = count()
        self.parts = self._sequence(0)

    def _sequence(self, depth):
        return [self._leaf("pcdata"), *(self._part(depth) for _ in range(self.rng.randint(1, 3)))]

    def _leaf(self, kind):
        return Expression(kind, self.words.word(), (self.rng.choice(LEAVES),))

    def _part(self, depth):
        kinds = ["pcdata", "constant", "hook"] + ["plus", "plus", "element"] * (depth < 2 and next(self._budget) < 3)
        kind = self.rng.choice(kinds)
        if kind == "hook":
            return Expression(kind, "", parts=[self._leaf("pcdata")])
        if kind in ("plus", "element"):
            tags = self.rng.choice(LISTS) if kind == "plus" else ("div",)
            return Expression(kind, self.words.word(), tags, self._sequence(depth + 1))
        return self._leaf(kind)

    def draw(self):
        """A page's body, and for each #PCDATA its values, each with the record numbers that lead to it."""
        values = {}
        return f"<h1>{self.words.name()}</h1>" + self._draw(self.parts, (), values), values

    def _draw(self, parts, address, values):
        return "".join(self._draw_one(part, address, values) for part in parts)

    def _draw_one(self, part, address, values):
        if part.kind == "hook":
            return self._draw(part.parts, address, values) if self.rng.random() < 0.6 else ""
        if part.kind == "plus":
            records = (self._draw(part.parts, (*address, n), values) for n in range(self.rng.randint(1, 4)))
            inner = "".join(f"<{part.tags[1]} class={part.name}>{record}</{part.tags[1]}>" for record in records)
            return f"<{part.tags[0]} class={part.name}s>{inner}</{part.tags[0]}>"
        if part.kind == "element":
            inner = self._draw(part.parts, address, values)
        elif part.kind == "constant":
            inner = f"About {part.name}"
        else:
            inner = self.words.name()
            values.setdefault(part.name, []).append((address, inner))
        return f"<{part.tags[0]} class={part.name}>{inner}</{part.tags[0]}>"


def columns(value, path="", address=(), found=None):
    """An item's data in the form that `draw` gives."""
    found = {} if found is None else found
    if isinstance(value, dict):
        for name, inner in value.items():
            columns(inner, f"{path}.{name}", address, found)
    elif isinstance(value, list):
        for number, inner in enumerate(value):
            columns(inner, path, (*address, number), found)
    elif value is not None:
        found.setdefault(path, []).append((address, value))
    return found
