"""Describes the fields of a site's items, under the names that the user sees."""

from __future__ import annotations

from rrspider.extraction import Options
from rrspider.extraction.data_paths import paths_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.postprocessing import fields_under
from rrspider.extraction.template import Template
from rrspider.wrapper import Field


def item_fields(template: Template, fixes: Fixes, options: Options) -> dict[str, Field]:
    """Return the wrapper's field behind each path of an item's `data`."""
    fields = dict(paths_of(fields_under(fixes, template)))
    choice = template.choices.page
    if options.records and (main := fixes.path(template.name, template.model.main_list or "")) in fields:
        fields, choice = dict(paths_of(fields[main].children)), template.choices.records
    if not options.fields:
        return fields
    sources = {name: pick["paths"][0] for name, pick in choice.items() if pick}
    return {name: fields[path] for name, path in sources.items() if path in fields}
