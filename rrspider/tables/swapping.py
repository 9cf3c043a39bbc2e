"""Changing several files of a folder so that all change at one moment, where the system can exchange two folders.

A stand-in of hard links, with the outcome in it, takes the folder's name while the folder is changed, and then gives it
back. So the folder stays the same one for a shell or a container that is in it, and no file of the user's is moved.
"""

from __future__ import annotations

import ctypes
import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


@contextmanager
def stood_in_for(folder: Path, outcome: Mapping[str, Path], prefix: str) -> Iterator[Path]:
    """Gives the place where the folder is meanwhile. That is its own if it cannot be exchanged, or has subfolders."""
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
    """Raises `OSError`."""
    rename = getattr(ctypes.CDLL(None, use_errno=True), "renameat2", None) if os.name == "posix" else None
    if rename is None:
        raise OSError(errno.ENOSYS, "folders cannot be exchanged")
    if rename(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _dismiss(stand_in: Path, linked: Mapping[str, int], folder: Path) -> None:
    """Only our links are deleted. What someone saved into the stand-in goes to the folder."""
    with suppress(OSError):
        for file in list(stand_in.iterdir()):
            if linked.get(file.name) == file.lstat().st_ino:
                file.unlink()
            else:
                file.replace(folder / file.name)
        stand_in.rmdir()
