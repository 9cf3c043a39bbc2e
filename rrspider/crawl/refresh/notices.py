"""Reads what a site says in place of a page: that it is missing, or that it is shut for now."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote_plus

from rrspider.crawl.refresh.known_pages import headline
from rrspider.parsing.boilerplate import BOILERPLATE_TAGS
from rrspider.parsing.documents import Document, Node

ALIKE = 0.8  # the share of their words that two copies of one notice have in common
MAX_NOTICE = 800  # characters; in a longer text, "not found" or "sign in" may be about anything
_AROUND = BOILERPLATE_TAGS | {"a", "button", "noscript", "select"}
_WORD = re.compile(r"[^\W\d_]+")
_MISSING = re.compile(
    r"\b(?:error|fehler|erreur|errore?) 4(?:04|10)\b|^4(?:04|10)\b(?![.,]\d)|not found|(?:not|n.t) be found|n.t find"
    r"|(?:not|n.t) exist|no longer (?:available|exists|sold)|has been (?:removed|deleted|discontinued)|has expired"
    r"|nicht gefunden|nicht mehr (?:verfügbar|vorhanden|erhältlich)|existiert (?:leider )?nicht"
    r"|introuvable|non trouv|n.existe (?:pas|plus)|n.est plus disponible|n(?:o|ão) (?:encontrad|existe)|ya no está"
    r"|non trovat|non esiste|non è più|niet gevonden|bestaat niet|nie znaleziono|nie istnieje|nenalezen|hittades inte"
    r"|не найден|не существует|見つかりません|不存在|未找到",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"maintenance|temporar(?:il)?y|try again|back (?:soon|shortly)|overload|too many|went wrong|error (?:has )?occurred"
    r"|(?:server|database) error|\b(?:log|sign)[ _-]?(?:in|on)\b|(?:members|subscribers) only|captcha|access denied"
    r"|wartung|vorübergehend|später erneut|anmelden|temporaire|réessayer|connectez|mantenimiento|más tarde"
    r"|waiting room|in (?:line|the queue)\b|wait time|before you continue|\bconsent\b|we use cookies|warteschlange"
    r"|inici\w+ sesi|manuten|onderhoud|tijdelijk",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Notice:
    """A page's own words, less those that the site's good pages have too, such as a banner or a box to sign in."""

    headline: tuple[str, ...]
    texts: tuple[str, ...]
    asks_password: bool
    words: frozenset[str]

    @classmethod
    def of(cls, document: Document, usual: Document | None = None) -> Notice:
        known = {usual.title, *_texts(usual.body)} if usual else set()
        heads = tuple(text for text in headline(document) if text not in known)
        texts = tuple(text for text in _texts(document.body) if text not in known)
        echoes = _WORD.findall(unquote_plus(document.url).lower())
        words = frozenset(_WORD.findall(" ".join(heads + texts).lower())).difference(echoes)
        return cls(heads, texts, _passwords(document) > (_passwords(usual) if usual else 0), words)

    @property
    def _wording(self) -> tuple[str, ...]:
        return self.headline + (self.texts if sum(map(len, self.texts)) <= MAX_NOTICE else ())

    @property
    def is_headed_missing(self) -> bool:
        return any(map(_MISSING.search, self.headline)) and not any(map(_PASSING.search, self.headline))

    @property
    def is_passing(self) -> bool:
        """Whether it says that the site is shut for now. Under "Not found", "try again later" is only a courtesy."""
        return self.asks_password or (not self.is_headed_missing and any(map(_PASSING.search, self._wording)))

    @property
    def is_missing(self) -> bool:
        return not self.is_passing and any(map(_MISSING.search, self._wording))

    @property
    def digest(self) -> str:
        """The same for two copies of one notice, whatever numbers or parts of its URL each shows."""
        return hashlib.sha256(" ".join(sorted(self.words)).encode()).hexdigest()[:16]

    def is_like(self, other: Notice) -> bool:
        return len(self.words & other.words) >= ALIKE * max(len(self.words | other.words), 1)


def names_a_wall(url: str) -> bool:
    """Return whether an address speaks of a login or of maintenance.

    >>> names_a_wall("http://a.example/?login=required"), names_a_wall("http://maintenance.example/blog-index")
    (True, False)
    """
    return bool(_PASSING.search(unquote_plus(url.split("/", 3)[-1])))


def _texts(node: Node) -> Iterator[str]:
    for child in node.children:
        if isinstance(child, str):
            yield " ".join(child.split())
        elif child.tag not in _AROUND:
            yield from _texts(child)


def _passwords(document: Document) -> int:
    inputs = (node for node in document.body.elements() if node.tag == "input")
    return sum(node.attrs.get("type", "").lower() == "password" for node in inputs)
