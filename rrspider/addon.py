"""The one line for another Scrapy project: `ADDONS = {"rrspider.Addon": 500}`."""

from __future__ import annotations

from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy.utils.misc import load_object

from rrspider import defaults
from rrspider.context.addon_mode import log_refusals_in_one_line
from rrspider.middlewares import SpamMiddleware
from rrspider.middlewares.pages import PageMiddleware
from rrspider.pipelines import WrapperPipeline
from rrspider.pipelines.processor import PageProcessor, check_processor

CSV_EXPORTER = "rrspider.spiders.feeds.exporters.ProjectCsvExporter"
PIPELINE_PLACE = 299  # ahead of a project's own at the usual 300
SPAM_PLACE = 542  # and at the usual 543
PAGES_PLACE = 0  # next to the engine, so that the project's middlewares see each page first


class Addon:
    """Adds the wrapper pipeline and the junk filter. A project that lists either keeps its place for it, or None."""

    def update_settings(self, settings: Settings) -> None:
        """Add our components. Raises `UserError` if the project has an ITEM_PROCESSOR of its own.

        :param settings: The project's settings, as Scrapy passes them.
        """
        log_refusals_in_one_line()
        defaults.completed(settings)
        _add(settings, "SPIDER_MIDDLEWARES", SpamMiddleware, SPAM_PLACE)
        if _add(settings, "ITEM_PIPELINES", WrapperPipeline, PIPELINE_PLACE):
            if "csv" not in (exporters := settings.getdict("FEED_EXPORTERS")):
                priority = max(settings.getpriority("FEED_EXPORTERS") or 0, SETTINGS_PRIORITIES["addon"])
                settings.set("FEED_EXPORTERS", exporters | {"csv": CSV_EXPORTER}, priority)
            check_processor(settings, allow_default=True)
            priority = max(settings.getpriority("ITEM_PROCESSOR") or 0, SETTINGS_PRIORITIES["addon"])
            settings.set("ITEM_PROCESSOR", PageProcessor, priority)
            _add(settings, "SPIDER_MIDDLEWARES", PageMiddleware, PAGES_PLACE)


def _add(settings: Settings, name: str, component: type, place: int) -> bool:
    """Add a component, unless it or a subclass is listed. Return whether it is on."""
    listed = settings.getdict(name)
    places = [listed[key] for key in listed if _is_a(key, component)]
    if not places:
        settings.setdefault_in_component_priority_dict(name, component, place)
    return not places or any(one is not None for one in places)


def _is_a(key: Any, component: type) -> bool:
    try:
        found = load_object(key)
    except (ImportError, NameError, TypeError, ValueError):  # Scrapy reports it, if it is enabled
        return False
    return isinstance(found, type) and issubclass(found, component)
