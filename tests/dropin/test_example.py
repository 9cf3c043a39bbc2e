import shutil

from rrspider.demo import Shop
from tests.harness.commands import ROOT
from tests.harness.foreign.project import Project


def test_the_example_project_gives_each_products_title_and_price(tmp_path, serve):
    pages = Shop().pages()
    site = serve(pages)
    project = Project(shutil.copytree(ROOT / "examples" / "catalogue", tmp_path / "catalogue"))
    project.finish(project.scrapy("crawl", "products", "-a", f"url={site.url()}", "-O", "items.jsonl", "-L", "INFO"))
    items = {item["url"].removeprefix(site.origin): item for item in project.items()}
    assert set(items) == {path for path in pages if path.startswith("/product/") and "<article" in pages[path]}
    for path, item in items.items():
        assert f">{item['data']['title']}</h1>" in pages[path] and item["data"]["price"] in pages[path]
        assert item["found_on"].startswith(site.origin)
