"""A Scrapy project with a spider of its own, and no selector for any field."""
