"""Writes the files that a user keeps: each is replaced whole or not at all, or is appended to line by line."""

from __future__ import annotations

import logging
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from rrspider.errors import UserError

PARTIAL = ".rrspider-partial-"

logger = logging.getLogger(__name__)
BLOCK = 2**16


@contextmanager
def writing(target: Path) -> Iterator[None]:
    """Turn a failure to write into one line."""
    try:
        yield
    except OSError as problem:
        raise UserError(f"cannot write {target}: {problem.strerror or problem}") from None


@contextmanager
def replaced_file(target: Path, is_ours: Callable[[Path], bool] = lambda path: True) -> Iterator[Path]:
    """Give a path to write to. The file takes the target's place if nothing is raised, and if that one `is_ours`."""
    with writing(target):
        real = target.resolve()
        if real.exists() and not real.is_file():
            raise UserError(f"cannot write {target}: it is not a file")
        if real.exists() and real.stat().st_size and not is_ours(real):
            raise UserError(f"{target} is not as rrspider wrote it, and stays: move it, or name another file")
        real.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=PARTIAL, dir=real.parent) as folder:
            draft = Path(folder, real.name)
            yield draft
            if real.exists():
                shutil.copymode(real, draft)
            draft.replace(real)


def is_device(path: Path) -> bool:
    """Return whether the path is a pipe, a terminal or the like, which can't be written again from its start."""
    return path.exists() and not path.is_file()


def try_writing(path: Path) -> None:
    """Raise `UserError` if the file can't be written, and leave it as it is."""
    try:
        existed = path.exists()
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.is_fifo():
            path.open("ab").close()
        if not existed:
            path.unlink()
    except OSError as problem:
        raise UserError(f"cannot write the output {path}: {problem.strerror}") from None


def set_aside(path: Path) -> None:
    """Rename a file to NAME.1. -o promises not to destroy it, and a CSV or JSON file cannot be appended to."""
    if path.is_file() and path.stat().st_size:
        names = (path.with_name(f"{path.name}.{number}") for number in range(1, 10**6))
        backup = next(name for name in names if not name.exists())
        path.rename(backup)
        path.touch()
        shutil.copymode(backup, path)
        logger.warning("%s cannot be appended to, so it is now %s (-O overwrites it instead)", path, backup.name)


def appended_file(path: Path, *, is_ours: bool = False) -> BinaryIO:
    """Open a file to add lines to. Half a line that our crash left is cut off, and another's last line is ended."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file():
        with path.open("r+b") as file:
            end = _end_of_last_line(file)
            file.seek(end)
            start = file.read(8)
            if start and (is_ours or start == b'{"url": '):  # its item comes again
                file.truncate(end)
            elif start:
                file.seek(0, os.SEEK_END)
                file.write(b"\n")
    return path.open("ab")


def _end_of_last_line(file: BinaryIO) -> int:
    for end in range(file.seek(0, os.SEEK_END), 0, -BLOCK):
        start = file.seek(max(end - BLOCK, 0))
        if (found := file.read(end - start).rfind(b"\n")) >= 0:
            return start + found + 1
    return 0
