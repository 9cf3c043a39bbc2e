"""Scrapy's settings, other systems and an upgrade do what their users expect."""

from tests.harness.pages import page, product, shop
from tests.harness.site import Reply


def test_without_robots_txt_the_sitemap_is_read_and_a_default_user_agent_is_sent(serve, shell):
    site = serve(shop(8) | {"/unlinked": product(20)})
    site.routes["/sitemap.xml"] = Reply(f"<urlset><url><loc>{site.url('/unlinked')}</loc></url></urlset>")
    shell.crawl(site.url(), settings={"ROBOTSTXT_OBEY": 0, "DEFAULT_REQUEST_HEADERS": '{"user-agent": "Watch/2"}'})
    assert site.url("/unlinked") in shell.urls() and "/robots.txt" not in [hit.path for hit in site.log]
    assert {hit.headers["User-Agent"] for hit in site.log} == {"Watch/2"}


def test_a_page_stored_under_a_misresolved_url_is_not_new_under_the_right_one(serve, shell):
    def home(*links):
        html = page("Welcome", "".join(f'<p><a href="{link}">Tea</a></p>' for link in links))
        return Reply(html.encode("cp1251"), type="text/html; charset=windows-1251")

    paths = ["/s?q=%D1%87", "/a/b", "/s?q=%F7", "/a//b", "/a//c"]
    site = serve({"/": home(*paths[:2])} | {path: product(number) for number, path in enumerate(paths)})
    shell.crawl(site.url())
    site.routes["/"] = home("s?q=ч", "a//b", "a//c")
    shell.run("crawl", "refresh", "-o", "changes.jsonl")
    assert [item["url"] for item in shell.items("changes.jsonl") if item["change"] == "new"] == [site.url("/a//c")]
    template = next(item["template"] for item in shell.items() if item["url"] == site.url("/a/b"))
    shell.env["PYTHONIOENCODING"] = "ascii"
    assert "\\xa3" in shell.run("show", template).stdout
