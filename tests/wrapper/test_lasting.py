"""Names last: through other orders of the samples, later pages and redesigns."""

import pytest

from rrspider.wrapper import Model
from tests.wrapper.pages import Words, document, learn


def products(count, seed=1):
    words = Words(seed)
    return [
        {
            "name": words.name(),
            "price": words.price(),
            "brand": words.name(),
            "weight": f"{words.rng.randint(100, 900)} g",
            "tags": words.some(words.word),
            "reviews": words.some(lambda: (words.name(), words.sentence(20)), 2, 4),
        }
        for _ in range(count)
    ]


def old_design(one, extra=""):
    tags = "".join(f"<li>{tag}</li>" for tag in one["tags"])
    reviews = "".join(
        f"<div class=review><b class=author>{who}</b><p class=comment>{text}</p></div>" for who, text in one["reviews"]
    )
    return (
        f"<h1>{one['name']}</h1><p class=price>{one['price']}</p>"
        f"<table><tr><th>Brand</th><td>{one['brand']}</td></tr><tr><th>Weight</th><td>{one['weight']}</td></tr>{extra}</table>"
        f"<ul class=tags>{tags}</ul><section>{reviews}</section>"
    )


def new_design(one, price=True):
    amount = f"<b class=amount>{one['price']}</b>" if price else ""
    tags = "".join(f"<span class=chip>{tag}</span>" for tag in one["tags"])
    reviews = "".join(f"<li><q class=x1>{text}</q><cite class=x2>{who}</cite></li>" for who, text in one["reviews"])
    return (
        f"<article><h2 class=hd>{one['name']}</h2>{amount}"
        f"<dl><dt>Delivery</dt><dd>£{len(one['name'])}.95</dd><dt>Maker</dt><dd>{one['brand']}</dd>"
        f"<dt>Mass</dt><dd>{one['weight']}</dd></dl><div>{tags}</div><ol class=opinions>{reviews}</ol></article>"
    )


def redesigned(goods, bodies):
    old = learn(map(old_design, goods))
    earlier = [old.read(document(old_design(one))).data for one in goods]
    new = learn(bodies, earlier=earlier, reserved=old.fields)
    return earlier, [new.read(document(body)).data for body in bodies]


def test_the_order_of_the_samples_and_copies_of_them_change_nothing():
    bodies = [old_design(one) for one in products(6)]
    assert learn(bodies).to_json() == learn(bodies[::-1] + bodies[:2]).to_json()


def test_a_redesign_is_noticed():
    goods = products(8)
    assert learn(map(old_design, goods)).read(document(new_design(goods[0]))).fit < 0.3


def test_names_and_shapes_are_carried_over_a_redesign_with_a_real_change():
    goods = products(8)
    bodies = [new_design(one | {"price": "£1.00"} if number == 2 else one) for number, one in enumerate(goods)]
    earlier, now = redesigned(goods, bodies)
    earlier[2]["price"] = "£1.00"
    assert [{name: data[name] for name in earlier[0]} for data in now] == earlier
    assert now[0]["delivery"].endswith(".95")


def test_a_removed_field_is_lost_and_no_other_column_takes_its_name():
    goods = products(8)
    _, now = redesigned(
        goods, [new_design(one, price=False).replace("<dt>Delivery</dt>", "<dt>Price</dt>") for one in goods]
    )
    assert "price" not in now[0]
    assert now[0]["brand"] == goods[0]["brand"]


def test_relearning_adds_a_field_and_keeps_the_others():
    goods = products(8)
    model = learn(map(old_design, goods[:7]))
    later = document(old_design(goods[7], "<tr><th>Colour</th><td>Teal</td></tr>"))
    before = model.read(later)
    better = model.relearn([*(document(old_design(one)) for one in goods[:7]), later])
    after = Model.from_json(better.to_json()).read(later)
    assert before.surprised and not after.surprised
    assert after.data == before.data | {"colour": "Teal"}


@pytest.mark.parametrize("first", [1, 2])
def test_every_field_of_a_small_start_keeps_its_name_and_shape(first):
    goods = products(10)
    goods[0]["reviews"], goods[0]["tags"] = goods[0]["reviews"][:1], goods[0]["tags"][:1]
    documents = [document(old_design(one)) for one in goods]
    model = Model.learn(documents[:first])
    before, after = model.read(documents[0]).data, model.relearn(documents).read(documents[0]).data
    assert {name: after[name] for name in before} == before
    assert goods[0]["tags"] in after.values()


def test_once_a_list_always_a_list():
    goods = products(6)
    earlier, _ = redesigned(goods, [new_design(one) for one in goods])
    goods = [one | {"tags": one["tags"][:1]} for one in goods]
    earlier = [data | {"tags": data["tags"][:1]} for data in earlier]
    model = learn(map(new_design, goods), earlier=earlier)
    assert model.read(document(new_design(goods[0]))).data["tags"] == goods[0]["tags"]
