"""Turns a page into a few bags of words, one for each part of it, and sees through disguised spelling."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect
from functools import lru_cache
from itertools import chain, groupby, pairwise

from rrspider.junk.style import style_of
from rrspider.junk.visible_text import Outline
from rrspider.parsing.documents import Document

DOMAIN, NUMBER, PRICE = "<domain>", "<number>", "<price>"
MAX_WORD = 24  # longer ones are hashes and addresses

UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # Korean glues its particles
)
_MARKS = "\u0900-\u0963\u0966-\u0dff"  # Indic vowel signs, which are no letters to `re`
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
_WORD = re.compile(rf"[\w@$£€¥{_MARKS}{UNSPACED}]+(?:['.!][\w@$]+)*")
_INVISIBLE = re.compile("[\xad\u0300-\u036f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_DOMAIN = re.compile(r"[\w.]{2,}\.(?:com|net|org|info|biz|xyz|online|site|(?!js|py|md|cc|rs|sh)[a-z]{2})")
_STATUS = re.compile(r"4[0-2]\d|451|5[0-2]\d")
_PRICE = re.compile(r"[$£€¥][\d.]*|[\d.]+[$£€¥]")
_NUMBER = re.compile(r"[\d.]+")
_SENTENCE_END = re.compile(r"[.!?] |[。！？]")
_LATIN = re.compile("[a-z]")
_LOOK_ALIKES = str.maketrans("@$!013457авекмнорстухіѕјԁαβεικνορτυχ", "asioieastabekmhopctyxisjdabeikvoptux", "'.")

Features = dict[str, set[str]]  # part of the page -> its words and pairs of words, each counted once

# Those that a model counts. The whole "text" is for marks, and for the models of version 0.1.
# "keywords" are the title's words that the text repeats, unless the page has a price.
PARTS = ("title", "heading", "lead", "lines", "links", "shape", "style")

MAX_LINE = 200  # characters of a title, a heading or a block that is no prose
HEADINGS = 3
MIN_REPEATS = 3
LEAD_CHARACTERS = 250
LINK_CHARACTERS = 600
_TEXT_STEPS = (40, 150, 400, 900, 1900)
_LINK_STEPS = (1, 30, 150, 600, 2000)
_ELEMENT_STEPS = (8, 25, 80, 250)


def words_of(text: str) -> list[str]:
    """Return lower-case words. A script without spaces gives overlapping pairs of characters.

    >>> words_of("Che\\u200bap VI@GRA: $5 at pills.com, 404 页面不存在")
    ['cheap', 'viagra', '<price>', 'at', '<domain>', '404', '页面', '面不', '不存', '存在']
    """
    words: list[str] = []
    for chunk in text.lower().split():
        if chunk.isalpha() and chunk.isascii():
            words.append(chunk)
        else:
            words += _words_in(chunk) if len(chunk) > MAX_WORD else _cached_words_in(chunk)
    return words


def _words_in(chunk: str) -> tuple[str, ...]:
    chunk = _INVISIBLE.sub("", unicodedata.normalize("NFKC", chunk).lower()).replace("’", "'")
    found = _WORD.findall(_UNSPACED_RUN.sub(_pairs, chunk))
    return tuple(word if word.isascii() and word.isalpha() else _plain(word) for word in found)


_cached_words_in = lru_cache(maxsize=8192)(_words_in)


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join(text[place : place + 2] for place in range(len(text) - 1)) or text} "


def _plain(word: str) -> str:
    return _undisguised(word[: MAX_WORD * 2])[:MAX_WORD]


def _undisguised(word: str) -> str:
    if _NUMBER.fullmatch(word):
        return word if _STATUS.fullmatch(word) else NUMBER
    if _PRICE.fullmatch(word):
        return PRICE
    if not _LATIN.search(word):
        return word
    word = word if "." not in word else word.translate(_LOOK_ALIKES | {ord("."): "."})
    return DOMAIN if _DOMAIN.fullmatch(word) else word.translate(_LOOK_ALIKES)


def features_of(document: Document, *, with_text: bool = True) -> Features:
    """Return the page's parts. The whole text's pairs of words are dear, and few callers need them."""
    outline = Outline(document)
    headings = sorted(outline.headings, key=lambda heading: heading[0])[:HEADINGS]
    start = headings[0][2] if headings else 0
    links = " ".join("".join(outline.links).split())
    lead = " ".join("".join(outline.text[start:]).split())
    text: list[str] = []
    sentences: dict[tuple[str, ...], None] = {}  # each once: one that is shown twice stuffs no keyword
    lines: list[str] = []  # the text without its prose, which junk may have taken from anywhere
    for is_prose, blocks in groupby(outline.blocks(), lambda block: len(block) > MAX_LINE):
        joined = " ".join(blocks)
        for passage in _SENTENCE_END.split(joined) if is_prose else [joined]:
            words = words_of(passage)
            text += words
            if is_prose:
                sentences[tuple(words)] = None
            else:
                lines += words
    title = words_of(document.title[:MAX_LINE])
    return {
        "title": _with_pairs(title),
        "heading": set().union(*(_phrases(text[:MAX_LINE]) for _, text, _ in headings)),
        "lead": _phrases(lead[:LEAD_CHARACTERS]),
        "text": _with_pairs(text) if with_text else set(text),
        "keywords": set() if PRICE in lines else {word for word in title if text.count(word) >= MIN_REPEATS},
        "lines": _with_pairs(lines),
        "links": set(words_of(links[:LINK_CHARACTERS])),
        "shape": _shape(outline, len(links)),
        "style": style_of(document, outline, title, lines, [*chain.from_iterable(sentences)]),
    }


def _phrases(text: str) -> set[str]:
    return _with_pairs(words_of(text))


def _with_pairs(words: list[str]) -> set[str]:
    return {*words, *map(" ".join, pairwise(words))}


def _shape(outline: Outline, linked: int) -> set[str]:
    return {
        _step("text", outline.length, _TEXT_STEPS),
        _step("link text", linked, _LINK_STEPS),
        _step("elements", len(outline.tags), _ELEMENT_STEPS),
    }


def _step(name: str, value: int, steps: tuple[int, ...]) -> str:
    place = bisect(steps, value)
    return f"{name} under {steps[place]}" if place < len(steps) else f"{name} from {steps[-1]}"
