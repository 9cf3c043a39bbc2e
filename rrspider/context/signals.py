"""The Scrapy signals that our components send each other. A receiver's exception reaches the sender."""

before_commit = object()  # make durable what must be so before the state, such as the feeds
after_commit = object()
before_pipelines_close = object()  # the last moment to send items
item_sent = object()  # (receivers): every receiver of `item_scraped` has had an item
feeds_closed = object()  # the moment to check them
before_last_commit = object()
page_done = object()  # (page): the items of the page with this id, if any, are with the feeds
