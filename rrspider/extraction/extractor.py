"""Pages in, extracted pages out: each exactly once, and as soon as a wrapper can read it.

A site's items depend only on its pages and the order in which they were requested. To that end its pages queue while
one of its wrappers is being learnt, so it makes no difference how long learning takes.
"""

from __future__ import annotations

import logging
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace

from rrspider.extraction import planning, regrouping
from rrspider.extraction.batches import Batch, HeldPage, Readings
from rrspider.extraction.emitter import Emitter
from rrspider.extraction.hold import Hold
from rrspider.extraction.items import Extracted, Options
from rrspider.extraction.learning import Learner, LearningTask
from rrspider.extraction.postprocessing import Fixed
from rrspider.extraction.registry import Site, Sites
from rrspider.extraction.router import Read, enter, may_relearn, route
from rrspider.extraction.template import GOOD_FIT, OTHER, Template
from rrspider.extraction.templates import sketch_of
from rrspider.parsing.documents import Document
from rrspider.parsing.urls import key_of, site_of
from rrspider.state import PageRow, State
from rrspider.wrapper import Model

logger = logging.getLogger(__name__)


class Extractor:
    """Use it from one thread. With `background`, wrappers are learnt in a thread of its own or in the given pool."""

    def __init__(self, state: State, options: Options | None = None, *, background: bool | Executor = True) -> None:
        self._state = state
        self._options = options or Options()
        self._sites = Sites(state)
        self._hold = Hold(self._options)
        self._learner = Learner(background)
        self._emitter = Emitter(state, self._sites, self._options)

    @property
    def held(self) -> int:
        return self._hold.pages

    @property
    def congested(self) -> bool:
        """Too much waits for the learner: the caller should add no pages for a while."""
        return self._hold.congested

    def expect(self, site: str, url: str, is_coming: Callable[[], bool]) -> None:
        """Announce a request, so that its page is taken before those of later ones. See `Hold.expect`."""
        self._hold.expect(site, url, is_coming)

    def add(
        self, document: Document, ticket: object = None, *, site: str | None = None, stored: bool = True
    ) -> list[Extracted]:
        """Return what is ready now, be it this page or held ones.

        `site` is for an address that has no host. Without `stored`, the state's copy of this URL is another one.
        """
        key = key_of(document.url)
        row = self._state.pages.get(key) if stored else None
        past = self._emitter.history.recall(row) if row else None
        site = site or site_of(document.url)
        self._hold.add(HeldPage(document, ticket, site, key, row, past))
        return self.poll()

    def accept(self, fixed: Fixed, ticket: object, row: PageRow | None) -> list[Extracted]:
        """Add a page that another process has read with one of the saved wrappers."""
        template = self._sites.template(fixed.template)
        assert template
        self._emitter.deliver(template, fixed, ticket, row, self._emitter.history.recall(row) if row else None)
        return self.poll()

    def exhausted(self, site: str) -> list[str]:
        """Return the site's templates that may not be relearnt for now, however a page surprises them."""
        return [name for name, one in self._sites[site].templates.items() if not may_relearn(one.layouts[-1])]

    def poll(self) -> list[Extracted]:
        """Return the pages whose wrapper has been learnt meanwhile, and end the holds that have lasted too long."""
        self._hold.tick()
        while self._advance(wait=False):
            pass
        self._sites.trim()
        return self._emitter.take()

    def flush(self) -> list[Extracted]:
        """Learn from what is held and return it all. This blocks."""
        self.hurry()
        while self._advance(wait=True):
            pass
        self._emitter.judge_losses()
        return self._emitter.take()

    def hurry(self, site: str | None = None) -> None:
        """End the holds of one site, or of all, without blocking. The pages come out of a later `poll`."""
        self._hold.hurry(site)

    def forget(self, site: str) -> None:
        """Drop what is known of a site that has no page held, so that it is loaded from the state again."""
        self._sites.forget(site)
        self._emitter.forget(site)

    def read(self, document: Document, template: Template | str, layout: int | None = None) -> Extracted:
        """Read a page with the wrapper as it is, learning nothing. Raises `KeyError` for an unknown template."""
        known = template if isinstance(template, Template) else self._sites.template(template)
        if known is None:
            raise KeyError(template)
        postprocessor = self._emitter.postprocessor
        return postprocessor.present(known, postprocessor.read(document, known, layout))

    def support(self, document: Document) -> int:
        """Return how many pages there are in a template that this page fits well."""
        site = self._sites[site_of(document.url)]
        nearest = site.nearest(sketch := sketch_of(document))
        if not isinstance(nearest, Template):
            return nearest.profile.pages if nearest else 0
        layout = max(nearest.layouts, key=lambda one: one.profile.affinity(sketch))
        return layout.profile.pages if layout.model.read(document).fit >= GOOD_FIT else 0

    def lost(self) -> dict[str, list[str]]:
        """Return by template the fields that an earlier run had and that this run's pages don't give."""
        lost = self._emitter.judge_losses()
        self.save()
        fixes = self._emitter.postprocessor.fixes
        for stray in fixes.strays(self._sites.fields(fixes.kept)):
            logger.warning("%s", stray)
        return lost

    def save(self) -> bool:
        """Write the templates that have changed to the state. Returns whether there were any."""
        return self._sites.save()

    def close(self) -> None:
        self._learner.close()
        self._emitter.cache.close()

    def _advance(self, *, wait: bool) -> bool:
        """Do what can be done now, and return whether more may follow. With `wait`, wait for the learner."""
        for site in list(self._hold.active):
            while self._step(self._sites[site]):
                pass
        if batch := self._hold.excess():
            self._hold.active[batch.site] = None
            self._release(batch)
        elif finished := self._learner.finished(wait=wait):
            self._hold.active[finished[0].site] = None
            self._conclude(*finished)
        return bool(batch or finished)

    def _step(self, site: Site) -> bool:
        """Release one of the site's batches or place one of its pages. Return False if it has to wait."""
        if site.is_learning:
            del self._hold.active[site.name]
            return False
        due = self._hold.next_of(site)
        if isinstance(due, Batch):
            self._release(due)
        elif due:
            self._place(due)
        elif not (site.name in self._hold.idle and self._join(site)):
            self._hold.rest(site.name)
            return False
        return True

    def _place(self, page: HeldPage, place: Template | Batch | None = None) -> None:
        site = self._sites[page.site]
        found: Read | Batch | str
        try:
            found = enter(page, site, place) if isinstance(place, Template) else place or route(page, site)
            if isinstance(found, Batch) and not found.learning and (found.layout is None or page.redesigned):
                found.profile.add(page.sketch)
        except Exception:
            logger.debug("no template could read %s", page.document.url, exc_info=True)
            found = OTHER
        if isinstance(found, Batch):
            if due := self._hold.put(page, found, site):
                self._release(due)
        elif isinstance(found, Read):
            self._emitter.emit(page, found)
        else:
            self._emitter.emit_alone(page, found)

    def _release(self, batch: Batch) -> None:
        site = self._sites[batch.site]
        if self._split(batch, site):
            return
        task = self._task_for_known(batch) if batch.layout else self._task_for_new(batch, site)
        if task:
            self._hold.seal(batch)
            self._learner.start(batch, task)

    def _split(self, batch: Batch, site: Site) -> bool:
        """Give the batch's strangers a batch of their own. A young template's stored pages are sorted with them."""
        if batch.is_remainder or any(page.redesigned for page in batch.pages):
            return False
        stored = self._mixed_pages(batch)
        pages = [*stored, *batch.pages]
        strangers = regrouping.strangers_among(pages) if stored else []
        if any(page.past for page in strangers):
            rest = Batch(site.name, batch.template, is_remainder=True)
        else:
            rest = Batch(site.name, batch.template, batch.layout, is_split_off=batch.is_split_off)
            pages, strangers = batch.pages, regrouping.strangers_in(batch)
        if not strangers:
            return False
        self._hold.drop(batch, site)
        for page in pages if rest.is_remainder else ():
            page.past = None
        self._place_all([page for page in pages if page not in strangers], rest, site)
        if rest.is_remainder and not rest.learning:
            self._release(rest)
        self._place_all(strangers, Batch(site.name, is_split_off=True), site)
        return True

    def _mixed_pages(self, batch: Batch) -> list[HeldPage]:
        """Return the stored pages of the batch's template, if they may move and the addresses have several shapes."""
        if not (batch.template and batch.layout and self._may_move(batch.template)):
            return []
        if len(regrouping.kinds_of([*batch.layout.samples, *(page.key for page in batch.pages)])) == 1:
            return []
        return regrouping.stored_pages(batch.template, batch, self._state) or []

    def _join(self, site: Site) -> bool:
        """Move the pages of one young template into a larger one that it is like. Return whether there was one."""
        for template in filter(self._may_move, site.templates.values()):
            twin = regrouping.larger_twin(template, site)
            if twin and (pages := regrouping.stored_pages(template, None, self._state)):
                template.is_dissolved = True
                self._place_all([replace(page, past=None) for page in pages], twin, site)
                return True
        return False

    def _may_move(self, template: Template) -> bool:
        has_fixes = self._emitter.postprocessor.fixes.written(template.name)
        return self._options.moves_pages and regrouping.is_young(template) and not has_fixes

    def _place_all(self, pages: list[HeldPage], home: Template | Batch, site: Site) -> None:
        for page in pages:
            is_there = isinstance(home, Template) or not home.pages or home in site.batches
            self._place(page, home if is_there else None)

    def _task_for_known(self, batch: Batch) -> LearningTask | None:
        assert batch.layout
        if planning.is_redesign(batch):
            batch.layout.lessons += 1
            return planning.first_task(batch)
        if may_relearn(batch.layout) and any(page.misread or not page.redesigned for page in batch.pages):
            planning.charge(batch, self._options.samples)
            if task := planning.further_task(batch, self._state, self._options.samples):
                return task
        self._conclude(batch, LearningTask([]), None)
        return None

    def _task_for_new(self, batch: Batch, site: Site) -> LearningTask | None:
        if batch.is_remainder:
            return planning.first_task(batch)
        if home := planning.better_home(batch, site):
            self._hold.drop(batch, site)
            self._place_all(batch.pages, home, site)
            return None
        batch.template = planning.predecessor(batch, site, self._state, self._emitter.run)
        if batch.template or planning.deserves_template(batch, site):
            return planning.first_task(batch)
        site.strays.append(batch.profile)
        self._conclude(batch, LearningTask([]), None)
        return None

    def _conclude(self, batch: Batch, task: LearningTask, model: Model | None) -> None:
        """Give out the batch's pages. Without a model, they are read by the wrapper that they had, or alone."""
        site = self._sites[batch.site]
        self._hold.drop(batch, site)
        template, layout = batch.template, batch.layout
        readings = _read_all(batch.pages, model or (layout.model if layout else None))
        if model:
            run, samples = self._emitter.run, self._options.samples
            template, layout = planning.adopt(model, batch, task, readings, site, run, samples)
            self._sites.changed(template)
        if template and layout:
            self._emitter.emit_together(readings, template, layout, describe=layout.profile is not batch.profile)
        for page in batch.pages:
            if page not in readings:
                self._emitter.emit_alone(page, OTHER)
        for page in batch.late:
            self._place(page)


def _read_all(pages: list[HeldPage], model: Model | None) -> Readings:
    readings = {}
    for page in pages:
        try:
            if model:
                readings[page] = model.read(page.document)
        except Exception:
            logger.debug("its wrapper could not read %s", page.document.url, exc_info=True)
    return readings
