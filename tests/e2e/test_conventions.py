"""Scrapy's settings and other systems do what their users expect."""

from tests.harness.pages import product, shop
from tests.harness.site import Reply


def test_without_robots_txt_the_sitemap_is_read_and_a_default_user_agent_is_sent(serve, shell):
    site = serve(shop(8) | {"/unlinked": product(20)})
    site.routes["/sitemap.xml"] = Reply(f"<urlset><url><loc>{site.url('/unlinked')}</loc></url></urlset>")
    shell.crawl(site.url(), settings={"ROBOTSTXT_OBEY": 0, "DEFAULT_REQUEST_HEADERS": '{"user-agent": "Watch/2"}'})
    assert site.url("/unlinked") in shell.urls() and "/robots.txt" not in [hit.path for hit in site.log]
    assert {hit.headers["User-Agent"] for hit in site.log} == {"Watch/2"}


def test_a_terminal_without_unicode_gets_escapes(serve, shell):
    site = serve(shop(3))
    shell.crawl(site.url())
    template = next(item["template"] for item in shell.items() if item["url"] == site.url("/p/1"))
    shell.env["PYTHONIOENCODING"] = "ascii"
    assert "\\xa3" in shell.run("show", template).stdout
