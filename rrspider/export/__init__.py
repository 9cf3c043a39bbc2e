"""From items to tables: flat CSV for feeds, typed and linked tables for `rrspider export`, and WARC.

Import the module that you need: a crawl uses `flat` alone, and must not pay for the date and spreadsheet libraries.
"""
