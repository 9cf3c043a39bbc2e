"""Replaces the files of an exported folder all at once, and leaves the files of others alone.

A stand-in of hard links, with the outcome in it, takes the folder's name while the folder is changed, and then gives it
back. So the folder stays the same one for a shell or a container that is in it, and no file of the user's is moved.
"""

from __future__ import annotations

import ctypes
import errno
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from rrspider.errors import UserError
from rrspider.files import PARTIAL, replaced_file, writing

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2

MANIFEST = ".rrspider-export.json"  # in an exported folder: the files that are ours to replace
FORMAT = 1


@contextmanager
def stood_in_for(folder: Path, outcome: Mapping[str, Path], prefix: str) -> Iterator[Path]:
    """Yield the place where the folder is meanwhile. That is its own if it cannot be exchanged, or has subfolders."""
    try:
        other = Path(mkdtemp(prefix=prefix, dir=folder.parent))
    except OSError:
        yield folder
        return
    linked: dict[str, int] = {}
    try:
        try:
            for name, source in outcome.items():
                os.link(source, other / name, follow_symlinks=False)
                linked[name] = (other / name).lstat().st_ino
            shutil.copymode(folder, other)
            exchange(folder, other)
        except (OSError, NotImplementedError):
            place = folder
        else:
            place = other
        try:
            yield place
        finally:
            if place == other:
                exchange(folder, other)
    finally:
        _dismiss(other, linked, folder)


def exchange(one: Path, other: Path) -> None:
    """Swap two paths in one step. Raises `OSError`."""
    rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None) if os.name == "posix" else None
    if rename is None:
        raise OSError(errno.ENOSYS, "folders cannot be exchanged")
    if rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _dismiss(stand_in: Path, linked: Mapping[str, int], folder: Path) -> None:
    """Remove the stand-in. Only our links are deleted. What someone saved into the stand-in goes to the folder."""
    with suppress(OSError):
        for file in list(stand_in.iterdir()):
            if linked.get(file.name) == file.lstat().st_ino:
                file.unlink()
            else:
                file.replace(folder / file.name)
        stand_in.rmdir()


@contextmanager
def replaced_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to write to. When all its files are complete, they take the place of the last export's."""
    with writing(target):
        real = target.resolve()
        if real.exists() and not real.is_dir():
            raise UserError(f"cannot write {target}: it is a file, not a folder")
        ours = _listed(real)
        real.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=PARTIAL, dir=real if real.exists() else real.parent) as folder:
            draft = Path(folder, "tables")
            draft.mkdir()
            yield draft
            if real.exists():
                _merge(draft, real, ours)
            else:
                _list(draft, {file.name for file in draft.iterdir()})
                draft.rename(real)


def _merge(draft: Path, target: Path, ours: set[str]) -> None:
    """Move the draft's files into the target.

    Tables that are no more are removed, unless they are of another format than today's.
    """
    new = {file.name for file in draft.iterdir()}
    if theirs := sorted(name for name in new - ours if (target / name).exists()):
        raise UserError(f"{target / theirs[0]} is not from an earlier export: move it, or export to another folder")
    suffixes = {Path(name).suffix for name in new}
    stale = {name for name in ours - new if Path(name).suffix in suffixes}
    for name in new & ours:
        with suppress(FileNotFoundError):
            shutil.copymode(target / name, draft / name)
    _list(target, ours | new)  # first, so that the next export can finish what a crash here leaves
    others = (file for file in target.iterdir() if file.name not in stale and not file.name.startswith(PARTIAL))
    outcome = {file.name: file for file in (*others, *draft.iterdir())}
    with stood_in_for(target, outcome, PARTIAL) as folder:
        for name in new:
            (folder / draft.relative_to(target) / name).replace(folder / name)
        for name in stale:
            (folder / name).unlink(missing_ok=True)
    _list(target, (ours | new) - stale)


def _listed(folder: Path) -> set[str]:
    try:
        manifest = json.loads((folder / MANIFEST).read_text("utf-8"))
        if manifest["format"] > FORMAT:
            raise UserError(f"{folder} was exported by a newer rrspider: upgrade rrspider")
        return {name for name in manifest["files"] if Path(name).name == name}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()


def _list(folder: Path, names: set[str]) -> None:
    with replaced_file(folder / MANIFEST) as draft:
        draft.write_text(json.dumps({"format": FORMAT, "files": sorted(names)}, indent=1), "utf-8")
