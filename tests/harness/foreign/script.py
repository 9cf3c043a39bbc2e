"""A script that runs the crawlers itself."""

import json
import sys

from scrapy.crawler import AsyncCrawlerProcess, CrawlerProcess
from scrapy.utils.project import get_project_settings


def main(jobs, overrides):
    settings = get_project_settings()
    settings.setdict(overrides, "cmdline")
    process = (CrawlerProcess if "TWISTED_REACTOR" in overrides else AsyncCrawlerProcess)(settings)
    for name, job in jobs.items():
        base = process.spider_loader.load(job["spider"])
        process.crawl(type(name, (base,), {"name": name, "custom_settings": job["settings"]}), **job["arguments"])
    process.start()


if __name__ == "__main__":
    main(*map(json.loads, sys.argv[1:]))
