"""The fixes file together with the steps that are not saved yet, and the history for undoing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rrspider.errors import UserError
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.file import Change, edited, parse_rules, read_text, write_text
from rrspider.extraction.fixes.rule import Rule


class Example(NamedTuple):
    page: int  # the id of a stored page
    value: str  # empty if the page has no such value
    node: int | None = None  # the element that was clicked, by its place among the page's elements


@dataclass(frozen=True)
class Step:
    """One action of the user's."""

    label: str  # "Renamed text to subtitle"
    template: str
    path: str  # of the field afterwards, as the user sees it; empty for a whole template
    changes: Sequence[Change]
    examples: Sequence[Example] = ()
    refines: bool = False  # it adds an example to the step before, and so is no change of its own


@dataclass
class _Saved:
    step: Step
    before: str  # the file's text
    after: str
    inverse: list[Change] = field(default_factory=list)


class Draft:
    """The methods raise `UserError`, and then neither the file nor a step is lost."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.steps: list[Step] = []  # not saved yet
        self._text = read_text(file)
        self._stored = self.fixes = self._parsed(self._text)
        self._saved: list[_Saved] = []

    @property
    def unsaved(self) -> int:
        """The number of changes that saving would write."""
        return sum(not step.refines for step in self.steps)

    @property
    def last(self) -> Step | None:
        """The step that `undo` would take back."""
        return self.steps[-1] if self.steps else self._saved[-1].step if self._saved else None

    @property
    def text(self) -> str:
        """The file as it would be saved."""
        return edited(self._text, _changes(self.steps)) if self.steps else self._text

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self._update()

    def before_last_change(self) -> Fixes:
        """Return the fixes without the last unsaved change, and without the steps that refined it."""
        start = max(number for number, step in enumerate(self.steps) if not step.refines)
        return self._stored.changed(_changes(self.steps[:start]))

    def reload(self) -> str | None:
        """Read the file again. If someone else has edited it, return a message that says what follows from that."""
        text = read_text(self.file)
        if text == self._text:
            return None
        earlier, self._stored, self._text = self._stored, self._parsed(text), text
        self._update()
        message = f"{self.file} was edited meanwhile, and the tables now show those edits"
        if not self.steps:
            return f"{message}."
        both = {one.path for one in _changes(self.steps) if _entry(earlier, one) != _entry(self._stored, one)}
        clash = f" Saving will replace its new entry for {', '.join(sorted(both))}." if both else ""
        return f"{message} together with your unsaved changes.{clash} Check them, then save."

    def save(self) -> None:
        """Write the unsaved steps, unless the file is no longer the one that they were previewed on."""
        if message := self.reload():
            raise UserError(f"Nothing was saved yet. {message}")
        text, fixes, saved = self._text, self._stored, []
        for step in self.steps:
            inverse = [change._replace(rule=_entry(fixes, change), comment="") for change in step.changes]
            saved.append(_Saved(step, text, edited(text, step.changes), inverse))
            text, fixes = saved[-1].after, fixes.changed(step.changes)
        if saved:
            self._write(text)
        self._saved += saved
        self.steps.clear()
        self._update()

    def undo(self) -> Step:
        """Take back the last step and return it. One that was saved is taken out of the file at once."""
        if self.steps:
            step = self.steps.pop()
        elif self._saved:
            self.reload()
            self._write(self._without(self._saved[-1]))
            step = self._saved.pop().step
        else:
            raise UserError("There is nothing to undo.")
        self._update()
        return step

    def _without(self, saved: _Saved) -> str:
        if self._text == saved.after:
            return saved.before
        if edits := [one.path for one in saved.step.changes if _entry(self._stored, one) != one.rule]:
            raise UserError(f"The entry for {edits[0]} in {self.file} was edited meanwhile: undo it there.")
        return edited(self._text, saved.inverse)

    def _write(self, text: str) -> None:
        stored = self._parsed(text)
        write_text(self.file, text)
        self._stored, self._text = stored, text

    def _parsed(self, text: str) -> Fixes:
        return Fixes(parse_rules(text, self.file), self.file)

    def _update(self) -> None:
        self.fixes = self._stored.changed(_changes(self.steps))


def _changes(steps: Sequence[Step]) -> Iterator[Change]:
    return (change for step in steps for change in step.changes)


def _entry(fixes: Fixes, change: Change) -> Rule:
    return fixes.written(change.template).get(change.path, Rule())
