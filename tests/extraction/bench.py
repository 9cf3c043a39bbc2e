"""An extractor on a real state folder, driven as the item pipeline drives it."""

from rrspider.extraction import Extractor, Options, StoredCrawl, items_of
from rrspider.parsing.documents import Reader
from rrspider.parsing.urls import key_of
from rrspider.state import State

HEADERS = {"content-type": "text/html; charset=utf-8"}


class Bench:
    def __init__(self, folder):
        self.fixes = folder / "rrspider.toml"
        self.state = State(folder / "state", write=True)
        self.reader = Reader()
        self.extractor = None
        self.out = []

    def start(self, background=False, **options):
        """A new run, as by a new process."""
        self.run = self.state.notes.get("run", 0) + 1
        self.state.notes.set("run", self.run)
        self.options = Options(**{"fixes": self.fixes, "hold_seconds": 1e9} | options)
        self.extractor = Extractor(self.state, self.options, background=background)
        self.out = []
        return self.extractor

    def add(self, url, html):
        page = self.state.pages.put(key_of(url), url, html.encode(), fetched_at=0, headers=HEADERS, run=self.run)
        return self.settle(self.extractor.add(self.reader.read(html.encode(), url), page))

    def settle(self, ready):
        for one in ready:
            self.state.pages.settle(one.ticket, one.template, one.layout, self.items(one))
        self.out += ready
        return ready

    def finish(self):
        self.settle(self.extractor.flush())
        self.lost = self.extractor.lost()
        self.extractor.close()
        self.state.commit()
        return {one.url: one for one in self.out}

    def crawl(self, pages, **options):
        """What each URL gave."""
        self.start(**options)
        for url, html in pages.items():
            self.add(url, html)
        found = self.finish()
        assert sorted(one.url for one in self.out) == sorted(pages)
        return found

    def items(self, extracted):
        return items_of(extracted, 0, records=self.options.records)

    def stored_crawl(self, **options):
        return StoredCrawl(self.state, Options(fixes=self.fixes, **options))

    def close(self):
        self.state.close()
