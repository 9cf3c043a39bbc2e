"""Pages of a translated manual as good training pages, as JSON Lines on standard output.

    python training/junk/manual_pages.py /usr/share/doc/installation-guide-amd64

The folder has a subfolder for each language. The real pages of some languages are mostly junk, and without these the
model would take "the" and "not" in those languages for signs of it.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path

EVERY = 5  # about 25 pages a language teach its common words; more would teach the manual's subject

if __name__ == "__main__":
    for language in sorted(Path(sys.argv[1]).glob("*/")):
        for number, path in enumerate(sorted(language.glob("*.html"))[::EVERY]):
            page = {"id": f"{language.name}.{number}-manual", "label": "ok", "source": "manual"}
            print(json.dumps(page | {"html": path.read_text("utf-8")}))
