"""Names of tables and columns. They come from sites, so they are cut down to letters, digits and underscores."""

from __future__ import annotations

import re
import unicodedata

MAX_BYTES = 60  # three levels of child tables still fit into a file name


def slug(text: str, fallback: str = "field") -> str:
    """
    >>> slug("shop.example/../Größe (cm)"), slug("'; --"), slug("मूल्य")
    ('shop_example_Größe_cm', 'field', 'मूल्य')
    """
    kept = (letter if unicodedata.category(letter)[0] in "LNM" else "_" for letter in text)
    short = re.sub("_+", "_", "".join(kept)).strip("_").encode()[:MAX_BYTES].decode(errors="ignore")
    return short.rstrip("_") or fallback


def table_name(template: str) -> str:
    """A name that SQL takes without quotes. A long host gives way to the template's own name.

    >>> table_name("shop.example/product"), table_name("127.0.0.1:80/product"), table_name("sqlite.org/docs")
    ('shop_example_product', 'site_127_0_0_1_80_product', 'site_sqlite_org_docs')
    """
    site, _, own = template.partition("/")
    name = slug(f"{site[: max(MAX_BYTES - len(own) - 1, MAX_BYTES // 2)]}_{own}", "table")
    return f"site_{name}" if name[0].isdigit() or name.lower().startswith("sqlite_") else name


class Names:
    """Hands out names that differ even to a file system or database that ignores case."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __contains__(self, name: str) -> bool:
        return _folded(name) in self._taken

    def claim(self, wanted: str, limit: int = 200) -> str:
        """The name, with a number if it is taken. A name over the limit loses its middle."""
        name, number = _shortened(wanted, limit), 1
        while name in self:
            number += 1
            name = _shortened(f"{wanted}_{number}", limit)
        self._taken.add(_folded(name))
        return name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _shortened(name: str, limit: int) -> str:
    head = limit * 2 // 5
    return name if len(name) <= limit else f"{name[:head]}~{name[head + 1 - limit :]}"
