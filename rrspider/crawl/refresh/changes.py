"""Compares a site's items with their baselines, and says what is new, changed or gone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, lru_cache
from itertools import islice

from rrspider.crawl.refresh.baselines import Baseline, Baselines, Item, RecordIndex
from rrspider.crawl.refresh.diff import Comparison, Diff, differing_texts
from rrspider.crawl.refresh.page_roles import PageRoles
from rrspider.crawl.refresh.volatile_fields import VolatileFields
from rrspider.extraction.data_paths import texts_of
from rrspider.extraction.learning import STATED
from rrspider.extraction.lost_fields import most_of
from rrspider.extraction.planning import size_of
from rrspider.extraction.templates import Role
from rrspider.parsing.urls import key_of
from rrspider.parsing.urls.modifiers import ancestors
from rrspider.parsing.values.kinds import find_price
from rrspider.state import PageRow, State, Verdict
from rrspider.wrapper import Field

CACHED_PAGES = 256
FEW, MANY = 5, 4  # a list rotates if it has other records on more than a few pages, and on one in so many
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


@dataclass
class SiteChanges:
    """The comparison of one site. It closes each baseline as it yields the change, so it can be made only once."""

    site: str
    state: State
    fields_of: Callable[[str], Mapping[str, Field]]  # of a template, by path
    volatile_fields: VolatileFields
    lists_seen_at: float  # every list page of the site was seen at or after this time
    _skipped: dict[str, dict[str, str]] = field(default_factory=dict)  # by template and field: why
    _unaccounted: int = 0  # records that have left their page

    def __post_init__(self) -> None:
        self._baselines = Baselines(self.state.db)
        self._index = RecordIndex(self.state.db)
        self._page = lru_cache(CACHED_PAGES)(self._load_page)
        self._unlabelled = cache(self._unlabelled_fields)
        self._added_fields: set[tuple[str, str]] = set()
        self._borrowed: set[tuple[str, str]] = set()

    def changes(self, *, complete: bool) -> Iterator[Item]:
        """Yield the changes. Until the site is `complete`, what is new or gone stays open: it may yet be disproved."""
        self._added_fields = self._added_by_redesign()
        self._borrowed = self._borrowed_by_forms()
        self._find_teasers()
        gone_at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        for pair in self._pairs():
            baseline, old, new = pair.baseline, pair.baseline.item, pair.item
            if old and new:
                yield from self._compare(pair, old, new)
            elif not complete:
                continue
            elif old and (baseline.since or 0) > self.lists_seen_at:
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
        of_design = self._of_design(template, diff, old, new) if pair.is_redesigned else set()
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

    def _of_design(self, template: str, diff: Diff, old: Item, new: Item) -> set[str]:
        """Return the fields that differ only because the page has another layout.

        Those are the fields that it does not show, those that a redesign of the whole template has added, and those
        whose values have only changed places. A price that stands in for a vanished one is always a change.
        """
        had, has = set(texts_of(old["data"])), set(texts_of(new["data"]))
        lost_price = any(not now and _is_price(was) for was, now in diff.values())
        gained_price = any(not was and _is_price(now) for was, now in diff.values())
        return {
            name
            for name, (was, now) in diff.items()
            if (not now and not (gained_price and _is_price(was) and not has.issuperset(texts_of(was))))
            or (has.issuperset(texts_of(was)) and had.issuperset(texts_of(now)))
            or (not was and (template, name) in self._added_fields and not (lost_price and _is_price(now)))
        }

    def _added_by_redesign(self) -> set[tuple[str, str]]:
        """Return the template and name of each field that most of a template's pages have gained with a new layout."""
        gained: Counter[tuple[str, str]] = Counter()
        for pair in self._pairs():
            if pair.is_redesigned and (old := pair.baseline.item) and (new := pair.item):
                names = (name for name, value in new["data"].items() if value and not old["data"].get(name))
                gained.update((new["template"], name) for name in names)
        return {one for one, pages in gained.items() if pages >= most_of(size_of(one[0], self.state))}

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

    def _find_teasers(self) -> None:
        """Find the lists of a thing's peers that have other records on many pages, and of any things on every load."""
        roles, turnover = PageRoles(self.state), Counter[tuple[str, str]]()
        for pair in self._pairs():
            if (old := pair.baseline.item) and (new := pair.item) and roles.of(new["url"]) != Role.LIST:
                url = new["url"]
                for name in (name for name, value in new["data"].items() if isinstance(value, list)):
                    was, now = (roles.things_in(item["data"].get(name), url) for item in (old, new))
                    rotates = name in self.volatile_fields.of(new["template"])
                    replaced = {row.key for row in was if rotates or row.template == new["template"]}
                    replaced ^= {row.key for row in now if rotates or row.template == new["template"]}
                    if any(key_of(url) not in ancestors(key) for key in replaced):
                        turnover[new["template"], name] += 1
        for (template, name), pages in turnover.items():
            size = sum(1 for _ in islice(self.state.pages.rows(Verdict.KEPT, template=template), MANY * pages + 1))
            if name in self.volatile_fields.of(template) or (pages > FEW and size <= MANY * pages):
                self.volatile_fields.add_teasers(template, name)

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
        return row, {item["id"]: item for item in self.state.pages.items(row.id)}

    def _unlabelled_fields(self, template: str) -> set[str]:
        """Return the fields that neither a label nor a class names."""
        unstated = {path: one for path, one in self.fields_of(template).items() if one.origin not in STATED}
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
