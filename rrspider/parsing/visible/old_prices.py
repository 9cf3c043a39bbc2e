"""Moves a struck-out price into an attribute of the price beside it.

A reduced product then has the markup of any other, so the price to pay fills the same slot on every page.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rrspider.parsing.documents import Node
from rrspider.parsing.values.amounts import first_amount, is_reduction
from rrspider.parsing.values.kinds import essence, find_price
from rrspider.parsing.visible.hidden import is_for_screen_readers
from rrspider.parsing.visible.nodes import Child, Copy, class_words, content_of, replace_below, short_texts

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
