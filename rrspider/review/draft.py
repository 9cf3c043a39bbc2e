"""The fixes file together with the steps that are not saved yet, and the history for undoing."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rrspider.errors import UserError
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.fixes.rule import Change, Rule, edited, parse_rules, read_text, write_text


@dataclass(frozen=True)
class DraftStep:
    """One action of the user's."""

    label: str  # "Renamed text to subtitle"
    template: str
    path: str  # of the field afterwards, as the user sees it; empty for a whole template
    changes: Sequence[Change]
    effect: str = ""  # on the values that the field had
    refines: bool = False  # it adds an example to the step before, and so is no change of its own


@dataclass
class _Saved:
    step: DraftStep
    before: str  # the file's text
    after: str
    inverse: list[Change] = field(default_factory=list)


class Draft:
    """The methods raise `UserError`, and then neither the file nor a step is lost."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.steps: list[DraftStep] = []  # not saved yet
        self._text = read_text(file)
        self._stored = self.fixes = self._parsed(self._text)
        self.undone: list[DraftStep] = []  # that `redo` would add again, the next one last
        self._saved: list[_Saved] = []
        self._seen: dict[tuple[str, str], Rule] = {}  # the file's entries as they were when a step was made over them

    @property
    def unsaved(self) -> int:
        """The number of changes that saving would write."""
        return sum(not step.refines for step in self.steps)

    @property
    def last(self) -> DraftStep | None:
        """The step that `undo` would take back."""
        return self.steps[-1] if self.steps else self._saved[-1].step if self._saved else None

    @property
    def text(self) -> str:
        """The file as it would be saved."""
        return edited(self._text, _changes(self.steps)) if self.steps else self._text

    def add(self, step: DraftStep) -> None:
        self.undone.clear()
        self._add(step)

    def redo(self) -> DraftStep:
        """Add the step that was last undone again, and return it."""
        if not self.undone:
            raise UserError("There is nothing to redo.")
        self._add(step := self.undone.pop())
        return step

    def _add(self, step: DraftStep) -> None:
        for change in step.changes:
            self._seen.setdefault((change.template, change.path), _entry(self._stored, change))
        self.steps.append(step)
        self._update()

    def reload(self) -> str | None:
        """Read the file again. If someone else has edited it, return a message that says what follows from that."""
        text = read_text(self.file)
        if text == self._text:
            return None
        self._stored, self._text = self._parsed(text), text
        self.undone.clear()
        self._update()
        message = f"{self.file} was edited meanwhile, and the tables now show those edits"
        return f"{message} together with your unsaved changes. Check them, then save." if self.steps else f"{message}."

    def save(self) -> None:
        """Write the unsaved steps. It stops once if the file has changed, or if it would replace a new entry."""
        message = self.reload()
        now = {(one.template, one.path): _entry(self._stored, one) for one in _changes(self.steps)}
        if clashes := sorted(path for (template, path), rule in now.items() if rule != self._seen[template, path]):
            self._seen |= now
            message = message or f"{self.file} was edited meanwhile."
            message += f" Saving will replace its new entry for {', '.join(clashes)}."
        if message:
            raise UserError(f"Nothing was saved yet. {message}")
        text, fixes, saved = self._text, self._stored, []
        for step in self.steps:
            inverse = [change._replace(rule=_entry(fixes, change)) for change in step.changes]
            saved.append(_Saved(step, text, edited(text, step.changes), inverse))
            text, fixes = saved[-1].after, fixes.changed(step.changes)
        if saved:
            self._write(text)
        self._saved += saved
        self.steps.clear()
        self._update()

    def undo(self) -> DraftStep:
        """Take back the last step and return it. One that was saved is taken out of the file at once."""
        if self.steps:
            step = self.steps.pop()
        elif self._saved:
            self.reload()
            self._write(self._without(self._saved[-1]))
            step = self._saved.pop().step
        else:
            raise UserError("There is nothing to undo.")
        self.undone.append(step)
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
        touched = {(change.template, change.path) for change in _changes(self.steps)}
        self._seen = {key: rule for key, rule in self._seen.items() if key in touched}


def _changes(steps: Sequence[DraftStep]) -> Iterator[Change]:
    return (change for step in steps for change in step.changes)


def _entry(fixes: Fixes, change: Change) -> Rule:
    return fixes.written(change.template).get(change.path, Rule())
