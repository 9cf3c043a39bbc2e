"""The templates of each site, loaded from the state folder when a page needs them."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from rrspider.extraction.batches import Batch
from rrspider.extraction.template import LOOSE, Layout, Template
from rrspider.extraction.templates import ALIKE, Profile, Role, Sketch, closest, role_of
from rrspider.extraction.templates.roles import ROLE_SAMPLES, utility_of
from rrspider.extraction.ungrouped import loose_template, read_safely
from rrspider.parsing.documents import Reader, Unreadable
from rrspider.state import State
from rrspider.wrapper import Field

MAX_SITES = 256  # in memory; the others are loaded again when their turn comes
MAX_STRAYS = 32
RECENT_LAYOUTS = 3  # of a template: a site seldom goes back further, and older ones only read stored pages


@dataclass(eq=False)
class Site:
    name: str
    templates: dict[str, Template]
    batches: list[Batch] = field(default_factory=list)  # the oldest first
    placed: int = 0  # pages
    strays: deque[Profile] = field(default_factory=lambda: deque(maxlen=MAX_STRAYS))  # the last pages sent to `other`

    @property
    def is_learning(self) -> bool:
        return any(batch.learning for batch in self.batches)

    def taken_names(self) -> set[str]:
        return {*LOOSE, *(name.rpartition("/")[2] for name in self.templates)}

    def layouts(self) -> Iterator[tuple[tuple[str, int], Layout]]:
        return (((name, layout.number), layout) for name, one in self.templates.items() for layout in one.layouts)

    def loose(self, kind: str, run: int) -> Template:
        name = f"{self.name}/{kind}"
        if name not in self.templates:
            self.templates[name] = loose_template(name, run)
        return self.templates[name]

    def nearest(
        self, sketch: Sketch, least: float = ALIKE, *, but: Template | Batch | None = None
    ) -> Template | Batch | None:
        """Return the template or batch that a page belongs with."""
        groups = [pair for pair in self._groups() if pair[1] is not but and _admits(pair[1], sketch)]
        place = closest([profile for profile, _ in groups], sketch, least)
        return None if place is None else groups[place][1]

    def doubts_about(self, layout: Layout) -> Batch | None:
        return next((batch for batch in self.batches if batch.layout is layout), None)

    def _groups(self) -> Iterator[tuple[Profile, Template | Batch]]:
        for template in self.templates.values():
            if not template.loose and not template.is_dissolved:
                for layout in template.layouts[-RECENT_LAYOUTS:]:
                    yield layout.profile, template
        for batch in self.batches:
            if batch.profile.pages:
                yield batch.profile, batch


def _admits(group: Template | Batch, sketch: Sketch) -> bool:
    """Return whether a group may take the page.

    A form that repeats a product's page looks like a product. Utility pages are grouped among themselves.
    """
    if isinstance(group, Batch):
        return _admits(group.template, sketch) if group.template else group.pages[0].sketch.utility == sketch.utility
    return group.utility == sketch.utility


class Sites:
    def __init__(self, state: State) -> None:
        self._state = state
        self._loaded: OrderedDict[str, Site] = OrderedDict()
        self._changed: dict[Template, None] = {}
        self._usage: dict[tuple[str, int], tuple[int, int, int, int]] = {}  # of layouts that have left memory

    def __getitem__(self, name: str) -> Site:
        if name in self._loaded:
            self._loaded.move_to_end(name)
        else:
            templates, migrated = load_templates(self._state, name)
            self._loaded[name] = Site(name, templates)
            self._changed |= dict.fromkeys(migrated)
            for key, layout in self._loaded[name].layouts():
                layout.pages, layout.revisits, layout.lessons, layout.pages_at_lesson = self._usage.pop(key, (0,) * 4)
        return self._loaded[name]

    def template(self, name: str) -> Template | None:
        return self[name.rpartition("/")[0]].templates.get(name)

    def changed(self, template: Template) -> None:
        self._changed[template] = None

    def fields(self, kept: Callable[[str], Collection[str]]) -> dict[str, list[Field]]:
        """Return the fields of each template in memory, with those that `kept` gives for its name."""
        templates = [one for site in self._loaded.values() for one in site.templates.values()]
        return {one.name: one.fields_with(kept(one.name)) for one in templates}

    def save(self) -> bool:
        changed = bool(self._changed)
        for template in self._changed:
            self._state.templates.save(template.site, template.name, template.to_json())
        self._changed.clear()
        return changed

    def remove(self, template: Template) -> None:
        del self[template.site].templates[template.name]
        self._changed.pop(template, None)
        self._state.templates.delete(template.site, template.name)

    def forget(self, name: str) -> None:
        self._loaded.pop(name, None)
        self._changed = {template: None for template in self._changed if template.site != name}

    def trim(self) -> None:
        """Forget the sites that were not needed for longest, unless pages of theirs are held."""
        if len(self._loaded) > MAX_SITES:
            self.save()
            for name in list(self._loaded)[:-MAX_SITES]:
                if self._loaded[name].batches:
                    self._loaded.move_to_end(name)
                else:
                    for key, layout in self._loaded.pop(name).layouts():
                        self._usage[key] = layout.pages, layout.revisits, layout.lessons, layout.pages_at_lesson


def load_templates(state: State, site: str) -> tuple[dict[str, Template], list[Template]]:
    """Return the site's templates by name, and those among them that were migrated and should be saved."""
    templates = {name: Template.from_json(name, stored) for name, stored in state.templates.load(site).items()}
    migrated = [template for template in templates.values() if template.role is None and not template.loose]
    for template in migrated:
        _give_role(template, state)
    return templates, migrated


def _give_role(template: Template, state: State) -> None:
    """Find a template's role. Its tables were exported without one, so it keeps them."""
    documents = []
    for row in filter(None, map(state.pages.get, template.layouts[-1].samples[:ROLE_SAMPLES])):
        with suppress(Unreadable):
            documents.append(state.pages.document(row, Reader()))
    readings = [read_safely(document, template.model) for document in documents]
    template.role = role_of(documents, readings) if documents else Role.THING
    if template.role == Role.UTILITY:
        template.utility = next(filter(None, map(utility_of, documents)))
    template.keeps_tables = True
