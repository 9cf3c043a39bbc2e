"""The order of an export's tables: a site's main thing first, and utility pages last."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from rrspider.export.table_builder import TableBuilder
from rrspider.extraction.template import LOOSE
from rrspider.extraction.templates import Role

Path = tuple[str, ...]  # a template, and the path of a list in it

DEAD_LINKS = 2  # of a list, that are no sign of pages which the crawl did not reach
OWN_PAGE = 2  # times as much counts a value of a thing that has a page of its own
FEW_VALUES = 2  # a page with no more beside its list is only that list's frame
MANY_TIMES = 10  # and so is one whose list has so many times its values


def in_order(
    drafts: Mapping[Path, TableBuilder], roles: Mapping[str, str | None], parents: Mapping[str, str]
) -> list[Path]:
    """Return the paths by site. Within a site the templates go by the values that only they have, the most first.

    `parents` has the templates whose pages lie below another's: reviews follow their products, however many they are.
    """
    families: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(drafts):
        families[path[0]].append(path)

    def rank(template: str) -> tuple[bool, str, bool, bool, int]:
        site, _, own = template.rpartition("/")
        role, tables = roles.get(template), [drafts[path] for path in families[template]]
        cells = sum(map(_own_cells, tables[1:])) + (0 if role == Role.LIST else OWN_PAGE * tables[0].cells)
        if role == Role.LIST and any(0 < table.linked < table.count - DEAD_LINKS for table in tables):
            cells = OWN_PAGE * max(table.cells for table in tables)  # it has things whose pages were not reached
        return role == Role.UTILITY, site, own in LOOSE, role == Role.LIST and not cells, -cells

    def leader(template: str) -> str:
        parent = drafts.get((parents.get(template, ""),))
        return parents[template] if parent and parent.cells > FEW_VALUES * parent.count else template

    ordered = sorted(families, key=lambda template: (rank(leader(template)), leader(template) != template))
    return [path for template in ordered for path in _main_first(families[template], drafts)]


def _own_cells(table: TableBuilder) -> int:
    """Return about how many values are in rows that lead to no stored page."""
    return table.cells * (table.count - table.linked) // table.count


def _main_first(paths: list[Path], drafts: Mapping[Path, TableBuilder]) -> list[Path]:
    """The things of a page that is only a list are its records."""
    pages = drafts[paths[0]]
    main = max((path for path in paths if len(path) == 2), key=lambda path: drafts[path].cells, default=None)
    if main and drafts[main].cells > 2 * max(pages.cells, drafts[main].count) and _is_frame(pages, drafts[main]):
        return [main, *(path for path in paths if path != main)]
    return paths


def _is_frame(pages: TableBuilder, records: TableBuilder) -> bool:
    return pages.cells <= FEW_VALUES * pages.count or records.cells > MANY_TIMES * pages.cells
