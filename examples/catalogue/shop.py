"""Serves a generated shop on this machine, to try the spider on."""

from rrspider.demo import Shop, serve

if __name__ == "__main__":
    with serve(Shop().pages()) as url:
        input(f"In another terminal: scrapy crawl products -a url={url} -O products.jsonl\nEnter stops the shop. ")
