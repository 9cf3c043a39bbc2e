"""Finding the page in an item of any class, and giving the item our fields without harm to the user's."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping, MutableMapping
from copy import copy
from typing import Any, NamedTuple

import scrapy
from itemadapter import ItemAdapter
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from rrspider.errors import ArgumentError
from rrspider.items import ExtractedPage, Page

logger = logging.getLogger(__name__)

PageClass = Callable[[Mapping[str, Any]], dict[str, Any]]


class FieldNames(NamedTuple):
    """What the project calls the two fields that we read and the two that we write."""

    url: str = "url"
    html: str = "html"
    template: str = "template"
    data: str = "data"

    @classmethod
    def from_settings(cls, settings: BaseSettings) -> FieldNames:
        names = cls(*(settings[setting_for(role)] for role in cls._fields))
        if len(set(names)) < len(names) or not all(name and isinstance(name, str) for name in names):
            raise ArgumentError(f"{', '.join(map(setting_for, cls._fields))} must be four different names")
        return names


class PageContent(NamedTuple):
    url: str
    html: str | bytes


def setting_for(role: str) -> str:
    return f"RRSPIDER_{role.upper()}_FIELD"


class Adapter:
    def __init__(self, names: FieldNames, *, keep_html: bool, page_class: PageClass = dict) -> None:
        self._page_class = page_class
        self._names = names
        self._keep_html = keep_html
        self._told: set[tuple[type, str]] = set()

    def content(self, item: Any) -> PageContent | None:
        """Return the page that the item carries, if any."""
        if not ItemAdapter.is_item(item):
            return None
        names, fields = FieldNames() if isinstance(item, Page) else self._names, ItemAdapter(item)
        url, html = _single(fields.get(names.url)), _single(fields.get(names.html))
        unset = not html and not isinstance(item, Mapping)  # in a class, an empty text is the field's default
        return PageContent(str(url), html) if url and isinstance(html, str | bytes) and not unset else None

    def can_take_data(self, item: Any) -> bool:
        return self._is_free(item, "data", logging.ERROR, "such items pass on as they are")

    def filled(self, item: Any, ours: list[dict[str, Any]], html: str) -> list[Any]:
        """Return an item for each of `ours`. A `Page` gives dicts; any other item itself, or copies for records."""
        if isinstance(item, Page):
            return list(map(self._page_class, self._from_page(item, ours, html)))
        has_room = self._is_free(item, "template", logging.WARNING, "such items get only the data")
        roles = ("template", "data") if has_room else ("data",)
        filled = []
        for one in ours:
            values = {getattr(self._names, role): one[role] for role in roles}
            filled.append(self._changed(item if len(ours) == 1 else _copy(item), values))
        return filled

    def _from_page(self, page: Page, ours: list[dict[str, Any]], html: str) -> list[Any]:
        own = {name: value for name, value in page.items() if name != "html"}
        if self._keep_html:
            own["html"] = page["html"] if isinstance(page["html"], str) else html
        if page._stored is not None:  # from our own spiders, whose items are the same in every project
            return [one | own for one in ours]
        names = {"template": self._names.template, "data": self._names.data}
        if self._is_free(page, "template", logging.WARNING, "such items get only the data"):
            own.pop(names["template"], None)
        own.pop(names["data"], None)
        return [{names.get(name, name): value for name, value in one.items()} | own for one in ours]

    def _changed(self, item: Any, values: dict[str, Any]) -> Any:
        if isinstance(item, MutableMapping):
            item.update(values)
            if not self._keep_html:
                del item[self._names.html]
            return item
        if not self._keep_html:
            values[self._names.html] = None  # an instance without one of its attributes could not even be logged
        try:
            ItemAdapter(item).update(values)
        except (AttributeError, TypeError, ValueError):  # its class is frozen, or checks what is assigned
            item = copy(item)
            for name, value in values.items():
                object.__setattr__(item, name, value)
        return item

    def _is_free(self, item: Any, role: str, level: int, outcome: str) -> bool:
        """Return whether the item has an empty field for this role. If not, the log says so, once for each class."""
        name, kind = getattr(self._names, role), type(item)
        declared = ItemAdapter.get_field_names_from_class(kind)
        if declared is not None and name not in declared:
            problem = f"{kind.__name__} has no field {name!r}, so {outcome}: declare it, or name another in"
        elif ItemAdapter(item).get(name) not in (None, "", {}, []):
            problem = f"A {kind.__name__} has a value of its own in {name!r}, so {outcome}: name a free field in"
        else:
            return True
        if (kind, role) not in self._told:
            self._told.add((kind, role))
            logger.log(level, "%s %s", problem, setting_for(role))
        return False


def page_class(settings: BaseSettings) -> PageClass:
    """Return the class of the items that a `Page` gives."""
    named = (one for feed in settings.getdict("FEEDS").values() for one in feed.get("item_classes") or ())
    return ExtractedPage if Page in map(load_object, named) else dict


def _single(value: Any) -> Any:
    """Unwrap a value, which an item loader puts in a list."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def _copy(item: Any) -> Any:
    return item.copy() if isinstance(item, scrapy.Item) else copy(item)  # copy() of an Item would share its values
