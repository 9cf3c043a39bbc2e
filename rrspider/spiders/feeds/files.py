"""Prepares the local file of an output, so that nothing that it holds is spoilt."""

from __future__ import annotations

import logging
import os
import shutil
from pathlib import Path

from rrspider.errors import UserError

logger = logging.getLogger(__name__)

LINE_FORMATS = ("jsonlines", "jsonl", "jl")
BLOCK = 2**16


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


def end_last_line(path: Path, *, ours: bool) -> None:
    """Cut off the half line that a crash left: its item comes again. Another's last line only gets its end."""
    if not path.is_file():
        return
    with path.open("r+b") as file:
        size = end = file.seek(0, os.SEEK_END)
        while end:
            start = max(end - BLOCK, 0)
            file.seek(start)
            found = file.read(end - start).rfind(b"\n")
            end = start + found + 1
            if found >= 0:
                break
        if end < size:
            file.seek(end)
            if ours or file.read(8) == b'{"url": ':
                file.truncate(end)
            else:
                file.seek(size)
                file.write(b"\n")
