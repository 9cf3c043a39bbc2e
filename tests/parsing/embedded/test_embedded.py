import json
import random

import pytest

from rrspider.parsing.documents import Reader, parse
from rrspider.parsing.embedded import embedded_data

URL = "https://shop.example/p/1"
KETTLE = {
    "@type": "Product",
    "name": "Copper kettle",
    "sku": "K-1",
    "brand": {"@type": "Brand", "name": "Hob"},
    "image": ["/1.jpg", "/2.jpg"],
    "offers": {"price": "51.70", "priceCurrency": "GBP", "availability": "https://schema.org/InStock"},
}


def script(value):
    return f'<script type="application/ld+json">{value if isinstance(value, str) else json.dumps(value)}</script>'


def read(head="", body="<h1>Copper kettle</h1>"):
    return embedded_data(parse(f"<html><head>{head}</head><body>{body}</body></html>", URL))


def test_a_product_gives_plain_fields_with_the_important_first():
    assert list(read(script(KETTLE)).items()) == [
        ("title", "Copper kettle"),
        ("price", "51.70"),
        ("currency", "GBP"),
        ("brand", "Hob"),
        ("sku", "K-1"),
        ("availability", "InStock"),
        ("image", "https://shop.example/1.jpg"),
    ]


LISTED = {"price": "60", "priceType": "https://schema.org/StrikethroughPrice"}


@pytest.mark.parametrize(
    "offers, old",
    [
        ({"priceSpecification": [LISTED, {"price": "45", "validForMemberTier": "Gold"}, {"price": "50"}]}, "60"),
        ({"price": "50", "priceSpecification": LISTED}, "60"),
        ({"offers": [{"price": "70"}, {"price": "50"}], "lowPrice": "50"}, None),
        ({"priceSpecification": {"price": "50", "priceType": "ListPrice"}}, None),
        ({"@id": "#offer"}, "60"),
    ],
)
def test_the_price_is_what_anyone_pays_now(offers, old):
    named = {"@type": "Offer", "@id": "#offer", "priceSpecification": [LISTED, {"price": "50"}]}
    data = read(script([KETTLE | {"offers": offers}, named]))
    assert (data["price"], data.get("old_price")) == ("50", old)


def test_an_offer_may_hold_its_product():
    data = read(script({"@type": "Offer", "price": "50", "itemOffered": {"@type": "Product", "name": "Copper kettle"}}))
    assert data == {"title": "Copper kettle", "price": "50"}


def test_microdata_may_start_at_the_root_and_a_meta_tag_may_have_two_names():
    html = (
        '<html itemscope itemtype="https://schema.org/Book"><meta name="image" property="og:image" content="/1.jpg">'
        '<h1 itemprop="name">Tides</h1><span hidden itemprop="isbn">0140449132</span>'
    )
    assert embedded_data(parse(html, URL)) == {
        "title": "Tides",
        "isbn": "0140449132",
        "image": "https://shop.example/1.jpg",
    }


def test_a_page_without_embedded_data_gives_nothing():
    assert read("<title>Kettle</title><script>var a = {name: 'x'}</script>") == {}


def test_a_graph_is_joined_and_the_site_is_left_out():
    graph = [
        {"@type": "WebSite", "name": "Hob", "description": "Our site"},
        {"@type": "Organization", "name": "Hob Ltd", "telephone": "555"},
        {"@type": "Article", "headline": "Our best soup yet", "datePublished": "2024-01-02"},
        {"@type": "Person", "@id": "#ann", "name": "Ann"},
        {"@type": "Recipe", "name": "Soup", "author": {"@id": "#ann"}},
    ]
    data = read(script({"@graph": graph}), "<h1>Our best soup yet</h1>")
    assert data == {"title": "Soup", "author": "Ann", "date_published": "2024-01-02"}


def test_references_may_form_a_circle():
    offer = {"@type": "Offer", "@id": "#o", "price": "5", "review": {"@id": "#r"}}
    review = {"@type": "Review", "@id": "#r", "author": "Ann", "offers": {"@id": "#o"}}
    data = read(script([offer, review, {**KETTLE, "offers": {"@id": "#o"}, "review": {"@id": "#r"}}]))
    assert (data["price"], data["reviews"]) == ("5", [{"author": "Ann"}])


def test_a_business_is_the_subject_only_of_its_own_page():
    place = {"@type": "Restaurant", "name": "Luigi", "address": {"streetAddress": "1 High St", "postalCode": "01234"}}
    assert read(script(place), "<h1>Terms</h1>") == {}
    assert read(script(place), "<h1>Luigi</h1>") == {
        "name": "Luigi",
        "address": "1 High St, 01234",
        "street": "1 High St",
        "postal_code": "01234",
    }


def test_a_related_product_is_not_the_subject():
    other = {**KETTLE, "name": "Teapot", "sku": "T-9", "color": "red"}
    data = read(script([other, KETTLE]))
    assert data["sku"] == "K-1" and "color" not in data


def test_sizes_are_variants_and_none_lends_the_product_its_code():
    sizes = [{**KETTLE, "sku": f"K-1-{size}"} for size in "SL"]
    for described in (sizes, {"@type": "ProductGroup", "name": "Copper kettle", "hasVariant": sizes}):
        data = read(script(described))
        assert [one["sku"] for one in data["variants"]] == ["K-1-S", "K-1-L"]
        assert data["price"] == "51.70" and "sku" not in data


def test_a_list_page_gives_its_members():
    members = [{"@type": "ListItem", "item": {**KETTLE, "name": f"Pot {n}", "url": f"/p/{n}"}} for n in range(3)]
    data = read(script({"@type": "ItemList", "itemListElement": members}), "<h1>Pots</h1>")
    assert list(data) == ["items"]
    assert [(one["title"], one["url"]) for one in data["items"]][2] == ("Pot 2", "https://shop.example/p/2")


@pytest.mark.parametrize(
    "steps",
    [
        ["Chop.", "Stir."],
        "<ol><li>Chop.</li><li>Stir.</li></ol>",
        [{"@type": "HowToStep", "name": "1", "text": "Chop."}, {"@type": "HowToStep", "text": "Stir."}],
        {"@type": "HowToSection", "itemListElement": [{"text": "Chop."}, "Stir."]},
    ],
)
def test_steps_are_a_list_however_they_are_written(steps):
    assert read(script({"@type": "Recipe", "recipeInstructions": steps}))["instructions"] == ["Chop.", "Stir."]


def test_a_heading_among_the_steps_is_kept():
    steps = [{"name": "Sauce", "itemListElement": [{"name": "Chop the...", "text": "Chop the leek."}]}]
    assert read(script({"@type": "Recipe", "recipeInstructions": steps}))["instructions"] == ["Sauce", "Chop the leek."]


def test_one_value_or_several_keep_a_field_s_shape():
    one = read(script({"@type": "Movie", "director": {"name": "A"}, "genre": "Drama"}))
    two = read(script({"@type": "Movie", "director": [{"name": "A"}, "B"], "genre": ["Drama", "War"]}))
    assert (one, two) == ({"director": "A", "genre": ["Drama"]}, {"director": "A, B", "genre": ["Drama", "War"]})


def test_a_job_keeps_its_units():
    salary = {"currency": "EUR", "value": {"minValue": 40, "maxValue": 50, "unitText": "HOUR"}}
    place = {"@type": "Place", "address": {"addressLocality": "Graz", "addressCountry": {"name": "AT"}}}
    job = {"@type": "JobPosting", "title": "Welder", "baseSalary": salary, "jobLocation": place}
    assert read(script(job)) == {"title": "Welder", "salary": "40-50 EUR HOUR", "location": "Graz, AT"}


@pytest.mark.parametrize(
    "text",
    [
        '{"@type": "Product", "name": "Pot", "price": 19.90,}',
        '//<![CDATA[\n{"@type": "Product", "name": "Pot", /* net */ "price": "19.90"};\n//]]>',
        "{'@type': 'Product', name: 'Pot', price: 19.90, stock: undefined}",
        '{"@type": "WebSite"} {"@type": "Product", "name": "Pot\n", "price": "19.90"}}',
        '{"@type": "Product", "name": "Pot", "description": "The "best" pot", "price": "19.90"}',
        "{&quot;@type&quot;:&quot;Product&quot;,&quot;name&quot;:&quot;Pot&quot;,&quot;price&quot;:19.90}",
    ],
)
def test_broken_json_is_repaired(text):
    data = read(script(text))
    assert (data["title"], data["price"]) == ("Pot", "19.90")


def test_microdata_keeps_an_inner_entity_s_properties_apart():
    body = """<div itemscope itemtype="http://schema.org/Product"><h1 itemprop="name">Pot</h1>
        <a itemprop="brand" href="/hob">Hob</a>
        <p itemprop="offers" itemscope><span itemprop="price" content="5.00">£5</span></p>
        <p itemprop="review" itemscope><b itemprop="name">Fine</b><i itemprop="author">Ann</i></p></div>"""
    expected = {"title": "Pot", "price": "5.00", "brand": "Hob", "reviews": [{"author": "Ann", "title": "Fine"}]}
    assert read(body=body) == expected


def test_rdfa():
    body = '<div typeof="schema:Event"><h1 property="schema:name">Gig</h1><time property="startDate" datetime="2030">'
    assert read(body=body) == {"title": "Gig", "start_date": "2030"}


def test_meta_tags_fill_the_gaps():
    tags = {"og:title": "Pot | Hob", "og:site_name": "Hob", "product:price:amount": "5", "author": "Webmaster"}
    head = "".join(f'<meta property="{name}" content="{value}">' for name, value in tags.items())
    assert read(head) == {"title": "Pot", "price": "5"}
    assert read(head + script(KETTLE))["price"] == "51.70"


STATE = {
    "menu": [{"name": "Copper kettle", "url": "/a", "icon": "x", "order": 1, "depth": 2}],
    "product": {"name": "Copper kettle", "categoryId": 7, "price": {"amount": 51.7, "currency": "GBP"}, "tags": ["a"]},
}


@pytest.mark.parametrize(
    "tag",
    [
        f'<script id="__NEXT_DATA__" type="application/json">{json.dumps({"props": {"pageProps": STATE}})}</script>',
        f"<script>window.__INITIAL_STATE__ = {json.dumps(STATE)}; start();</script>",
        f"<script>window.__APOLLO_STATE__=JSON.parse({json.dumps(json.dumps(STATE))})</script>",
    ],
)
def test_application_state_gives_the_object_with_the_page_s_title(tag):
    assert read(tag) == {"title": "Copper kettle", "price": "51.7", "price_currency": "GBP", "tags": ["a"]}


def test_an_empty_shell_is_read_from_its_state():
    def shell(props):
        return read(f'<script type="application/json">{json.dumps({"props": {"pageProps": props}})}</script>', "")

    assert shell(STATE)["price"] == "51.7"
    hits = [{"title": f"Pot {n}", "price": n, "url": f"/p/{n}"} for n in range(3)]
    assert shell({"hits": hits})["items"][1] == {"title": "Pot 1", "price": "1", "url": "https://shop.example/p/1"}


def test_shared_regions_change_nothing():
    filler = "<p>words</p>" * 50
    html = f'<div>{filler}</div><div itemscope itemtype="Event"><b itemprop="name">Gig</b>{filler}</div>'
    reader = Reader()
    assert [embedded_data(reader.read(html, URL)) for _ in range(4)] == [{"title": "Gig"}] * 4


def test_no_json_makes_it_raise_or_gives_another_shape():
    keys = "@type @id @graph @list @value name offers review address location image step value item mainEntity "
    keys += "itemListElement additionalProperty openingHours breadcrumb props pageProps title hasVariant description"
    leaves = ["Product", "ItemList", "BreadcrumbList", "Copper kettle", "#a", "", "http://[", "\ud800", 1, None, True]
    rng = random.Random(1)

    def value(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(leaves)
        if rng.random() < 0.3:
            return [value(depth - 1) for _ in range(rng.randrange(4))]
        return {"@type": rng.choice(leaves), **{key: value(depth - 1) for key in rng.sample(keys.split(), 4)}}

    for _ in range(300):
        text = json.dumps(value(4))
        for cut in (text, text[: rng.randrange(len(text))]):
            data = read(f'{script(cut)}<script type="application/json">{cut}</script>')
            json.dumps(data, ensure_ascii=False).encode()
            for field in data.values():
                assert field and (isinstance(field, str) or len({type(one) for one in field}) == 1)
