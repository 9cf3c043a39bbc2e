import csv

from tests.harness import pages


def german(number):
    facts = {"Artikelnummer": f"DE-{number}", "Gewicht": f"{number}00 g", "Versand": f"{number},90 €"}
    rows = "".join(f"<dt>{label}</dt><dd>{value}</dd>" for label, value in facts.items())
    text = f"<p>Dieser Krug mit der Nummer {number} wird in unserer Werkstatt von Hand gedreht und gebrannt.</p>"
    return pages.page(f"Krug {number}", f"<h1>Krug {number}</h1><b>{number}9,00 €</b>{text}<dl>{rows}</dl>")


def test_two_sites_give_one_schema_in_items_and_in_tables(serve, shell):
    one, other = serve(pages.shop(5)), serve({f"/k/{n}": german(n) for n in range(1, 6)})
    shell.crawl(",".join([one.url(), *map(other.url, other.routes)]), fields="name,cost,sku,phone")
    data = {item["url"]: item["data"] for item in shell.items()}
    assert data[one.url("/p/2")] == {"name": pages.name_of(2), "cost": "£12.50", "sku": "MG-1002", "phone": None}
    assert data[other.url("/k/2")] == {"name": "Krug 2", "cost": "29,00 €", "sku": "DE-2", "phone": None}

    shell.run("export", "tables", "--fields", "title,weight", "--raw")
    with (shell.folder / "tables/all_sites.csv").open(encoding="utf-8-sig") as file:
        rows = {row["url"]: row for row in csv.DictReader(file)}
    assert (rows[other.url("/k/3")]["title"], rows[other.url("/k/3")]["weight"]) == ("Krug 3", "300 g")
