BOT_NAME = "catalogue"
SPIDER_MODULES = ["catalogue.spiders"]
ROBOTSTXT_OBEY = True
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_START_DELAY = 0.1
FEED_EXPORT_ENCODING = "utf-8"
FEED_MODE = "append"

ADDONS = {"rrspider.Addon": 500}
RRSPIDER_FIELDS = ["title", "price"]  # without this, `data` has all that is found

# rrspider's pipeline stands just before 300, so this one gets items with `data`.
ITEM_PIPELINES = {"catalogue.pipelines.RequirePrice": 400}
