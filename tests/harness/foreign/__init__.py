"""Somebody else's Scrapy project: `scrapy startproject`, and the spiders and pipelines that its team might write."""
