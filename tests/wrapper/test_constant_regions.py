from rrspider.parsing.documents import parse
from rrspider.wrapper import Model

LINKS = "".join(f"<li><a href='/{word}'>{word}</a></li>" for word in ("Pots", "Pans", "Knives", "Linen", "Glass"))
FACTS = "<p><b>Origin:</b> <span>Wales</span></p><p><b>Material:</b> <span>Copper</span></p>"
GOODS = [("Kettle", "£5.00"), ("Ladle", "£7.50"), ("Whisk", "£2.25"), ("Sieve", "£3.10")]


def page(name, price, menu=LINKS, shelves=LINKS):
    return parse(
        f"<nav><ul>{menu}</ul></nav><main><h1>{name}</h1><p class=price>{price}</p>"
        f"<div class=facts>{FACTS}</div><ul class=shelves>{shelves}</ul></main>"
    )


def test_a_constant_region_is_watched_as_a_whole_unless_it_is_a_menu_or_holds_labelled_values():
    model = Model.learn([page(*one) for one in GOODS])
    assert "<li>" not in str(model)
    reading = model.read(page("Tongs", "£4.00"))
    assert (reading.data["material"], reading.surprised) == ("Copper", False)
    other = LINKS.replace("Linen", "Aprons")
    assert not model.read(page("Tongs", "£4.00", menu=other)).surprised
    assert model.read(page("Tongs", "£4.00", shelves=other)).surprised


def test_a_sample_reads_the_same_with_the_tokens_kept_from_learning():
    samples = [page(*one) for one in GOODS]
    model = Model.learn(samples)
    assert [model.read(one) for one in samples] == [model.read(page(*one)) for one in GOODS]
