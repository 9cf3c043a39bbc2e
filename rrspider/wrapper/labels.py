"""Gives each token the label that it is, starts with or follows, so that a value keeps to its label."""

from __future__ import annotations

from rrspider.wrapper.signatures import classes_of
from rrspider.wrapper.template_words import CAPTIONS, PREFIX, TemplateWords, could_be_label
from rrspider.wrapper.tokens import INLINE, INPUT, LABEL, SEPARATORS, TEXT, Token, first_texts

UNKNOWN = "?"  # it looks like a label, and no sample had it as one
LOOKAHEAD = 6  # strings of an element that are searched for a second label
_COLONS = ":："
_MARKS = ":：|-–*•· "


def label_tokens(tokens: list[Token], vocabulary: TemplateWords) -> list[Token]:
    """Return the tokens with their labels. A string such as "Weight: 2 kg" becomes two."""
    if vocabulary.prefixes:
        tokens = [part for token in tokens for part in _split_prefix(token, vocabulary)]
    filled = [_read_own_label(token, vocabulary) for token in tokens]
    _hand_on(tokens, filled)
    return tokens


def _split_prefix(token: Token, vocabulary: TemplateWords) -> tuple[Token, ...]:
    text = token.text
    if not text or not (found := PREFIX.match(text)) or found[1].rstrip() not in vocabulary.prefixes:
        return (token,)
    return Token(LABEL, token.node, f"{found[1]}:", token.spaced), Token(TEXT, token.node, text[found.end() :], True)


def _strength(text: str, vocabulary: TemplateWords) -> tuple[str, bool, bool]:
    """Return the label that a string is or starts with, whether that is strong, and whether it is all of the string."""
    strong = vocabulary.labels.get(text)
    if strong is not None:
        return text.rstrip(": ："), strong, True
    if text[-1] in _COLONS and could_be_label(text):
        name = text.rstrip(": ：")
        return (name, True, True) if name in vocabulary.prefixes else (UNKNOWN, False, True)
    if vocabulary.prefixes and (found := PREFIX.match(text)) and found[1].rstrip() in vocabulary.prefixes:
        return found[1].rstrip(), True, False
    return "", False, False


def _read_own_label(token: Token, vocabulary: TemplateWords) -> bool:
    """Label a token by its own first string. Returns whether it has any content."""
    if token.label:  # its column's header
        return True
    texts = first_texts(token.node, 2) if token.text is None else [token.text]
    if len(texts) > 1 and (
        token.tag in CAPTIONS or not all(text.strip(_MARKS) for text in texts) or _strength(texts[0], vocabulary)[1]
    ):  # only then do the later strings matter
        texts = first_texts(token.node, LOOKAHEAD)
    if len(texts) > 1 and token.tag in CAPTIONS and " ".join(texts) in vocabulary.labels:
        texts = [" ".join(texts)]
    texts = [text for text in texts if text.strip(_MARKS)]
    if not texts:
        return token.tag in ("img", "td", "dd", INPUT) or _holds_input(token)
    label, strong, whole = _strength(texts[0], vocabulary)
    if not label and token.tag in ("th", "dt") and could_be_label(texts[0]):
        label, whole = UNKNOWN, True
    if strong and any(_strength(text, vocabulary)[1] for text in texts[1:]):
        strong = False  # it holds several labelled values, and any may come first
    token.label, token.strong, token.is_label = label, strong, whole and len(texts) == 1
    if token.tag == TEXT and strong:
        token.tag = LABEL
    return True


def _hand_on(tokens: list[Token], filled: list[bool]) -> None:
    """Pass each label to the next value: the rest of its line, the next block and those like it, or each <dd>."""
    giver: Token | None = None
    first: Token | None = None  # the value that got it
    for index, token in enumerate(tokens):
        if token.is_label and not (giver and not first and _is_value(tokens, index, giver)):
            giver, first = token, None
        elif giver is None:
            continue
        elif token.tag in SEPARATORS:
            giver = None if first else giver
        elif (token.strong and not token.is_label) or (first and not _continues(token, first, giver)):
            giver = None
        elif filled[index] and not _is_spacer(tokens, index):
            token.label, token.strong, token.is_label = giver.label, giver.strong, False
            first = first or token


def _continues(token: Token, first: Token, giver: Token) -> bool:
    if first.tag in INLINE:
        return token.tag in INLINE
    looks = [(one.tag, classes_of(one.node.attrs.get("class", ""))) for one in (token, first, giver)]
    return token.tag != "td" and looks[0] == looks[1] != looks[2] and token.label in ("", UNKNOWN)


def _is_spacer(tokens: list[Token], index: int) -> bool:
    """Return whether a token is an empty cell or an icon between a label and its value."""
    token = tokens[index]
    if token.tag not in ("td", "img") or _holds_input(token) or index + 1 == len(tokens) or tokens[index + 1].is_label:
        return False
    return not any(text.strip(_COLONS) for text in first_texts(token.node, 1))


def _is_value(tokens: list[Token], index: int, giver: Token) -> bool:
    """Return whether a usual text that follows a label is its value, the same on most pages, and not the next label."""
    token = tokens[index]
    if token.strong:
        return False
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    return giver.strong or after is None or after.tag in SEPARATORS or (after.is_label and after.tag == giver.tag)


def _holds_input(token: Token) -> bool:
    return token.text is None and any(node.tag in ("input", "select", "textarea") for node in token.node.elements())
