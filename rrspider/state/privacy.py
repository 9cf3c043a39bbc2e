"""Keeps a state folder from the other users of the machine: it may hold pages that only a login opens."""

from __future__ import annotations

import re
import stat
from contextlib import suppress
from pathlib import Path

from rrspider.files import PARTIAL

_OURS = re.compile(rf"(?:state|cache)\.sqlite(?:-\w+)?|lock|credentials\.json|tables-cache\.zip.*|spiders|{PARTIAL}.*")
_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def create_private(file: Path) -> None:
    """Create a file that only its owner can read, if it is missing. SQLite gives its side files the same mode."""
    if not file.exists():
        file.touch(0o600)


def make_private(folder: Path) -> None:
    """Shut others out of our files, and out of the folder unless it holds files of the user's too."""
    with suppress(OSError):  # it is another user's, or on a disk without modes
        entries = list(folder.iterdir())
        ours = [entry for entry in entries if _OURS.fullmatch(entry.name)]
        for path in [folder, *ours] if len(ours) == len(entries) else [one for one in ours if one.is_file()]:
            with suppress(FileNotFoundError):
                if (mode := stat.S_IMODE(path.stat().st_mode)) & _OTHERS:
                    path.chmod(mode & ~_OTHERS)
