"""What the pages of a group have in common, and how a page compares with that."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import log1p, log2
from operator import mul
from typing import Any, NamedTuple

from rrspider.extraction.templates.sketch import ASPECTS, Address, Sketch

SETTLED = 128  # so many pages say all there is to say, and the profile stops changing
NEARLY_ALL = 0.9
RULE = 0.95  # a path on so many of a group's pages is no optional part
MIN_OWN = 3  # paths that each of two groups must have alone, for them to exclude each other
MANY = 5  # labels that so many pages share are those of a form of facts, and no chance
MAX_MARKS = 4000  # of one aspect; beyond it the rarest are forgotten

ALIKE = 0.0  # the affinity from which a page belongs to a group
AKIN = -1.5  # enough for a page or two that would otherwise be a template of their own
UNLIKE = -5.0  # below it there is no doubt that a page is of another kind


class MarkEvidence(NamedTuple):
    """For and against a page's belonging to a group. Most are shares, from 0 to 1."""

    base: float
    strange_paths: float  # of the page's own content, what stands where the group's pages have nothing
    missing_paths: float  # of the group's usual content, what the page lacks
    broken_rules: float  # how many paths it lacks that the group's pages all have (logarithmic)
    shared_fields: float  # how much content they share (logarithmic)
    shared_labels: float  # and how many labels
    other_heading: float  # its `h1` stands elsewhere
    other_body: float  # the site gives its `body` other classes
    other_depth: float
    other_prefix: float  # its name lacks the first word that the group's names all have
    other_suffix: float  # its name ends in a new way, where the group's names have only a few
    other_labels: float  # it lacks labels that the group's pages all have
    other_title: float  # its title lacks words that the group's titles all have
    same_folder: float
    same_series: float  # its address differs from theirs only in numbers
    youth: float  # the group has few pages, and has not yet shown how much they vary


# From a logistic regression on real sites with known page types, then adjusted on whole crawls of them.
WEIGHTS = MarkEvidence(
    base=3.8,
    strange_paths=-4.8,
    missing_paths=-3.6,
    broken_rules=-0.7,
    shared_fields=0.7,
    shared_labels=1.2,
    other_heading=-6.4,
    other_body=-7.0,
    other_depth=-1.3,
    other_prefix=-1.0,
    other_suffix=-2.6,
    other_labels=-1.5,
    other_title=-0.7,
    same_folder=1.4,
    same_series=4.0,
    youth=0.8,
)


class Overlap(NamedTuple):
    shared: float
    missing: float  # from the page, of what nearly all of the group have
    strange: float  # in the page, of what nearly none of the group have

    def share(self, part: float) -> float:
        return part / (part + self.shared + 0.5)


class Marks:
    """How many of a group's pages have each mark of one aspect."""

    def __init__(self, counts: dict[str, int], pages: int, sharpness: int = 4) -> None:
        """Start a profile of marks.

        The higher the `sharpness`, the nearer to all pages a mark must be on for its absence to count.
        """
        self.shares = {
            mark: (share := count / pages, share**sharpness, (1 - share) ** 4) for mark, count in counts.items()
        }
        self.usual = sum(usual for _, usual, _ in self.shares.values())
        self.rules = {mark for mark, count in counts.items() if count >= RULE * pages}
        self._recurring = sum(count for count in counts.values() if count > 1) / pages

    def oddness(self, marks: Collection[str]) -> float:
        """Return how unlikely a rare mark is where each page has one, judged by how seldom the others are new."""
        return self._recurring**2 * min((self.shares.get(mark, (0, 0, 1))[2] ** 2 for mark in marks), default=1)

    def overlap(self, marks: Collection[str], constant: Collection[str] = ()) -> Overlap:
        """Return the overlap of a page's marks with the group's. The `constant` ones count neither for nor against."""
        shared, missing, strange, shares = 0.0, self.usual, 0.0, self.shares
        for mark in marks:
            share, usual, rare = shares.get(mark, (0, 0, 1))
            missing -= usual
            strange += rare
            if mark not in constant:
                shared += share
        return Overlap(shared, max(missing, 0), strange)


class Profile:
    def __init__(self) -> None:
        self.pages = 0
        self._counts: dict[str, Counter[str]] = {aspect: Counter() for aspect in ASPECTS}
        self._constants: dict[str, int] = {}  # the paths whose text has been the same on every page so far
        self._marks: dict[str, Marks] = {}

    def add(self, sketch: Sketch) -> bool:
        """Return whether it has now changed enough to be stored again."""
        if self.pages >= SETTLED:
            return False
        for path, checksum in sketch.paths.items():
            if path not in self._counts["paths"]:
                self._constants[path] = checksum
            elif self._constants.get(path, checksum) != checksum:
                del self._constants[path]
        for counts, marks in zip(self._counts.values(), sketch.marks(), strict=True):
            counts.update(iter(marks))
            if len(counts) > MAX_MARKS:
                self._forget(counts, sorted(counts, key=lambda mark: (counts[mark], mark))[: -MAX_MARKS // 2])
        self.pages += 1
        self._marks = {}
        if self.pages == SETTLED:
            for counts in self._counts.values():
                self._forget(counts, [mark for mark, count in counts.items() if count == 1])
        return self.pages.bit_count() == 1

    def affinity(self, sketch: Sketch) -> float:
        """Return roughly the log odds that the page has this group's template."""
        return float(sum(map(mul, WEIGHTS, self.evidence(sketch))))

    def share_of_folder(self, sketch: Sketch) -> float:
        return sum(self._counts["folder"][mark] for mark in sketch.address.folder) / self.pages

    def has_address(self, sketch: Sketch) -> bool:
        """Return whether the page's address is like those of nearly all the group's pages, whatever it looks like."""
        evidence = self.evidence(sketch)
        return max(evidence.same_folder, evidence.same_series) >= NEARLY_ALL

    def excludes(self, other: Profile) -> bool:
        """Return whether each group always has content that the other lacks, and together more than they share."""
        mine, theirs = self._usual("paths", NEARLY_ALL), other._usual("paths", NEARLY_ALL)
        own = [len(mine - other._usual("paths", 1 - NEARLY_ALL)), len(theirs - self._usual("paths", 1 - NEARLY_ALL))]
        frame = {path for path, _ in self._constants.items() & other._constants.items()}
        return min(own) >= MIN_OWN and sum(own) > len(mine & theirs - frame)

    def usual_sketch(self, utility: str | None) -> Sketch:
        """Return the sketch of a page that has what most of the group's pages have."""
        paths, labels, headings, body, title, *address = (frozenset(self._usual(aspect, 0.5)) for aspect in ASPECTS)
        texts = {path: self._constants.get(path, -1) for path in paths}
        return Sketch(texts, set(labels), set(headings), body, title, Address(*address), utility)

    def _usual(self, aspect: str, share: float) -> set[str]:
        return {mark for mark, count in self._counts[aspect].items() if count > share * self.pages}

    def evidence(self, sketch: Sketch) -> MarkEvidence:
        """Return what the page's marks say of its belonging here.

        A path with the same text on both sides is the site's header or footer, and no evidence of a template.
        """
        if not self._marks:
            self._marks = {
                aspect: Marks(counts, self.pages, 2 if aspect == "paths" else 4)
                for aspect, counts in self._counts.items()
            }
        constant = {path for path, _ in sketch.paths.items() & self._constants.items()}
        paths = self._marks["paths"].overlap(sketch.paths, constant)
        labels, headings, body, title, folder, depth, prefix, _, series = (
            self._marks[aspect].overlap(marks) for aspect, marks in zip(ASPECTS[1:], sketch.marks()[1:], strict=True)
        )
        certainty = (self.pages - 1) / (self.pages + 1)  # that what all its pages have is a rule and no accident
        return MarkEvidence(
            base=1.0,
            strange_paths=paths.share(paths.strange),
            missing_paths=paths.share(paths.missing),
            broken_rules=certainty * log1p(len(self._marks["paths"].rules.difference(sketch.paths))),
            shared_fields=log1p(paths.shared),
            shared_labels=log1p(labels.shared),
            other_heading=headings.share(headings.missing),
            other_body=body.share(body.missing + body.strange),
            other_depth=depth.missing,
            other_prefix=certainty * prefix.missing,
            other_suffix=certainty * self._marks["suffix"].oddness(sketch.address.suffix),
            other_labels=certainty * labels.share(labels.missing),
            other_title=certainty * min(title.missing, 1),
            same_folder=folder.shared,
            same_series=series.shared,
            youth=1 / self.pages,
        )

    def to_json(self) -> dict[str, Any]:
        counts = {aspect: dict(sorted(counts.items())) for aspect, counts in self._counts.items()}
        return {"pages": self.pages, "counts": counts, "constants": dict(self._constants)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Profile:
        profile = cls()
        profile.pages, profile._constants = stored["pages"], dict(stored["constants"])
        profile._counts = {aspect: Counter(stored["counts"][aspect]) for aspect in ASPECTS}
        return profile

    def _forget(self, counts: Counter[str], marks: list[str]) -> None:
        for mark in marks:
            del counts[mark]
            if counts is self._counts["paths"]:
                self._constants.pop(mark, None)


def profile_of(sketches: Iterable[Sketch]) -> Profile:
    profile = Profile()
    for sketch in sketches:
        profile.add(sketch)
    return profile


def outsiders(sketches: Sequence[Sketch]) -> list[int]:
    """Return the places of the pages that lack all the labels that others share, and that those alone would refuse.

    A young group takes in nearly any page with its frame, as a wiki's articles with an infobox do those without.
    """
    counts = Counter(label for sketch in sketches for label in sketch.labels)
    shared = {label for label, count in counts.items() if MANY <= count < len(sketches)}
    known = profile_of(sketch for sketch in sketches if 2 * len(sketch.labels & shared) > len(shared))
    if len(shared) < MANY or known.pages < MANY:
        return []
    return [n for n, sketch in enumerate(sketches) if not sketch.labels & shared and known.affinity(sketch) < ALIKE]


def closest(profiles: Sequence[Profile], sketch: Sketch, least: float = ALIKE) -> int | None:
    """Return the place of the profile that the page belongs to.

    A folder that all of a site's pages are in says nothing.

    Among those that it is like, each doubling of a group's pages counts for one. So a splinter that an odd page
    began does not grow at the cost of the main group.
    """
    everywhere = min((profile.share_of_folder(sketch) for profile in profiles), default=0)
    alike = [
        (affinity + log2(profile.pages), place)
        for place, profile in enumerate(profiles)
        if (affinity := profile.affinity(sketch)) - WEIGHTS.same_folder * everywhere >= least
    ]
    return max(alike)[1] if alike else None
