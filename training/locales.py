"""Write rrspider/data/locales.json: the names of months and currencies, from dateparser and price-parser.

A crawl reads that file because importing the two libraries would take longer than the rest of its start.

    python training/locales.py
"""

import json
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from dateparser.data.languages_info import language_order
from price_parser.parser import CURRENCY_CODES, SAFE_CURRENCY_SYMBOLS

TARGET = Path(__file__).parents[1] / "rrspider/data/locales.json"
MONTHS = "january february march april may june july august september october november december"
OTHER_WORDS = "monday tuesday wednesday thursday friday saturday sunday"


def language(code: str) -> dict[str, object]:
    info = import_module(f"dateparser.data.date_translation_data.{code}").info

    def names(*keys: str) -> str:
        return "|".join(sorted({name.lower() for key in keys for name in info.get(key, ())}))

    return {
        "months": [names(month) for month in MONTHS.split()],
        "weekdays": names(*OTHER_WORDS.split()),
        "fillers": names("skip"),
    }


def main() -> None:
    sources = {name: version(name) for name in ("dateparser", "price-parser")}
    locales = {
        "source": {"libraries": sources, "licence": "BSD-3-Clause; dateparser's names come from the Unicode CLDR"},
        "currency_codes": " ".join(sorted(CURRENCY_CODES)),
        "currency_signs": " ".join(sorted({sign.strip(" .\u200f") for sign in SAFE_CURRENCY_SYMBOLS})),
        "languages": {code: language(code) for code in language_order},  # the most used on the web first
    }
    TARGET.write_text(json.dumps(locales, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
