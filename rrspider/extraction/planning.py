"""What to do with a batch that has waited long enough, and with the wrapper that comes of it."""

from __future__ import annotations

from collections import Counter
from copy import deepcopy
from itertools import islice
from math import ceil

from rrspider.extraction.batches import Batch, HeldPage, Readings, weight_of
from rrspider.extraction.data_paths import paths_of
from rrspider.extraction.history import ENOUGH, FEW, most_of
from rrspider.extraction.learning import LearningTask
from rrspider.extraction.registry import Site
from rrspider.extraction.router import FIRM, is_crossing, is_settling, may_relearn
from rrspider.extraction.template import Choices, Layout, Template
from rrspider.extraction.templates import AKIN, ALIKE, Role, name_for, role_of
from rrspider.extraction.templates.roles import ROLE_SAMPLES
from rrspider.state import State, Verdict
from rrspider.wrapper import Model

ROOM_FOR_LONE_PAGES = 8  # templates that a site may have before a page needs company to get one of its own
MAX_TEMPLATES = 100  # of a site: each is compared with every page
MAX_SAMPLES = 1.5  # times `Options.samples`, old and new together
MAX_SAMPLE_BYTES = 192 * 2**20  # of trees, old and new together: a few huge tables must not fill the memory
CHRONIC = 1 / 3  # a grown wrapper that is unsure of more of its pages reads prose, and will never be sure
CHRONIC_COST = 5  # in learning tasks


def better_home(batch: Batch, site: Site) -> Template | Batch | None:
    """Return another group that has grown meanwhile, and that most pages of this new one turn out to be like."""
    if batch.is_split_off:
        return None
    has_home_page = any("0" in page.sketch.address.depth for page in batch.pages)  # seldom of a kind with others
    least = AKIN if len(batch.pages) < FEW and not has_home_page else ALIKE
    votes = Counter(site.nearest(page.sketch, least, but=batch) for page in batch.pages)
    return next((home for home, count in votes.items() if count * 2 > len(batch.pages)), None)


def deserves_template(batch: Batch, site: Site) -> bool:
    """Return whether a group gets a template of its own. If not, its pages go to the site's `other`."""
    count = len(site.templates) + sum(other.learning and not other.template for other in site.batches)
    if count >= MAX_TEMPLATES:
        return False
    sketch = batch.pages[0].sketch
    company = len(batch.pages) > 1 or any(stray.affinity(sketch) >= ALIKE for stray in site.strays)
    return company or count < ROOM_FOR_LONE_PAGES


def predecessor(batch: Batch, site: Site, state: State, run: int) -> Template | None:
    """Return the template that a new group continues, although all its values are new.

    It had these very addresses, or it alone had addresses like them and none of its own pages has come in this run.
    """
    for name, pages in Counter(page.past.template for page in batch.pages if page.past).most_common(1):
        if pages * 2 >= len(batch.pages):
            return site.templates.get(name) if pages >= most_of(size_of(name, state)) else None
    neighbours = [
        template
        for template in site.templates.values()
        if not template.loose and all(template.layouts[-1].profile.has_address(page.sketch) for page in batch.pages)
    ]
    if len(neighbours) != 1 or len(batch.pages) < FEW:
        return None
    (template,) = neighbours
    idle = not any(layout.pages or site.doubts_about(layout) for layout in template.layouts)
    return template if idle and template.run < run and size_of(template.name, state) >= ENOUGH else None


def size_of(template: str, state: State) -> int:
    """Count a template's pages, only as far as it matters."""
    rows = (row for row in state.pages.rows(template=template) if row.verdict != Verdict.GONE)
    return sum(1 for _ in islice(rows, 2 * ENOUGH))


def is_redesign(batch: Batch) -> bool:
    """Return whether most pages that came again changed alike, or some look so different that no relearning helps."""
    assert batch.layout
    changed = [page for page in batch.pages if page.redesigned]
    if not changed or not may_relearn(batch.layout):
        return False
    if is_settling(batch.layout) and all(is_crossing(page, batch.layout) for page in changed):
        return False
    if len(changed) * 2 >= batch.layout.revisits or any(page.garbled for page in changed):
        return True
    return any(page.misread and batch.layout.profile.affinity(page.sketch) < ALIKE for page in changed)


def charge(batch: Batch, samples: int) -> None:
    """Count a learning task against its layout's allowance."""
    layout = batch.layout
    assert layout
    seen = layout.pages - layout.pages_at_lesson + len(batch.pages)
    chronic = len(layout.samples) >= samples and len(batch.pages) >= max(CHRONIC * seen, samples / 4)
    layout.lessons += CHRONIC_COST if chronic else 1
    layout.pages_at_lesson = layout.pages + len(batch.pages)


def first_task(batch: Batch) -> LearningTask:
    """Return the learning task for a new template, or a new layout of a known one."""
    if batch.template is None or batch.is_remainder:
        return LearningTask([page.document for page in batch.pages])
    if batch.layout:
        alike = [page for page in batch.pages if page.redesigned or batch.profile.affinity(page.sketch) >= ALIKE]
        batch.late += [page for page in batch.pages if page not in alike]
        batch.pages = alike
    earlier = [page.past.values if page.past else None for page in batch.pages]
    return LearningTask([page.document for page in batch.pages], earlier, list(batch.template.fields))


def further_task(batch: Batch, state: State, samples: int) -> LearningTask | None:
    """Return the task that generalises a wrapper: the pages that it is unsure of, and as many samples as fit.

    None if its samples are too large, or with another machine, and the new pages alone are too few.
    """
    assert batch.layout
    held = {page.key for page in batch.pages}
    rows = (state.pages.get(key) for key in batch.layout.samples if key not in held)
    usable = (row for row in rows if row and row.verdict != Verdict.JUNK)
    old, weight = [], batch.weight
    for row in islice(usable, max(0, int(MAX_SAMPLES * samples) - len(batch.pages))):
        page = state.pages.stored(row)
        if (weight := weight + weight_of(page.body)) > MAX_SAMPLE_BYTES:
            break
        old.append(page)
    documents = [page.document for page in batch.pages]
    too_heavy = weight > MAX_SAMPLE_BYTES
    if len(documents) + len(old) < (FIRM if too_heavy else min(FIRM, len(batch.layout.samples))):
        return None
    task = LearningTask(documents, model=batch.layout.model, old_samples=old, profile=deepcopy(batch.layout.profile))
    task.has_rivals = batch.template is not None and len(batch.template.layouts) > 1
    if batch.template and is_settling(batch.layout):
        earlier = [page.past.values if page.past and is_crossing(page, batch.layout) else None for page in batch.pages]
        if any(earlier):
            task.earlier, task.reserved = earlier, list(batch.template.fields)
    return task


def adopt(
    model: Model, batch: Batch, task: LearningTask, readings: Readings, site: Site, run: int, samples: int
) -> tuple[Template, Layout]:
    """Give the wrapper its place: as a layout's new wrapper, as a new layout, or as a new template."""
    keys = [page.key for page in batch.pages]
    template = batch.template or _new_template(model, batch.pages, _role(readings), site, run)
    if batch.is_remainder:
        template.layouts, template.key, template.role = [], None, _role(readings)
        template.lost, template.choices = [], Choices({}, {})
    if batch.layout and task.model:
        layout = batch.layout
        layout.model = model
        layout.samples = _interleaved(keys, layout.samples)[: int(MAX_SAMPLES * samples)]
    else:
        layout = Layout(len(template.layouts), batch.profile, model, keys)
        template.layouts.append(layout)
    template.admit(model.fields)
    return template, layout


def _new_template(model: Model, pages: list[HeldPage], role: Role, site: Site, run: int) -> Template:
    documents = sorted((page.document for page in pages), key=lambda document: document.url)
    paths = [path for path, _ in paths_of(model.fields)]
    word = name_for(documents, role, fields=paths, main_list=model.main_list, taken=site.taken_names())
    template = Template(f"{site.name}/{word}", run, role=role, utility=pages[0].sketch.utility)
    site.templates[template.name] = template
    return template


def _role(readings: Readings) -> Role:
    voters = sorted(readings, key=lambda page: page.document.url)[:: ceil(len(readings) / ROLE_SAMPLES) or 1]
    return role_of([page.document for page in voters], [readings[page] for page in voters])


def _interleaved(new: list[str], old: list[str]) -> list[str]:
    """Interleave the samples, so that however soon the list is cut, some pages of every round stay in it.

    >>> _interleaved(["x", "y"], ["a", "b", "c", "x"])
    ['a', 'x', 'b', 'c', 'y']
    """
    places = [(place / len(keys), key) for keys in (old, new) for place, key in enumerate(keys)]
    return list(dict.fromkeys(key for _, key in sorted(places, key=lambda pair: pair[0])))
