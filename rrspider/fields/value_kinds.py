"""What values of a kind look like."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from rrspider.parsing.values.kinds import find_currency, find_date, find_price

WHOLE = 0.6  # a match that covers this share of a text is what the text is
MAX_LINE = 200
MAX_SEARCHED = 1000
MIN_PROSE = 60

_N = r"\d+(?:[.,'\u00a0\u202f]\d+| \d{3}\b)*"
_PER_HOUR_OR_YEAR = re.compile(r"(?i)(?:hour|hr|year|yr|annum)$")
_STREET = (
    r"(?i:\b\d+[\w/-]*,? (?:(?:(?-i:[A-Z\d])[\w.'-]* ){1,4}(?:st|street|ave?|avenue|rd|road|blvd|boulevard|dr|drive"
    r"|ln|lane|way|highway|pl|place|sq|square|pkwy|parkway|ct|court|terrace|close|plaza|cir|circle|trail|row|hill|mall"
    r"|crescent|loop|pike|turnpike|expy|fwy|route)|broadway|rue|quai|avenue)\b"
    r"|(?:stra(?:ss|ß)e|str\.|weg|platz|gasse|allee|straat|laan|gatan|vej) \d+"
    r"|\b(?:calle|via|rua|avenida) [\w .]+,? \d+|\bp\.? ?o\.? box \d+)"
)
_NAME_WORD = r"(?:[^\W\da-z_][\w'’.-]*|de|van|von|der|da|di|la|del)"
_PERSON = rf"{_NAME_WORD}(?: {_NAME_WORD}){{1,3}}"
_MEASURE = (
    r"(?i:k?g|gr|m?l|cl|dl|oz|lbs?|cups?|c\.|tbsps?|tsps?|(?:table|tea)spoons?|(?:gram|ounce|pound|clove|can|slice)s?"
    r"|pinch|large|medium|small|el|tl|spsk|tsk|cucharad\w+|cuill\w+|cucchia\w+)"
)
_COOKING = (
    r"(?i:(?:pre)?heat|add|mix|stir|combine|whisk|pour|bake|cook|place|put|remove|serve|bring|cut|chop|drain|season"
    r"|transfer|spread|melt|beat|cover|let|meanwhile|in a \w+)"
)
_SEPARATOR = re.compile(r" [|·•] |\n")
_LINK = re.compile(r"https?://\S+|(?:mailto|tel|javascript):.*")


def is_link(text: str) -> bool:
    return bool(_LINK.fullmatch(text))


def lead_to_other_sites(urls: Sequence[str]) -> bool:
    """Return whether links go to many hosts. Most stay on their site, or go to one partner of it."""
    hosts = {url.split("/")[2] if "://" in url else url for url in urls}
    return len(hosts) * 2 > len(urls) > 1


def segments_of(text: str) -> list[str]:
    """Return the values that share a line.

    >>> segments_of("R | 2h 34m | Crime, Drama")
    ['R', '2h 34m', 'Crime, Drama']
    """
    return _SEPARATOR.split(text) if len(text) <= MAX_LINE else [text]


def _check_digit(text: str) -> bool:
    """Return whether the check digit is right, as in every GTIN, and so in an ISBN of 13 digits."""
    digits = [int(digit) for digit in re.findall(r"\d", text)][::-1]
    return (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 == 0


def _dialable(text: str) -> bool:
    digits = sum(map(str.isdigit, text))
    return 9 <= digits <= 15 and not find_date(text) and not re.match(r"97[89]-|\d+\.\d+$|\d{5}-\d{4}$", text)


@dataclass(frozen=True)
class ValueKind:
    pattern: str | Callable[[str], str]  # or a function that finds one
    proof: float = 0.0  # how sure it makes us when nothing names the column
    lenience: float = 0.35  # how much a fitting name is still worth when the values are of another kind
    cut: bool = False  # it may be cut out of a longer text
    also: str = ""  # what it may look like when a name vouches for it
    check: Callable[[str], bool] | None = None
    links: bool = False

    def find(self, text: str) -> str:
        """Return the first value of this kind in the text."""
        text, pattern = text[:MAX_SEARCHED], self.pattern
        if callable(pattern):
            return value if (value := pattern(text)) and (not self.check or self.check(value)) else ""
        for found in self._compiled.finditer(text):
            if not self.check or self.check(found[0]):
                return found[0]
        return ""

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(str(self.pattern))

    def proves(self, text: str) -> float:
        """Return 1 if the text is such a value, less if it only holds one."""
        value = self.find(text[: MAX_LINE + 1])
        if not value or (is_link(text) and not self.links):
            return 0.0
        length = min(len(text), MAX_LINE)
        return 1.0 if len(value) >= WHOLE * length else 0.85 - length / 400

    def allows(self, text: str) -> float:
        return 1.0 if self.also and not is_link(text) and re.fullmatch(self.also, text) else self.proves(text)


_SHORT = r"(?=.*[^\W\d_]).{1,80}"
_NUMERIC = r"\D{0,30}\d.{0,60}"

FREE_KINDS = frozenset({"", "line", "short", "title"})  # nearly any text is one of these
COUNTED_KINDS = frozenset({"number", "count", "area", "distance", "duration"})  # a unit may name these: "3 beds"
KINDS = {
    "": ValueKind(r"(?s).+"),
    "line": ValueKind(rf"^.{{1,{MAX_LINE}}}$"),
    "short": ValueKind(rf"^{_SHORT}$"),
    "title": ValueKind(rf"^(?=.*[^\W\d_]).{{2,{MAX_LINE}}}$", also=r"\d{1,4}"),
    "prose": ValueKind(rf"(?s)^(?=.{{{MIN_PROSE}}}).+", 0.55, 0.7),
    "step": ValueKind(rf"(?s)^(?:\d\d?\W{{1,2}})?{_COOKING}\b.{{10,}}", 0.8, 0.3, also=r"(?s).{20,}"),
    "ingredient": ValueKind(rf"^[\d¼½¾⅓⅔][\d¼½¾⅓⅔ /.,-]*{_MEASURE} .{{2,100}}", 0.8, also=r"(?s).*[^\W\d_]{3}.*"),
    "number": ValueKind(rf"^{_NUMERIC}$", lenience=0.55),
    "count": ValueKind(r"^(?!\d[.,]\d\d?(?: |$))\D{0,20}\d[\d., ]*[kKM+]?\D{0,25}$"),
    "code": ValueKind(r"^(?=.*\d)[\w./#-]{3,40}$", also=r"(?=.*\d)[\w./# :-]{1,30}|[A-Z_-]{3,20}"),
    "money": ValueKind(find_price, 0.62, cut=True, also=rf"{_N}|(?i:free|gratis)"),
    "wage": ValueKind(find_price, 0.65, 0.6, check=lambda price: bool(_PER_HOUR_OR_YEAR.search(price)), also=_NUMERIC),
    "currency": ValueKind(find_currency, cut=True, also=r"[A-Z]{3}", lenience=0.1),
    "date": ValueKind(partial(find_date, relative=True), 0.62, cut=True, also=r"(?:1[5-9]|20)\d\d(?:-\d\d)?"),
    "year": ValueKind(r"(?<![\d.,$£€-])\b(?:1[5-9]|20)\d\d\b(?![.,]\d)", 0.6, cut=True),
    "clock": ValueKind(r"(?i)\b\d\d?(?:[:h]\d\d(?: ?[ap]\.?m\b)?| ?[ap]m\b)", cut=True),
    "hours": ValueKind(
        r"(?is)^(?:mon|tue|wed|daily|mo\b).{0,30}\d ?(?:[ap]m|:\d\d)? ?(?:-|–|to) ?\d.*", 0.7, also=r"(?s).+"
    ),
    "duration": ValueKind(
        r"(?i)^P[\dDTHMS.]+$|(?:\b\d+ ?(?:h|hrs?|hours?|std|mins?|minut\w+)\b\.? ?)+(?:\d+m\b)?(?<! )(?! ?ago)",
        0.62,
        cut=True,
        also=_NUMERIC,
    ),
    "phone": ValueKind(
        r"(?<![\w.$£€/-])(?:\+\d{1,3}[ .-]?)?(?:\(\d{1,5}\)[ .-]?)?\d{1,5}(?:[ ./-]{1,3}\d{2,8}){1,5}(?![\w,]\d)",
        0.72,
        cut=True,
        also=r"\+?[\d ()./-]{7,20}",
        check=_dialable,
    ),
    "email": ValueKind(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+", 0.8, cut=True, links=True),
    "url": ValueKind(r"^https?://\S+", links=True, lenience=0.1),
    "website": ValueKind(
        r"^(?:https?://|www\.)\S+|^[\w.-]+\.(?:com|org|net|edu|gov|[a-z]{2})(?:/\S*)?$", 0.66, links=True
    ),
    "image": ValueKind(
        r"(?i)^https?://\S*(?:\.(?:jpe?g|png|webp|avif|gif|svg)\b|/im(?:g|age)s?[/.])\S*", 0.62, 0.7, links=True
    ),
    "address": ValueKind(
        rf"^.{{0,40}}?{_STREET}.{{0,100}}$|^\d+ \w.{{5,80}}, [A-Z]{{2}},? \d{{5}}(?:-\d{{4}})?$", 0.72, 0.6
    ),
    "place": ValueKind(
        r"^[A-Z][\w .'-]{1,30}, (?!MD$)[A-Z]{2}\b(?: \d{5})?(?:,? [\w ]{2,15})?$"
        r"|^(?:USA?-)?[A-Z]{2}-[A-Z][a-z][\w .]+$",
        0.66,
        also=_SHORT,
    ),
    "postcode": ValueKind(
        r"\b(?:\d{5}(?:-\d{4})?(?! \w+ (?:St|Ave|Rd)\b)|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d)\b",
        cut=True,
        also=r"\d{4}(?: ?[A-Z]{2})?|\d{3,6}(?:-\d{3,4})?",
    ),
    "person": ValueKind(
        rf"^(?:(?i:by) )?{_PERSON}(?:(?:, | and | & |; ){_PERSON})*$", also=r"(?=.*[^\W\d_])(?:\S+ ?){1,8}+"
    ),
    "organisation": ValueKind(
        r"^\D.{1,60}\b(?:Inc|LLC|Ltd|Limited|GmbH|AG|Corp|Corporation|Company|Co|Group|PLC|LLP|S\.A|B\.V)\b\.?$",
        0.7,
        also=_SHORT,
    ),
    "gtin": ValueKind(r"\b(?:\d{3}-?\d{10}|\d{12}|\d{14})\b", 0.7, cut=True, also=r"\d{8,14}", check=_check_digit),
    "isbn13": ValueKind(r"\b97[89](?:[- ]?\d){10}\b", 0.8, 0.2, cut=True),
    "isbn10": ValueKind(r"(?<![\d-])\d(?:[- ]?\d){8}[- ]?[\dX](?![\d-])", lenience=0.2, cut=True),
    "isbn": ValueKind(r"\b97[89](?:[- ]?\d){10}\b", 0.8, cut=True, also=r"[\d -]{9,12}[\dX]"),
    "doi": ValueKind(r"\b10\.\d{4,9}/\S+", 0.8, cut=True, links=True),
    "vin": ValueKind(r"\b(?=\w*[A-Z])(?=\w*\d)[A-HJ-NPR-Z\d]{17}\b", 0.7, cut=True),
    "rating": ValueKind(
        r"(?i)^\D{0,8}\d(?:[.,]\d+)? ?(?:(?:/|out of|von|sur|de) ?(?:5|10)\b(?: \w+)?|stars?)$|^[★☆]{3,}$",
        0.62,
        also=r"(?i)\d{1,3}(?:[.,]\d+)? ?%?|(?:[\w-]+ )?(?:zero|one|two|three|four|five)|[A-F][+-]?",
    ),
    "certificate": ValueKind(
        r"\b(?:PG-?13|NC-17|TV-(?:MA|14|PG|G|Y7?)|PG|FSK ?\d+|(?<=Rated )[RG]"
        r"|^[RG](?=$| for | \()|^NR$|^(?i:not rated|unrated))\b",
        0.75,
        also=r"(?i)U|1[258]A?|\d\d?\+",
    ),
    "weight": ValueKind(
        rf"(?i)\b{_N} ?(?:kg|lbs?|pounds?|oz|ounces?|grams?)\b\.?", 0.6, cut=True, also=rf"{_N}(?: ?\w{{1,10}}\.?)?"
    ),
    "length": ValueKind(
        r"""\b[4-7] ?(?:'|′|ft\.?) ?\d\d?(?: ?(?:"|″|''|in\b\.?))?|^[4-7]-\d\d?$|^[12][.,]\d\d ?m$""",
        0.6,
        also=_NUMERIC,
    ),
    "area": ValueKind(
        rf"(?i)\b{_N} ?(?:m²|m2|sq\.? ?(?:ft|m)|ft²|square (?:feet|met\w+))(?!\w)", 0.65, 0.55, cut=True, also=_NUMERIC
    ),
    "distance": ValueKind(r"(?i)\b\d{1,3}(?:[., ]?\d{3}|k) ?(?:km|miles|mi)\b", 0.62, cut=True, also=_NUMERIC),
    "engine": ValueKind(
        r"(?i)^.{0,40}(?:\b\d\.\d[ -]?(?:l|lit(?:er|re))\b|\b[VIH]-?(?:4|6|8|10|12)\b|\b\d[ -]cyl).{0,60}$",
        0.6,
        also=r".{1,100}",
    ),
    "consumption": ValueKind(r"(?i)^.{0,30}\d.{0,30}(?:mpg|l ?/ ?100 ?km|km/l|\bhwy).{0,40}$", 0.68, also=_NUMERIC),
}
