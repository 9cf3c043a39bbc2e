from scrapy.exceptions import DropItem


class RequirePrice:
    def process_item(self, item):
        if not item["data"].get("price"):
            raise DropItem(f"no price on {item['url']}")
        return item
