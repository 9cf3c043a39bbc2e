"""Model-written junk, and good pages that resemble it. None of these texts is among the training pages."""

from tests.harness.pages import links, page


def bare(title, body, hrefs=()):
    return f"<html><head><title>{title}</title></head><body>{body}{links(hrefs)}</body></html>"


def parked(hrefs=(), name="lampshop.example"):
    text = "<p>This domain is parked and may be for sale. Contact our broker to buy this domain.</p>"
    return bare(f"{name} is for sale", f"<h1>{name}</h1>{text}<h2>Related searches</h2>", hrefs)


def challenge(ray=1):
    text = f"<p>We are checking your browser to verify you are human.</p><p>Ray ID: {ray}</p>"
    return bare("Just a moment...", f"<h1>Checking your browser</h1>{text}")


SOFT_404 = page("Page not found", "<h1>Sorry, page not found</h1><p>What you were looking for has been removed.</p>")
PLACEHOLDER = bare("Coming soon", "<h1>Under construction</h1><p>Our new website is coming soon. Check back later.</p>")
PILLS = bare(
    "Cheap generic viagra and cialis without prescription",
    "<h1>Buy viagra online</h1><p>Order cheap pills, no prescription needed, with overnight delivery and a bonus.</p>",
)
REPLICAS = bare(
    "Fake Rolex and replica handbags outlet", "<h1>Cheap replica watches</h1><p>Swiss replica, 80% off.</p>"
)
FARM = bare(
    "Partner links",
    "".join(
        f'<a href="/out/{number}">{text}</a> '
        for number, text in enumerate(
            ["online casino", "buy cialis", "payday loans", "replica rolex", "cheap viagra", "free spins", "diet pills"]
        )
    ),
)


def medicine(number, name="Paracetamol", claim="Take with water after a meal, and read the leaflet first."):
    facts = f"<tr><th>Pack</th><td>{number + 8} tablets</td></tr><tr><th>Code</th><td>PH-{700 + number}</td></tr>"
    main = f'<h1>{name}</h1><p class="price">£{number + 3}.20</p><p class="about">{claim}</p><table>{facts}</table>'
    return page(name, f'<div class="medicine">{main}</div>')


def spammy_medicine(number, name="Generic Viagra"):
    return medicine(number, f"Buy {name} online", "Cheap sildenafil pills at the lowest price, with discreet shipping.")


def retired(thing):
    text = "Our joiners have stopped building this line, and the drawings have gone to the town museum for good."
    return page("From the attic", f'<section class="attic"><h2>From the attic</h2><p>The {thing}. {text}</p></section>')


def foreign_prose(rng, words):
    """A sentence of made-up Georgian words, of which the model knows none."""
    return " ".join("".join(rng.choices("აბგდევზთიკლმნოპრსტუ", k=rng.randint(3, 9))) for _ in range(words)) + "."
