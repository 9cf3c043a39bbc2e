"""The stored templates, each as JSON with its wrappers."""

from __future__ import annotations

import sqlite3
from typing import Any

from rrspider.state.compression import pack_json, unpack_json


class TemplateStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def sites(self) -> list[str]:
        return [site for (site,) in self._db.execute("SELECT DISTINCT site FROM templates ORDER BY site")]

    def load(self, site: str) -> dict[str, Any]:
        """Return the site's templates by name, the oldest first."""
        rows = self._db.execute("SELECT name, json FROM templates WHERE site = ? ORDER BY rowid", (site,))
        return {name: unpack_json(packed) for name, packed in rows}

    def save(self, site: str, name: str, template: object) -> None:
        self._db.execute(
            "INSERT INTO templates VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET json = excluded.json",
            (site, name, pack_json(template)),
        )

    def delete(self, site: str, name: str) -> None:
        self._db.execute("DELETE FROM templates WHERE site = ? AND name = ?", (site, name))
