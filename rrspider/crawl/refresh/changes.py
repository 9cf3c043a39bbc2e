"""Compares a site's items with their baselines, and says what is new, changed or gone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache, lru_cache

from rrspider.crawl.refresh.baselines import Baseline, Baselines, RecordIndex
from rrspider.crawl.refresh.diff import Comparison, Diff, differing_texts
from rrspider.crawl.refresh.known_pages import Item, KnownPages
from rrspider.crawl.refresh.table_diff import PageRoles
from rrspider.crawl.refresh.volatile_fields import VolatileFields
from rrspider.extraction.data_paths import paths_of, texts_of
from rrspider.extraction.fixes import Fixes
from rrspider.extraction.postprocessing import fields_under
from rrspider.extraction.template import STATED, Template
from rrspider.extraction.templates import Role
from rrspider.parsing.values.kinds import find_price
from rrspider.state import PageRow, Verdict

CACHED_PAGES = 256
ONE_DESIGN = "as only one of their page's designs has them"
BORROWED = "as they show other pages' values beside a form"


@dataclass
class _Pair:
    """A baseline, and its item as it is now."""

    baseline: Baseline
    item: Item | None = None
    layout: int | None = None
    lists: int = 0  # the pages that have the item

    @property
    def is_redesigned(self) -> bool:
        old, new, layout = self.baseline.item, self.item, self.baseline.layout
        return bool(old and new and (old["template"] != new["template"] or layout not in (None, self.layout)))


class SiteChanges:
    """The comparison of one site. It closes each baseline as it yields the change, so it can be made only once."""

    def __init__(
        self, site: str, known: KnownPages, volatile_fields: VolatileFields, fixes: Fixes, *, asked: bool
    ) -> None:
        """Set up the comparison of one site's pages. With `asked`, the items have the names that the user asked for."""
        self.site, self.state, self.volatile_fields = site, known.state, volatile_fields
        self._known, self._fixes, self._is_asked = known, fixes, asked
        self._templates = self.state.templates.load(site)
        self._baselines = Baselines(self.state.db)
        self._index = RecordIndex(self.state.db)
        self._page = lru_cache(CACHED_PAGES)(self._load_page)
        self._unlabelled = cache(self._unlabelled_fields)
        self._skipped: dict[str, dict[str, str]] = {}  # by template and field: why
        self._unaccounted = 0  # records that have left their page
        self._borrowed = self._borrowed_by_forms()

    def changes(self, lists_seen_at: float, *, complete: bool) -> Iterator[Item]:
        """Yield the changes. Until the site is `complete`, what is new or gone stays open: it may yet be disproved.

        :param lists_seen_at: every list page of the site was seen at or after this time.
        """
        gone_at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for pair in self._pairs():
            baseline, old, new = pair.baseline, pair.baseline.item, pair.item
            if old and new:
                yield from self._compare(pair, old, new)
            elif not complete:
                continue
            elif old and (baseline.since or 0) > lists_seen_at:
                self._unaccounted += 1
            else:
                self._baselines.drop(baseline.id)
                if new:
                    yield new | {"change": "new"}
                elif old:
                    yield old | {"fetched_at": gone_at, "change": "gone"}

    def remarks(self) -> Iterator[str]:
        """Yield a sentence for each kind of thing that could not be compared."""
        for template, reasons in sorted(self._skipped.items()):
            for reason in sorted(set(reasons.values())):
                names = ", ".join(sorted(path for path in reasons if reasons[path] == reason))
                yield f"Not compared in {template}, {reason}: {names}."
        if self._unaccounted:
            yield f"Records that left their page but may be on a list that was not reached: {self._unaccounted:,}."

    def _compare(self, pair: _Pair, old: Item, new: Item) -> Iterator[Item]:
        template, baseline = new["template"], pair.baseline
        if template != old["template"] and baseline.page is None:  # two kinds of list show other sides of a record
            self._baselines.drop(baseline.id)
            return
        unlabelled = self._unlabelled(template)
        volatile, skipped = self.volatile_fields.of(template), self._skipped.setdefault(template, {})
        comparison = Comparison(_moment(old), _moment(new), volatile, unlabelled, skipped)
        diff = comparison.diff(old["data"], new["data"])
        for name in [name for name in diff if (new["id"], name) in self._borrowed]:
            skipped[name] = BORROWED
            del diff[name]
        of_design = self._of_design(diff, old, new) if pair.is_redesigned else set()
        if diff.keys() - of_design:
            yield changed(new, diff, comparison)
            kept, layout = new, pair.layout
        else:
            skipped |= dict.fromkeys(of_design, ONE_DESIGN)
            hidden = {name: old["data"][name] for name in of_design if not new["data"].get(name)}
            kept = new | {"data": new["data"] | hidden} if hidden else new
            layout = baseline.layout if hidden else pair.layout
        if kept is not new or pair.lists > 1:
            self._baselines.put(Baseline(baseline.id, self.site, kept, layout, is_open=False))
        else:
            self._baselines.drop(baseline.id)

    def _of_design(self, diff: Diff, old: Item, new: Item) -> set[str]:
        """Return the fields that differ only because the page has another layout.

        Those are the fields that it does not show, and those whose values have only changed places. A price that
        stands in for a vanished one is always a change.
        """
        had, has = set(texts_of(old["data"])), set(texts_of(new["data"]))
        gained_price = any(not was and _is_price(now) for was, now in diff.values())
        return {
            name
            for name, (was, now) in diff.items()
            if (not now and not (gained_price and _is_price(was) and not has.issuperset(texts_of(was))))
            or (has.issuperset(texts_of(was)) and had.issuperset(texts_of(now)))
        }

    def _borrowed_by_forms(self) -> set[tuple[str, str]]:
        """Return the item and name of each field of a utility page that differs only in what other pages show now."""
        roles, differing = PageRoles(self.state), {}
        for pair in self._pairs():
            if (old := pair.baseline.item) and (new := pair.item) and roles.of(new["url"]) == Role.UTILITY:
                for name, values in Comparison().diff(old["data"], new["data"]).items():
                    differing[new["id"], name] = differing_texts([values])
        unseen = set[str]().union(*differing.values())
        for row in self.state.pages.rows(Verdict.KEPT, site=self.site) if unseen else ():
            if roles.of_template(row) in (Role.THING, Role.LIST):
                unseen.difference_update(texts_of([item["data"] for item in self.state.pages.items(row.id)]))
        return {one for one, texts in differing.items() if texts and unseen.isdisjoint(texts)}

    def _pairs(self) -> Iterator[_Pair]:
        for baseline in self._baselines.open_on(self.site):
            keys = dict.fromkeys([*filter(None, [baseline.page]), *self._index.pages_with(baseline.id)])
            pages = filter(None, map(self._page, keys))
            found = [(row, items[baseline.id]) for row, items in pages if baseline.id in items]
            if not found:
                yield _Pair(baseline)
                continue
            if found[0][0].key != baseline.page:
                baseline.page, template = None, baseline.item and baseline.item["template"]
                found.sort(key=lambda one: one[1]["template"] != template)
            yield _Pair(baseline, found[0][1], found[0][0].layout, len(found))

    def _load_page(self, key: str) -> tuple[PageRow, dict[str, Item]] | None:
        row = self.state.pages.get(key)
        if row is None or row.verdict not in (Verdict.KEPT, Verdict.PENDING):
            return None
        return row, self._known.stored_items(row)

    def _unlabelled_fields(self, name: str) -> set[str]:
        """Return the paths in a template's items of the fields that neither a label nor a class names."""
        if name not in self._templates:
            return set()
        template = Template.from_json(name, self._templates[name])
        fields, choice = dict(paths_of(fields_under(self._fixes, template))), template.choices.page
        if self._known.records and (main := self._fixes.path(name, template.model.main_list or "")) in fields:
            fields, choice = dict(paths_of(fields[main].children)), template.choices.records
        if self._is_asked:
            sources = {asked: pick["paths"][0] for asked, pick in choice.items() if pick}
            fields = {asked: fields[path] for asked, path in sources.items() if path in fields}
        unstated = {path: one for path, one in fields.items() if one.origin not in STATED}
        return {path for path, one in unstated.items() if one.origin != "class" or one.name[-1].isdigit()}


def changed(item: Item, diff: Diff, comparison: Comparison) -> Item:
    """Return the item as a change, with its `diff`, and with `rows` for each list of records in that."""
    rows = {}
    for name, (was, now) in diff.items():
        if not isinstance(was, str) and not isinstance(now, str) and isinstance((now or was)[0], dict):
            added, removed, pairs = comparison.rows(was or [], now or [], name)
            rows[name] = {"added": added, "removed": removed, "changed": [new for _, new in pairs]}
    return item | {"change": "changed", "diff": diff} | ({"rows": rows} if rows else {})


def _is_price(value: object) -> bool:
    return any(map(find_price, texts_of(value)))


def _moment(item: Item) -> float:
    return datetime.fromisoformat(item["fetched_at"]).timestamp()
