import json
import random

import pytest

from rrspider.fields import Field
from rrspider.fields.asked import choose, project
from rrspider.fields.value_kinds import KINDS
from rrspider.fields.vocabulary import vocabulary
from rrspider.parsing.documents import parse
from rrspider.wrapper import Model
from tests.wrapper.pages import Words, document


def table(**columns):
    """A column is its values on each page; a name that starts with "text" was not given by the page."""
    fields = [
        Field(name, "position" if name.startswith("text") else "heading" if name == "title" else "label", listed)
        for name, values in columns.items()
        for listed in [isinstance(values[0], list)]
    ]
    return fields, [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def answers(names, page=0, **columns):
    fields, samples = table(**columns)
    return project(samples[page], json.loads(json.dumps(choose(names.split(","), fields, samples))))


TITLES = ["Hob copper kettle", "Ash oak stool", "Hob lantern"]
MONEY = ["£5.00", "£7.50", "£9.00"]
WORDS = ["Alpha", "Beta", "Gamma"]
NUMBERS = ["3", "14", "8"]
DATES = ["2 May 2024", "13 June 2023", "1 March 2022"]


@pytest.mark.parametrize(
    "asked, column, values",
    [
        ("manufacturer", "brand", WORDS),
        ("price", "kaufpreis", MONEY),
        ("Sale Price", "now", MONEY),
        ("price_gbp", "price", MONEY),
        ("company_name", "employer", WORDS),
        ("company", "companyname", WORDS),
        ("postedAt", "date_published", DATES),
        ("num_bedrooms", "beds", NUMBERS),
        ("seller_phone", "telephone", ["020 7946 0001", "020 7946 0002", "020 7946 0003"]),
        ("book_title", "title", TITLES),
        ("species_name", "title", TITLES),
        ("preis", "price", MONEY),
        ("cuisine_type", "cuisine", WORDS),
        ("homepage_url", "web_site", ["http://a.example/", "http://b.example/", "http://c.example/"]),
        ("hull_colour", "color", WORDS),
        ("upc", "upc", WORDS),
    ],
)
def test_a_synonym_is_found(asked, column, values):
    assert answers(asked, template_store=["Top", "Low", "Mid"], **{column: values}) == {asked: values[0]}


@pytest.mark.parametrize(
    "asked, column",
    [
        ("wingspan", "wing_span"),
        ("accreditation", "accredited_by"),
        ("ppg", "points_per_game"),
        ("elevation", "elev"),
        ("hull_length", "length_of_hull"),
        ("berths", "number_of_berths"),
        ("berth_count", "berths"),
        ("draught_m", "draught"),
        ("roast", "roast_level"),
        ("喫水", "喫水"),
    ],
)
def test_a_name_that_the_vocabulary_lacks_is_found(asked, column):
    assert not vocabulary().named(vocabulary().phrase(asked))
    assert answers(asked, title=TITLES, beam=["1", "2", "5"], **{column: NUMBERS}) == {asked: "3"}


@pytest.mark.parametrize(
    "asked, column, values",
    [
        ("price", "shipping_price", MONEY),
        ("price", "you_save", MONEY),
        ("price", "was", MONEY),
        ("shipping_price", "price", MONEY),
        ("salary", "price", MONEY),
        ("mooring_price", "price", MONEY),
        ("phone", "fax", ["020 7946 0001", "020 7946 0002", "020 7946 0003"]),
        ("phone", "text", ["020 7946 0001"] * 3),
        ("date_published", "date_modified", DATES),
        ("author", "author_url", ["http://a.example/1", "http://a.example/2", "http://a.example/3"]),
        ("website", "url", ["http://a.example/1", "http://a.example/2", "http://a.example/3"]),
        ("wingspan", "text", NUMBERS),
        ("isbn_13", "isbn_10", ["030726999X", "0307454541", "1439184305"]),
    ],
)
def test_something_else_is_null(asked, column, values):
    assert answers(asked, title=TITLES, **{column: values}) == {asked: None}


def answers_of_pages(names, documents):
    model = Model.learn(documents)
    samples = [model.read(one).data for one in documents]
    return project(samples[0], choose(names.split(","), model.fields, samples))


def test_unnamed_columns_are_known_by_their_values():
    genres, words = ["Drama", "Comedy", "Horror"], Words(1)
    bodies = [
        f"<h1>Tale {words.name() if n else 'One'}</h1><p>{genres[n % 3]}</p><b>£{5 + n}.00</b>"
        f"<i>box{n}@x{n}.example</i><small>{n + 2} May 2024</small>"
        for n in range(6)
    ]
    found = answers_of_pages("name,email,price,genre", list(map(document, bodies)))
    assert list(found.values()) == ["Tale One", "box0@x0.example", "£5.00", "Drama"]


def test_a_part_of_a_text_is_found_by_its_label_or_unit():
    columns = {
        "text": ["3 beds · 2 baths", "1 bed", "2 beds · 1 bath"],
        "text_2": [["Tenure: Freehold", "Garden: yes"], ["Garden: no"], ["Tenure: Leasehold"]],
        "text_3": ["by Ann Lee", "by Bo Ek", "by Cy Day"],
    }
    names = "bedrooms,bathrooms,tenure,author"
    assert list(answers(names, **columns).values()) == ["3 beds", "2 baths", "Freehold", "Ann Lee"]
    assert list(answers(names, 1, **columns).values()) == ["1 bed", None, None, "Bo Ek"]


def test_other_sites_show_what_an_unknown_name_holds():
    peer = choose(["roast", "altitude"], *table(roast=["Dark", "Light", "Medium"], altitude=["900 masl"] * 3))
    fields, samples = table(text=WORDS, text_2=["Light", "Dark", "Dark"], text_3=["1,200 masl", "8 masl", "70 masl"])
    assert project(samples[0], choose(list(peer), fields, samples)) == {"roast": None, "altitude": None}
    assert project(samples[0], choose(list(peer), fields, samples, [peer])) == {
        "roast": "Light",
        "altitude": "1,200 masl",
    }


def test_a_name_for_a_role_gets_the_column_with_that_role():
    fields, samples = table(price_2=["£1.00", "£2.00", "£3.00"], rent=MONEY)
    fields[1].role = "price"
    assert project(samples[0], choose(["price"], fields, samples)) == {"price": MONEY[0]}


def test_a_role_that_no_column_has_is_not_guessed_from_the_values():
    fields, samples = table(title=TITLES, text=MONEY)
    fields[0].role = "title"
    assert project(samples[0], choose(["price"], fields, samples)) == {"price": None}


def test_a_person_has_a_name_and_a_job_title():
    found = answers("job_title,name", title=["Ann Lee", "Bo Ek", "Cy Day"], position=WORDS)
    assert found == {"job_title": "Alpha", "name": "Ann Lee"}


def test_a_reviewer_is_not_the_author():
    fields, samples = table(by=["Ann Lee", "Bo Ek", "Cy Day"], creator=["Di Fox", "Ed Gray", "Flo Hart"])
    fields[0].hints = ("By", "Customer Reviews")
    assert project(samples[0], choose(["author"], fields, samples)) == {"author": "Di Fox"}


def test_a_model_is_the_title_only_if_nothing_else_is():
    assert answers("model", title=TITLES) == {"model": TITLES[0]}
    assert answers("model", title=TITLES, model=WORDS) == {"model": "Alpha"}
    assert answers("name,model", title=TITLES) == {"name": TITLES[0], "model": None}


def test_a_gap_is_filled_from_a_column_that_never_disagrees():
    columns = {"price": ["£5", None, "£9"], "sale_price": [None, "£3", None], "fee": ["£1", "£1.50", "£2"]}
    assert answers("price", 1, **columns) == {"price": "£3"}


def test_a_list_page_answers_with_its_records_and_a_detail_page_never_does():
    children, rows = table(title=TITLES, price=MONEY)
    fields = [Field("title", "heading"), Field("related", is_list=True, children=children)]
    samples = [{"title": "Jugs", "related": rows}]
    assert project(samples[0], choose(["name", "price"], fields, samples)) == {"name": "Jugs", "price": None}
    listed = choose(["name", "price"], fields, samples, main_list="related")
    assert project(samples[0], listed) == {"name": TITLES, "price": MONEY}


def test_a_category_is_the_last_step_of_the_trail_before_the_page():
    trails = [["Home", "Kitchen", title] for title in TITLES]
    assert answers("category", breadcrumbs=trails) == {"category": "Kitchen"}
    assert answers("category", breadcrumbs=[["Home", word] for word in ("Jugs", "Pots", "Jugs")]) == {
        "category": "Jugs"
    }


def test_a_field_of_records_is_asked_for_with_its_list_s_name():
    children, rows = table(author=["Ann Lee", "Bo Ek", "Cy Day"])
    fields, samples = [Field("reviews", is_list=True, children=children)], [{"reviews": rows}]
    choice = choose(["review_authors", "author"], fields, samples)
    assert project(samples[0], choice) == {"review_authors": ["Ann Lee", "Bo Ek", "Cy Day"], "author": None}


def test_url_is_the_page_s_own():
    fields, samples = table(title=TITLES)
    choice = choose(["url"], fields, samples, urls=[f"http://a.example/{n}" for n in range(3)])
    assert project({}, choice, "http://a.example/9") == {"url": "http://a.example/9"}


def test_a_choice_lasts_until_a_fix_replaces_it():
    earlier = choose(["price"], *table(cost=MONEY))
    fields, samples = table(price=MONEY[::-1], cost=MONEY)
    assert choose(["price"], fields, samples, earlier=earlier) == earlier
    fields[0].origin = "fix"
    assert choose(["price"], fields, samples, earlier=earlier)["price"]["paths"] == ["price"]


def test_any_table_and_any_names_give_exactly_those_keys():
    rng = random.Random(2)
    names = [*vocabulary().concepts, "", "_", "(", "a.b", "3", "name name", "number"]
    texts = [*MONEY, *DATES, *TITLES, "a(: b", "3 (x)", "http://[", "by X (Editor)", "9" * 500, None]
    for _ in range(25):
        columns = {name: rng.choices(texts, k=3) for name in rng.sample(names[:-7], 6)}
        asked = rng.sample(names, 5) + names[-7:][rng.randrange(7) :][:1]
        found = answers(",".join(asked), **columns)
        assert list(found) == list(dict.fromkeys(asked))
        own = [values[0] or "" for values in columns.values()]
        assert all(value is None or any(value in text for text in own) for value in found.values())


def test_each_concept_has_a_known_kind_and_a_name():
    for key, concept in vocabulary().concepts.items():
        assert concept.kind in KINDS, key
        assert concept.names, key


@pytest.mark.parametrize(
    "kind, text, value",
    [
        ("money", "Now 1 299,00 € incl. VAT", "1 299,00 €"),
        ("money", "from £1,200 pcm, bills apart", "£1,200 pcm"),
        ("date", "Knopf (May 25, 2010)", "May 25, 2010"),
        ("date", "vom 3. März 2021", "3. März 2021"),
        ("phone", "Call (505) 266-0550 now", "(505) 266-0550"),
        ("phone", "11/25/2010 02", ""),
        ("year", "Pulp Fiction (1994)", "1994"),
        ("postcode", "1 High St, Leeds LS1 4AP", "LS1 4AP"),
        ("gtin", "4006381333931", "4006381333931"),
        ("gtin", "4006381333932", ""),
        ("duration", "R | 2h 34m | Crime", "2h 34m"),
    ],
)
def test_kinds(kind, text, value):
    assert KINDS[kind].find(text) == value


def test_a_value_is_known_by_the_words_that_introduce_it_in_the_description():
    words = Words(2)
    people = [(words.name(), words.name()) for _ in range(6)]
    pages = [
        f'<meta name=description content="A tale of the sea. Directed by {second}."><h1>{words.name()}</h1>'
        f"<div><b>{first}</b></div><div><i>{second}</i></div>"
        for first, second in people
    ]
    assert answers_of_pages("director", [parse(one) for one in pages]) == {"director": people[0][1]}


def test_values_that_share_a_line_keep_their_meaning_when_one_is_missing():
    columns = {"title": TITLES, "text": ["PG-13 | 2h 34m | Drama", "1h 50m | Comedy", "PG | 1h 31m | Horror"]}
    names = "mpaa_rating,runtime,genre"
    assert list(answers(names, **columns).values()) == ["PG-13", "2h 34m", "Drama"]
    assert list(answers(names, 1, **columns).values()) == [None, "1h 50m", "Comedy"]


def test_a_row_of_specifications_is_found_by_its_name():
    fields = [Field("specs", "class", True, children=[Field("text", "position"), Field("text_2", "position")])]
    pages = [[("Beam", "9 ft"), ("Hull", "Steel")], [("Hull", "Wood")], [("Mast", "30 ft"), ("Hull", "Resin")]]
    samples = [{"specs": [{"text": name, "text_2": value} for name, value in rows]} for rows in pages]
    choice = choose(["hull"], fields, samples)
    assert [project(sample, choice)["hull"] for sample in samples] == ["Steel", "Wood", "Resin"]


def test_an_unlabelled_code_is_the_sku_if_the_address_has_it():
    codes = ["KT-48213", "AB-90455", "ZX-11872"]
    fields, samples = table(title=TITLES, text=["7730-1", "1942-8", "5561-3"], text_2=codes)
    urls = [f"http://a.example/p/{code.lower()}" for code in codes]
    assert project(samples[0], choose(["sku"], fields, samples, urls=urls)) == {"sku": codes[0]}
    assert project(samples[0], choose(["sku"], fields, samples)) == {"sku": None}


def test_the_day_of_the_crawl_is_no_date():
    fields, samples = table(title=TITLES * 2, text=["3 March 2025"] * 3 + ["4 March 2025"] * 3)
    assert project(samples[0], choose(["date"], fields, samples)) == {"date": None}


def test_a_label_may_be_an_abbreviation():
    assert answers("length,wingspan", title=TITLES, lgth=NUMBERS, beam=WORDS) == {"length": "3", "wingspan": None}


def test_a_column_of_the_very_name_beats_a_labelled_synonym():
    fields, samples = table(product_type=["Tool", "Tool", "Toy"], category=["Saws", "Drills", "Kites"])
    fields[1].origin = "kind"
    assert project(samples[0], choose(["category"], fields, samples)) == {"category": "Saws"}
