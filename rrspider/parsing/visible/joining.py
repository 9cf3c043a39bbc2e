"""Joins a value that is spread over several elements: a price's sign, whole part and cents, or a date's parts."""

from __future__ import annotations

import re
from functools import lru_cache

from rrspider.parsing.documents import Node
from rrspider.parsing.values.kinds import find_currency, find_date
from rrspider.parsing.values.locales import currency_of
from rrspider.parsing.visible.nodes import Child, Copy, class_words, short_texts

MAX_FRAGMENT = 12  # characters
MAX_VALUE = 24
MAX_CHILDREN = 24
MAX_PIECES = 5

PIECE_TAGS = frozenset("span sup sub small b strong i em big bdi abbr div font data ins".split())  # noqa: SIM905
_CENTS_WORDS = frozenset({"cents", "cent", "decimal", "decimals", "fraction", "pence"})
_SIGN = r"[^\d\s.,|/()%:+-]{1,4}\.?"
_AMOUNT = re.compile(  # "|" stands where one string ends and the next begins
    rf"(?:(?P<before>(?:[A-Z]{{2}}[ |])?{_SIGN})[ |]?)?(?P<whole>\d+(?:[.,' ]\d{{3}})*)"
    rf"(?:(?:\|?(?P<mark>[.,])\|?|[ |]?(?P<between>{_SIGN})\|?|\|)(?P<cents>\d\d)|\|?(?P<dash>[.,][-–]))?"
    rf"(?:(?P<gap>[ |]?)(?P<after>{_SIGN}))?"
)
_EXPONENT = re.compile(r"[^\W\d_]\|(?:\d|[®™])|\d\|(?:st|nd|rd|th|er|e)")


@lru_cache(4096)
def count_pieces(text: str) -> int:
    """Return 1 for a text that may be a piece of a price or a date, and 2 for a currency, which needs a number."""
    if any(map(str.isdigit, text)):
        return 1
    return 2 if currency_of(text.rstrip(".")) or text.endswith(("$", "£", "¥")) else 0


def join_values(node: Node) -> Node:
    """Return `node` with each price or date that its children spell out as one text."""
    if len(node.children) > MAX_CHILDREN or node.tag == "pre":
        return node
    pieces = [_pieces_of(child) for child in node.children]
    filled = [index for index, found in enumerate(pieces) if found != []]
    if sum(bool(found) for found in pieces) < 2:
        return node
    children = list(node.children)
    end = len(filled)
    while end >= 2:
        for start in range(max(end - MAX_PIECES, 0), end - 1):
            run = slice(filled[start], filled[end - 1] + 1)
            is_all = end - start == len(filled)
            if None not in pieces[run] and (text := _value_of(node, run, pieces[run], is_all)):
                has_class = any(isinstance(one, Node) and "class" in one.attrs for one in children[run])
                children[run] = [Copy(node, [text], {"class": "price"}, "span") if has_class and not is_all else text]
                end = start + 1
                break
        end -= 1
    return node if children == node.children else Copy(node, children)


def is_part_of_word(node: Node, before: Child) -> bool:
    """Return whether a <sup> or <sub> belongs to the text before it, as in "85 m²" or "3rd"."""
    if not isinstance(before, str) or len(node.children) != 1 or not isinstance(text := node.children[0], str):
        return False
    return _EXPONENT.fullmatch(f"{before[-1:]}|{text}") is not None


def _pieces_of(child: Child) -> list[str] | None:
    """Return the strings of a child that could be part of a value, or None."""
    if not isinstance(child, str) and child.tag not in PIECE_TAGS:
        return None
    texts = short_texts(child, MAX_VALUE)
    if texts is None or (not isinstance(child, str) and any(one.tag not in PIECE_TAGS for one in child.elements())):
        return None
    return texts


def _value_of(node: Node, run: slice, pieces: list[list[str] | None], is_all: bool) -> str:
    texts = [text for found in pieces for text in found or ()]
    if price := _price_of(texts, node, node.children[run], is_all):
        return price
    date = " ".join(texts).replace(" ,", ",")
    return date if is_all and len(texts) <= MAX_PIECES and find_date(date) == date else ""


def _price_of(texts: list[str], parent: Node, run: list[Child], is_all: bool) -> str:
    found = _AMOUNT.fullmatch("|".join(texts))
    if not found:
        return ""
    before, after = (found["before"] or "").replace("|", " "), found["after"] or found["between"] or ""
    if any(sign and find_currency(sign) != sign for sign in (before, after)) or (found["between"] and found["after"]):
        return ""
    if before and after and not (after.isalpha() and is_all):  # "$5 USD" is one price, and "$5 $" starts the next
        return ""
    whole, cents = found["whole"], found["cents"]
    if cents and not found["mark"] and not _are_cents(texts, parent, run, is_all and bool(before or after)):
        return ""
    if not (before or after or (cents and is_all)):
        return ""
    mark = found["mark"] or ("," if "." in whole or (after and not before and "," not in whole) else ".")
    number = whole + (mark + cents if cents else found["dash"] or "")
    return f"{before}{' ' * before[-1:].isalpha()}{number}{' ' * bool(after)}{after}"


def _are_cents(texts: list[str], parent: Node, run: list[Child], is_lone_amount: bool) -> bool:
    """Return whether two digits without a decimal mark before them are cents, and not a count beside a price."""
    elements = [one for child in run if isinstance(child, Node) for one in child.elements()]
    last = next((one for one in reversed(elements) if re.search(r"(?<!\d)\d\d(?!\d)", one.text())), None)
    if last is None:
        return False
    if not _CENTS_WORDS.isdisjoint(class_words(last)):
        return True
    has_sign = any(map(find_currency, texts))
    if last.tag == "sup":
        return has_sign or "price" in class_words(parent)
    return is_lone_amount and ("price" in class_words(parent) or last.tag == "small" or not texts[0][-1].isdigit())
