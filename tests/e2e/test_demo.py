import pytest

from rrspider.commands.tour import check_files
from rrspider.demo import Shop
from rrspider.errors import UserError


def test_the_demo_crawls_the_shop_and_leaves_the_users_state_alone(shell):
    shell.env["RRSPIDER_STATE"] = str(shell.folder / "mine")
    said = shell.run("demo").stdout
    items = {item["data"].get("sku"): item["data"] for item in shell.items("rrspider-demo/items.jsonl")}
    products = Shop().products
    assert [(items[p.sku]["title"], items[p.sku]["price"], items[p.sku]["brand"]) for p in products] == [
        (p.title, p.price, p.brand) for p in products
    ]
    assert sum(p.title in said for p in products) >= 5
    assert "junk mark" in (shell.folder / "rrspider-demo/report.html").read_text("utf-8")
    assert [path.name for path in shell.folder.iterdir()] == ["rrspider-demo"]
    (shell.folder / "rrspider-demo/items.jsonl").write_text("")
    with pytest.raises(UserError, match=r"items\.jsonl lacks"):
        check_files(shell.folder / "rrspider-demo")
