"""Writes rrspider/data/nouns.txt: the words that a class must be made of to name a column.

python training/fields/nouns.py /usr/share/dict/american-english-small    # Debian's wamerican-small
"""

import sys
from pathlib import Path

TARGET = Path(__file__).resolve().parents[2] / "rrspider" / "data" / "nouns.txt"
NOTICE = """\
# Common English nouns, taken from SCOWL (size 35) by training/fields/nouns.py.
# Copyright 2000-2011 by Kevin Atkinson. Permission to use, copy, modify, distribute and sell these word lists, the
# associated scripts, the output created from the scripts, and its documentation for any purpose is hereby granted
# without fee, provided that the above copyright notice appears in all copies and that both that copyright notice and
# this permission notice appear in supporting documentation. Kevin Atkinson makes no representations about the
# suitability of this array for any purpose. It is provided "as is" without express or implied warranty.
"""

if __name__ == "__main__":
    words = set(Path(sys.argv[1]).read_text("utf-8").split())
    nouns = [word for word in words if f"{word}'s" in words and word.isascii() and word.islower() and len(word) > 2]
    TARGET.write_text(NOTICE + "".join(f"{noun}\n" for noun in sorted(nouns)), "utf-8")
