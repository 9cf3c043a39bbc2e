"""From text to words, seeing through disguised spelling."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

DOMAIN, NUMBER, PRICE = "<domain>", "<number>", "<price>"
MAX_WORD = 24  # longer ones are hashes and addresses

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Korean glues its particles
)
_MARKS = "\u0900-\u0963\u0966-\u0dff"  # Indic vowel signs, which are no letters to `re`
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_WORD = re.compile(rf"[\w@$£€¥{_MARKS}{_UNSPACED}]+(?:['.!][\w@$]+)*")
_INVISIBLE = re.compile("[\xad\u0300-\u036f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_DOMAIN = re.compile(r"[\w.]{2,}\.(?:com|net|org|info|biz|xyz|online|site|(?!js|py|md|cc|rs|sh)[a-z]{2})")
_STATUS = re.compile(r"4[0-2]\d|451|5[0-2]\d")
_PRICE = re.compile(r"[$£€¥][\d.]*|[\d.]+[$£€¥]")
_NUMBER = re.compile(r"[\d.]+")
_LATIN = re.compile("[a-z]")
_LOOK_ALIKES = str.maketrans("@$!013457авекмнорстухіѕјԁαβεικνορτυχ", "asioieastabekmhopctyxisjdabeikvoptux", "'.")


def words_of(text: str) -> list[str]:
    """Lower-case words. A script without spaces gives overlapping pairs of characters.

    >>> words_of("Che\\u200bap VI@GRA: $5 at pills.com, 404 页面不存在")
    ['cheap', 'viagra', '<price>', 'at', '<domain>', '404', '页面', '面不', '不存', '存在']
    """
    if text.isascii():
        return [word if word.isalpha() else _plain(word) for word in _WORD.findall(text.lower())]
    text = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text).lower()).replace("’", "'")
    found = _WORD.findall(_UNSPACED_RUN.sub(_pairs, text))
    return [word if word.isascii() and word.isalpha() else _plain(word) for word in found]


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join(text[place : place + 2] for place in range(len(text) - 1)) or text} "


def _plain(word: str) -> str:
    return _undisguised(word[: MAX_WORD * 2])[:MAX_WORD]


@lru_cache(maxsize=8192)
def _undisguised(word: str) -> str:
    if _NUMBER.fullmatch(word):
        return word if _STATUS.fullmatch(word) else NUMBER
    if _PRICE.fullmatch(word):
        return PRICE
    if not _LATIN.search(word):
        return word
    word = word if "." not in word else word.translate(_LOOK_ALIKES | {ord("."): "."})
    return DOMAIN if _DOMAIN.fullmatch(word) else word.translate(_LOOK_ALIKES)
