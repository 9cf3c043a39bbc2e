"""Joins a price or a date that is spread over several elements, and moves a struck-out price beside its current one.

The struck-out one becomes an attribute. A reduced product then has the markup of any other, so the price to pay fills
the same slot on every page.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rrspider.parsing.documents import Node
from rrspider.parsing.values.amounts import first_amount, is_reduction
from rrspider.parsing.values.kinds import essence, find_currency, find_date, find_price
from rrspider.parsing.values.locales import currency_of
from rrspider.parsing.visible.controls import is_for_screen_readers
from rrspider.parsing.visible.nodes import Child, Copy, class_words, content_of, replace_below, short_texts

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

OLD_PRICE = "old-price"  # the attribute's name
MAX_PRICE = 60  # characters of a price with its label
MAX_GROUP = 200  # characters of an element that holds both prices

STRUCK_TAGS = frozenset({"del", "s", "strike"})
_STRUCK_WORDS = frozenset({"strike", "strikethrough", "striked", "through", "linethrough", "crossed"})
_OLD_WORDS = frozenset({"old", "oldprice", "was", "wasprice", "before", "compare", "previous", "original", "rrp"})
_USUAL_WORDS = frozenset({"regular", "list"})  # old only beside a price that is marked as reduced
_SALE_WORDS = frozenset({"sale", "saleprice", "special", "now", "current", "final", "new", "offer", "reduced"})
_OTHER_SUM_WORDS = frozenset({"save", "saving", "savings", "unit", "shipping", "delivery", "installment", "badge"})
_RECORD_TAGS = frozenset({"li", "td", "tr", "article", "section", "body"})
_WAS = r"was|rrp|uvp|statt|vorher|avant|antes|prima|(?:regular|original|old|list|previous) price(?: was)?"
_NOW = r"now(?: only)?|jetzt(?: nur)?|maintenant|ahora|(?:sale|current|special) price(?: is)?"
_CAPTION = re.compile(rf"^\s*(?:(?:{_WAS}|{_NOW})\b:?\s*)+", re.IGNORECASE)
_OTHER_SUM = re.compile(
    r"\b(?:shipping|delivery)\b|^[-−–+]|/ ?\d* ?(?:k?g|m?l|oz|lb)\b",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"(\d+(?:[.,' ]\d{3})*)(?:[.,](\d\d?))?(?!\d)")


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
    sign = f"{before} " if before[-1:].isalpha() else before
    return f"{sign}{number} {after}" if after else sign + number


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


class _PlacedText(NamedTuple):
    text: str
    path: tuple[Node, ...]  # the elements around it, from the group inwards


def is_old_price(node: Node) -> bool:
    """Return whether `node` is one price that is struck out, or that its class calls a former one."""
    words = class_words(node)
    is_named = not words.isdisjoint(_OLD_WORDS) or ("price" in words and not words.isdisjoint(_USUAL_WORDS))
    is_named = is_named and words.isdisjoint(("no", "has", "with"))
    if not (_is_struck(node) or is_named) or node.tag in _RECORD_TAGS - {"li"}:
        return False
    text = " ".join(short_texts(node, MAX_PRICE) or ())
    return bool(price := _price_in(text)) and not any(map(str.isdigit, text.replace(price, "")))


def is_price_group(node: Node) -> bool:
    """Return whether `node` is small enough for the prices in it to be those of one thing."""
    return node.tag != "tr" and short_texts(node, MAX_GROUP) is not None


def ends_price_group(node: Node) -> bool:
    return node.tag in _RECORD_TAGS or any(one.tag in ("h1", "h2", "h3", "h4", "img") for one in node.elements())


def move_old_price(group: Node, old: Node) -> Node | None:
    """Return `group` without `old`, whose price is now an attribute of the current one. None if it has no such."""
    texts = list(_texts(group, ()))
    was = _price_in(old.text())
    place = next((index for index, one in enumerate(texts) if old in one.path), None)
    if place is None:
        return None
    rivals = [index for index in range(len(texts)) if _may_be_current(texts, index, old, was)]
    if not rivals:
        return None
    current = texts[min(rivals, key=lambda index: (not _is_on_sale(texts[index]), abs(index - place - 0.5)))]
    holder = next(one for one in reversed(current.path) if one.tag not in ("ins", "font") or one is group)
    attrs = holder.attrs if first_amount(was) == first_amount(current.text) else {OLD_PRICE: was} | holder.attrs
    removed: dict[Node, list[Child]] = {old: []}
    removed |= {one.path[-1]: [] for one in texts if len(one.path) > 1 and _is_caption(one)}
    marked = Copy(holder, replace_below(holder, removed).children, attrs)
    return _tidy(marked if holder is group else replace_below(group, removed | {holder: [marked]}))


def repeats_price(node: Node, parent: Node) -> bool:
    """Return whether a text for screen readers only repeats or announces a price that stands beside it."""
    text = " ".join(short_texts(node, MAX_PRICE) or ())
    said = essence(find_price(text))
    if not said and not _CAPTION.fullmatch(text):
        return False
    shown = [one for one in parent.children if isinstance(one, str) or not is_for_screen_readers(one)]
    beside = " ".join(text for one in shown[:MAX_PRICE] for text in short_texts(one, MAX_GROUP) or ())
    return said in essence(beside) and any(map(str.isdigit, beside))


def _is_struck(node: Node) -> bool:
    return (
        node.tag in STRUCK_TAGS
        or "line-through" in node.attrs.get("style", "")
        or not _STRUCK_WORDS.isdisjoint(class_words(node))
    )


def _texts(node: Node, above: tuple[Node, ...]) -> Iterator[_PlacedText]:
    path = (*above, node)
    for child in node.children:
        if not isinstance(child, str):
            yield from _texts(child, path)
        elif text := " ".join(child.split()):
            yield _PlacedText(text, path)


def _may_be_current(texts: list[_PlacedText], index: int, old: Node, was: str) -> bool:
    """Return whether this text is a price to pay that is no higher than the old one, and not a saving or a fee."""
    one = texts[index]
    price = _price_in(one.text)
    if not price or old in one.path or first_amount(price) > first_amount(was) or any(map(_is_struck, one.path[1:])):
        return False
    if not find_price(price) and not (find_price(was) == "" and (_is_on_sale(one) or "price" in _words(one))):
        return False
    label = texts[index - 1].text if index and not _price_in(texts[index - 1].text) else ""
    if any(is_reduction(text) or _OTHER_SUM.search(text) for text in (one.text, label)):
        return False
    if not _OTHER_SUM_WORDS.isdisjoint(_words(one)):
        return False
    if any(map(_is_struck, old.elements())):
        return True
    is_lower = first_amount(price) < first_amount(was)
    return is_lower and (_is_on_sale(one) or not _OLD_WORDS.isdisjoint(class_words(old)))


def _words(text: _PlacedText) -> frozenset[str]:
    return frozenset().union(*map(class_words, text.path[1:] or text.path))


def _is_on_sale(text: _PlacedText) -> bool:
    return any(one.tag == "ins" for one in text.path) or not _SALE_WORDS.isdisjoint(_words(text))


def _is_caption(text: _PlacedText) -> bool:
    return len(content_of(text.path[-1])) == 1 and _CAPTION.fullmatch(text.text) is not None


def _tidy(node: Node) -> Node:
    """Return `node` without <ins> around the price, and without the "Was" and "Now" that told the two apart."""
    children: list[Child] = []
    for child in node.children:
        if isinstance(child, str):
            children.append(_CAPTION.sub(" ", child))
        else:
            children += _tidy(child).children if child.tag == "ins" else [_tidy(child)]
    return node if children == node.children else Copy(node, children)


def _price_in(text: str) -> str:
    """Return the text's price, or the text if it is a bare amount with cents."""
    return find_price(text) or (text if (found := _DIGITS.fullmatch(text)) and len(found[2] or "") == 2 else "")
