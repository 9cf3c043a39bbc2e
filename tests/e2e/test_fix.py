from tests.harness import pages


def crawled(serve, shell, **arguments):
    site = serve(pages.shop(6))
    shell.crawl(site.url(), settings={"CONCURRENT_REQUESTS": 1}, **arguments)  # a preview shows the first to arrive
    templates = {item["url"]: item["template"] for item in shell.items()}
    return site, templates[site.url("/")], templates[site.url("/p/1")]


def crawled_again(site, shell, **arguments):
    shell.crawl(site.url(), out="again.jsonl", **arguments)
    return shell.items("again.jsonl")


def test_fixes_are_made_offline_and_hold_in_the_next_crawl(serve, shell):
    site, _, product = crawled(serve, shell)
    requests = len(site.log)
    shown = shell.run("fix", product, "number", "--example", site.url("/p/2"), "1002").stdout
    shell.run("fix", product, "price", "--rename", "cost")
    shell.run("fix", product, "weight", "--drop")
    shell.run("fix", product, "labels", "--css", "th")
    assert "1001" in shown and "6 of the 6 pages" in shown and len(site.log) == requests

    site.routes.update(pages.shop(8))
    data = {item["url"]: item["data"] for item in crawled_again(site, shell)}[site.url("/p/8")]
    assert (data["number"], data["cost"], data["labels"]) == ("1008", "£18.50", ["Item number", "Weight"])
    assert not {"price", "weight"} & set(data)


def test_a_field_of_records_is_taught_by_its_bare_name(serve, shell):
    site, home, _ = crawled(serve, shell, items="records")
    shell.run("fix", home, "amount", "--example", site.url(), "12.50")
    records = [item["data"] for item in crawled_again(site, shell, items="records") if item["template"] == home]
    assert [record["amount"] for record in records] == [f"{10 + n}.50" for n in range(1, 7)]


def test_a_mistake_is_one_line_and_writes_nothing(serve, shell):
    site, _, product = crawled(serve, shell)
    (shell.folder / ".rrspider").rename(shell.folder / "moved")  # to where the add-on keeps another project's spider
    (shell.folder / ".rrspider/spiders").mkdir(parents=True)
    (shell.folder / "moved").rename(shell.folder / ".rrspider/spiders/books")
    mistakes = {
        f"nearest: {product}": [product + "s", "price", "--drop"],
        "nearest: price": [product, "prize", "--drop"],
        "the nearest text is '£12.50'": [product, "cost", "--example", site.url("/p/2"), "£12.55"],
        "is not among the stored pages": [product, "cost", "--example", site.url("/p/77"), "£12.50"],
        "gives no cost on any of 6 stored pages": [product, "cost", "--css", ".cost"],
    }
    for message, words in mistakes.items():
        error = shell.run("fix", *words, status=2).stderr
        assert message in error and error.count("\n") == 1
    assert not (shell.folder / "rrspider.toml").exists()


def test_a_column_that_was_left_out_is_shown_and_can_be_taken_in(serve, shell):
    routes = pages.shop(6)
    for n in range(1, 7):
        others = "".join(f"<li><a href='/p/{k}'>Number {k}</a> <i>£{k}7.00</i></li>" for k in range(1, 7) if k != n)
        routes[f"/p/{n}"] = routes[f"/p/{n}"].replace("</body>", f"<h2>Related products</h2><ul>{others}</ul></body>")
    site = serve(routes)
    shell.crawl(site.url())
    item = next(item for item in shell.items() if item["url"] == site.url("/p/1"))
    assert "related_products" not in item["data"]
    assert "related_products" in shell.run("show", item["template"]).stdout.partition("left out")[2]
    assert "Number 2" in shell.run("fix", item["template"], "related_products", "--keep").stdout
    shell.run("fix", item["template"], "related_products", "--rename", "others")
    data = next(one["data"] for one in crawled_again(site, shell) if one["url"] == item["url"])
    assert [record["price"] for record in data["others"]] == [f"£{k}7.00" for k in range(2, 7)]


def test_a_templates_table_can_be_renamed_and_keeps_that_name_through_a_drop(serve, shell):
    _, home, product = crawled(serve, shell)
    assert "its table is now goods" in shell.run("fix", product, "--rename", "goods").stdout
    shell.run("fix", product, "--drop")
    shell.run("fix", product, "--keep")
    shell.run("fix", home, "--rename", "front")
    shell.run("export", "tables")
    names = {path.stem.partition("__")[0] for path in shell.folder.glob("tables/*.csv")}
    assert names == {"goods", "front"}
