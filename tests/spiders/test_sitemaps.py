import pytest

from rrspider.spiders.sitemaps import read_sitemap

PAGE = "http://a.example/p"
ATOM = 'xmlns="http://www.w3.org/2005/Atom"'


@pytest.mark.parametrize(
    "feed",
    [
        f"<rss><channel><link>http://a.example/</link><item><link> {PAGE} </link>"
        "<pubDate>Fri, 02 Jan 1970 00:00:00 GMT</pubDate></item><item/></channel></rss>",
        f"<rss><channel><item><guid>{PAGE}</guid><pubDate>2 Jan 1970 01:00 +0100</pubDate></item></channel></rss>",
        f'<feed {ATOM} xml:base="http://a.example/"><link href="/"/><entry><link rel="edit" href="e"/><link href="p"/>'
        "<updated>1970-01-02T00:00:00Z</updated></entry></feed>",
    ],
)
def test_a_feed_lists_its_entries_pages(feed):
    assert read_sitemap(feed.encode(), 0) == ([(PAGE, 86400.0)], [])
