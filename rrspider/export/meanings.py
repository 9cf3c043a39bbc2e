"""What a column's name says about its values."""

from __future__ import annotations

from enum import Enum

from rrspider.parsing.words import split_words


class NameMeaning(Enum):
    CODE = "code"  # digits that are not for adding up
    PRICE = "price"
    QUANTITY = "quantity"


_WORDS = {
    NameMeaning.CODE: "id ids sku upc ean gtin isbn issn asin mpn vin pin iban code codes zip zipcode postcode postal plz "
    "cp cep cap phone telephone tel mobile cell fax telefon telefono teléfono téléphone telefone whatsapp no nr num "
    "number nummer artikelnummer numero numéro número ref reference référence codigo código codice barcode serial "
    "version firmware release build model part identifier section chapter ip account doi",
    NameMeaning.PRICE: "price prices cost fee fare rent salary msrp rrp preis prix precio prezzo preço preco prijs pris "
    "cena hinta ár fiyat harga giá цена ціна 価格 价格 가격",
    NameMeaning.QUANTITY: "count total amount quantity qty population views votes downloads reviews pages mileage "
    "odometer area size weight length height width distance capacity year score points rating stock employees",
}
_MEANINGS = {word: meaning for meaning, words in _WORDS.items() for word in words.split()}


def meaning_of(name: str) -> NameMeaning | None:
    """The last word that we know decides.

    >>> [meaning_of(name).value for name in ("part_number", "number_of_doors", "phone_price", "gtin13")]
    ['code', 'quantity', 'price', 'code']
    """
    words = [word for word in split_words(name) if word.isalpha()]
    if words[:2] in (["number", "of"], ["no", "of"]) or (words[:1] == ["num"] and len(words) > 1):
        return NameMeaning.QUANTITY
    return next((_MEANINGS[word] for word in reversed(words) if word in _MEANINGS), None)
