"""The second half of a template's name: a word that the site itself uses for such pages, where it has one."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count
from urllib.parse import unquote

from rrspider.extraction.templates.roles import Role, utility_of
from rrspider.extraction.templates.sketch import segments_of
from rrspider.parsing.documents import Document
from rrspider.parsing.embedded.jsonld import json_ld
from rrspider.parsing.embedded.microdata import marked_up
from rrspider.parsing.embedded.subject import Headline, is_page, subjects, types_of, with_subjects
from rrspider.parsing.urls.modifiers import action_in

SHARED = 0.7  # of the pages must have a word for it to name them all
LONGEST = 30
LOOKED_AT = 8  # pages whose embedded data is read

_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")
_LANGUAGE = re.compile(r"[a-z]{2}[-_][a-zA-Z]{2}")
_EMPTY_WORDS = frozenset(
    "html htm www web site static content page index default view show detail details main body template "  # noqa: SIM905
    "single container fluid wrapper layout theme cgi bin php ltr rtl the and for with how".split()
)
_LIST_WORDS = frozenset({"list", "listing", "category", "collection", "search", "archive", "tag", "range", "result"})
_FILLER_FOLDERS = frozenset("catalog catalogue shop store wiki node html docs".split())  # noqa: SIM905
_FILLER_LISTS = frozenset("item record row list entry link card result element".split())  # noqa: SIM905


def name_for(
    documents: Sequence[Document],
    role: Role,
    *,
    fields: Sequence[str] = (),
    main_list: str | None = None,
    taken: Container[str] = (),
) -> str:
    """Return a name that is not `taken`, in lower case, safe in a file name and on a command line.

    `fields` are the paths of the template's fields, and `main_list` is one of them.
    """
    if role is Role.UTILITY:
        words = _utility_names(documents)
    else:
        is_list = role is Role.LIST
        found = _list_names(documents, fields, main_list) if is_list else _thing_names(documents, fields)
        words = [word for word in found if 2 < len(word) <= LONGEST and word not in _EMPTY_WORDS]
        if is_list and len(documents) > 1:
            words = [word if word in _LIST_WORDS else f"{word}_list" for word in words]
        words.append("list" if is_list else "page")
        if _is_home(documents):
            words.insert(0, "home")
    numbered = (f"{words[0]}_{number}" for number in count(2))
    return next((word for word in words if word not in taken), None) or next(n for n in numbered if n not in taken)


def _utility_names(documents: Sequence[Document]) -> list[str]:
    kind = min(filter(None, map(utility_of, documents)), default="form")
    words = [word for word in _shared([action_in(document.url) or ""] for document in documents) if word]
    if kind != "form":
        return [*words, kind]
    folders = [word for word in _shared(map(_folders, _paths(documents))) if word not in _FILLER_FOLDERS]
    return [f"{_singular(word)}_form" for word in [*folders[:1], *words] if len(word) <= LONGEST] or [kind]


def _thing_names(documents: Sequence[Document], fields: Sequence[str]) -> Iterator[str]:
    """Yield the most telling first."""
    yield from _shared(map(_subject_types, documents[:LOOKED_AT]))
    yield from _site_words(documents, ["product"] if _has_price(fields, "") else [])


def _list_names(documents: Sequence[Document], fields: Sequence[str], main_list: str | None) -> Iterator[str]:
    listed = (main_list or "").rpartition(".")[2]
    things = ["product"] if _has_price(fields, f"{main_list}.") else []
    if _singular(listed) != listed and _singular(listed) not in _FILLER_LISTS and len(documents) > 1:
        things.append(_singular(listed))
    return _site_words(documents, things)


def _site_words(documents: Sequence[Document], things: list[str]) -> Iterator[str]:
    """Yield the words of the pages' addresses and markup, and `things` after their folders."""
    paths = _paths(documents)
    folders = _shared(map(_folders, paths))
    if len(documents) == 1:
        yield from things
        yield from map(_singular, folders)
        yield from ["_".join(_words(paths[0][-1])[:2])] if paths[0] else []
        return
    yield from (_singular(word) for word in folders if word not in _FILLER_FOLDERS)
    in_names = _shared(words[-1:] + words[:1] for words in (_words("".join(path[-1:])) for path in paths))
    yield from (word for word in in_names[:1] if not folders and word not in _FILLER_LISTS)
    yield from things
    yield from map(_singular, folders)
    yield from in_names
    yield from _shared(_body_words(document) for document in documents)
    yield from _shared([word for kind in one.meta("og:type") for word in _words(kind)[:1]] for one in documents)


def _paths(documents: Sequence[Document]) -> list[list[str]]:
    saved = documents[0].url.startswith("file:")  # its folders are the user's, not the site's
    return [[unquote(one) for one in segments_of(document.url)][-1 if saved else 0 :] for document in documents]


def _is_home(documents: Sequence[Document]) -> bool:
    return len(documents) == 1 and not _paths(documents)[0] and "?" not in documents[0].url


def _has_price(fields: Sequence[str], prefix: str) -> bool:
    names = (path.removeprefix(prefix) for path in fields if path.startswith(prefix))
    return any("price" in name.split("_") for name in names if "." not in name)


def _shared(lists: Iterable[list[str]]) -> list[str]:
    """Return the words that most of the lists have, in the order of their first appearance."""
    kept = list(lists)
    counts = Counter(word for words in kept for word in dict.fromkeys(words))
    return [word for word, pages in counts.items() if pages >= SHARED * len(kept) and word != "website"]


def _subject_types(document: Document) -> list[str]:
    try:
        entities = with_subjects(json_ld(document) + marked_up(document))
        about = [entity for entity in subjects(entities, Headline(document)) if not is_page(entity)]
    except Exception:  # a name is not worth a batch of pages
        return []
    return ["_".join(_words(types_of(entity)[0])) for entity in about[:1]]


def _folders(path: list[str]) -> list[str]:
    """Return the folders' names, the nearest first. A long name is a slug, and says what one page is about."""
    names = (_words(folder) for folder in reversed(path[:-1]) if not _LANGUAGE.fullmatch(folder))
    return ["_".join(words) for words in names if 0 < len(words) <= 2 and not _EMPTY_WORDS.issuperset(words)]


def _body_words(document: Document) -> list[str]:
    attrs = document.body.attrs
    names = [attrs.get("id", ""), *attrs.get("class", "").split()[:2]]
    return ["_".join(word for word in _words(name) if word not in _EMPTY_WORDS) for name in names]


def _words(text: str) -> list[str]:
    """Return the words of a name.

    >>> _words("JobPosting"), _words("über-uns_2")
    (['job', 'posting'], ['über', 'uns'])
    """
    return [word.lower() for word in _WORD.findall(unicodedata.normalize("NFC", text[:200]))]


def _singular(word: str) -> str:
    """Return a word's singular.

    >>> [_singular(word) for word in ("products", "categories", "movies", "news", "press", "classes")]
    ['product', 'category', 'movie', 'news', 'press', 'class']
    """
    if word.endswith(("ss", "us", "is", "news", "series")):
        return word
    return re.sub(r"(?<=ss)es$|s$", "", re.sub(r"(?<=[rtn])ies$", "y", word))
