"""Gets the rest of a list in the browser: from the data behind it, by its "more" or "next" button, or by scrolling."""

from __future__ import annotations

import asyncio
import re
from collections import Counter
from typing import NamedTuple

from playwright.async_api import Frame

from rrspider.middlewares.browser.fetched_data import with_all_records
from rrspider.middlewares.browser.tab import (
    LOOK_SECONDS,
    QUIET_SECONDS_EMPTY,
    SCROLL_SECONDS,
    Visit,
    ask,
    flat_html,
    frames_of,
)
from rrspider.middlewares.paging import BUDGET, Loads
from rrspider.parsing.controls.actions import label_acts
from rrspider.parsing.controls.paging_labels import fold, is_next, names_pager, says_more

MAX_ALIKE = 2  # buttons with one label, above and below a list. More belong to its rows.
FIRST_SCROLL_SECONDS = 0.6  # for a page to react that has not yet shown that it does

_NO_PAGER = re.compile(r"carousel|slide|swiper|slick|gallery|wizard|step|dialog|modal|calendar|facet|filter", re.I)


class Control(NamedTuple):
    text: str
    description: str
    names: str  # the ids and classes of it and its ancestors
    beside: str  # the text around it
    is_of_list: bool  # it stands by a list, and by no field that is to be filled in


class BrowserPager:
    def __init__(self, visit: Visit, loads: Loads, *, is_logged_in: bool) -> None:
        self._visit = visit
        self._loads = loads
        self._is_logged_in = is_logged_in
        self._useless: set[str] = set()  # the labels of the controls that gave nothing
        self._number = 1  # of the page that is shown
        self._may_scroll, self._has_scrolled = True, False  # a pane that has a pager too
        self._opener: RowOpener

    async def load_all(self) -> None:
        """Load all the rows of the page's lists. Raises `Failed`."""
        assert self._visit.tab is not None
        main = self._visit.tab.main_frame
        for frame in frames_of(main):
            if await ask(frame, "hasList"):
                self._opener = RowOpener(self._visit, frame)
                await self._prepare(frame)
                if frame is main and await self._load_from_data(frame):
                    continue
                while self._visit.moved_to is None and await self._load_more(frame):
                    pass
                if self._opener.has_found and not self._opener.can_go_on and self._number > 1:
                    self._loads.remark("Rows beyond a list's first page open by a script that could not be followed.")

    async def _prepare(self, frame: Frame) -> None:
        """Have the first load show all its columns, and where its rows lead."""
        if is_wider := await ask(frame, "widen"):
            self._visit.begin_load()
            await self._visit.wait_for_change(FIRST_SCROLL_SECONDS)
        await self._opener.mark()
        if is_wider or self._opener.has_found:
            self._loads.start(self._loads.read(await flat_html(frame.page.main_frame)))

    async def _load_from_data(self, frame: Frame) -> bool:
        """Draw the rest of a list that goes on from its endpoint's records. Return whether that was possible."""
        if not self._visit.answers:
            return False
        controls = [Control(*one) for one in await ask(frame, "describe")]
        if self._choose(controls) is None and not await ask(frame, "hasRowsOutOfView"):
            return False
        html = await with_all_records(self._visit, self._loads)
        if html is not None:
            self._loads.start(self._loads.read(html))
        return html is not None

    async def _load_more(self, frame: Frame) -> bool:
        """Click or scroll once, and return whether to go on."""
        loads, visit = self._loads, self._visit
        controls = [Control(*one) for one in await ask(frame, "describe")]
        chosen = self._choose(controls)
        if limit := loads.limit():
            loads.cut(limit, passing=limit == BUDGET, is_certain=chosen is not None or loads.count > 0)
            return False
        await loads.take_turn()
        visit.begin_load()
        if chosen is None:
            is_new = goes_on = await self._scroll(frame)
        elif self._may_scroll and await ask(frame, "hasRowsOutOfView"):  # it may draw only the rows in view
            self._may_scroll, self._has_scrolled = await self._scroll(frame), True
            return True
        else:
            is_new, goes_on = await self._click(frame, chosen, controls[chosen]), True
        if not is_new and visit.failure:
            loads.cut(visit.failure, passing=True)
            return False
        if chosen is not None and loads.page.is_broken:
            loads.cut("its pages have no list in common", passing=False)
            return False
        return goes_on

    async def _click(self, frame: Frame, number: int, control: Control) -> bool:
        grows = says_more(_label(control))
        self._loads.page.is_broken = False
        await ask(frame, "click", number, not grows)
        if await self._take(QUIET_SECONDS_EMPTY, overlaps=grows or self._has_scrolled):
            self._loads.charge()
            if not grows:
                self._number += 1
            self._may_scroll = True
            return True
        self._useless.add(_label(control))
        return False

    async def _scroll(self, frame: Frame) -> bool:
        """Scroll the frame and return whether that was a load.

        A scroll is a load only if it fetches or lengthens the list: one that recycles its rows needs many.
        """
        height, moved = await ask(frame, "height"), await ask(frame, "scroll", 1000 * SCROLL_SECONDS)
        is_fed_by_scrolling = self._loads.count > self._number - 1
        is_new = await self._take(QUIET_SECONDS_EMPTY if is_fed_by_scrolling else FIRST_SCROLL_SECONDS, overlaps=True)
        is_load = self._visit.requests > 0 or await ask(frame, "height") > height
        if is_new and is_load:
            self._loads.charge()
        return bool(is_new and (moved or is_load)) or (moved and not is_load and await ask(frame, "canScroll"))

    async def _take(self, patience: float, *, overlaps: bool) -> bool:
        """Wait for something new, until the page has been still for `patience` seconds."""
        visit = self._visit
        assert visit.tab is not None
        while await visit.wait_for_change(patience):
            await self._opener.mark()
            if self._loads.page.add(self._loads.read(await flat_html(visit.tab.main_frame)), overlaps=overlaps):
                return True
        return False

    def _choose(self, controls: list[Control]) -> int | None:
        labels = Counter(map(_label, controls))
        usable = [
            (number, one)
            for number, one in reversed(list(enumerate(controls)))
            if labels[label := _label(one)] <= MAX_ALIKE and label not in self._useless
            if not _NO_PAGER.search(one.names) and not label_acts(fold(label))
            if one.is_of_list or not self._is_logged_in
        ]
        for fits in (lambda one: says_more(_label(one)), self._leads_to_next):
            if found := [number for number, one in usable if fits(one)]:
                return found[0]
        return None

    def _leads_to_next(self, control: Control) -> bool:
        """Return whether a control leads to the list's next page.

        A bare "Next" may also end a step of an order, so under a login something must name it a pager.
        """
        label = _label(control)
        if names_pager(f"{control.names} {label}", control.beside):
            return is_next(label) or is_next(control.description) or control.text.strip() == str(self._number + 1)
        return not self._is_logged_in and bool(fold(label)) and is_next(label)


def _label(control: Control) -> str:
    return (control.text if fold(control.text) else control.description or control.text).strip()


class RowOpener:
    """Clicks each row and notes where it would lead, as its `data-href`. Meanwhile the page can ask nothing new."""

    def __init__(self, visit: Visit, frame: Frame) -> None:
        self.has_found = False
        self.can_go_on = True  # a router that leaves the list at a click comes back to its first page
        self._visit = visit
        self._frame = frame

    async def mark(self) -> None:
        if not self.can_go_on or not await ask(self._frame, "hasUnlinkedRows"):
            return
        with self._visit.sealed():
            targets, has_left = await ask(self._frame, "openRows")
            await asyncio.sleep(LOOK_SECONDS)
        self.has_found |= bool(targets)
        self.can_go_on = bool(targets) and not has_left
        await ask(self._frame, "markRows", targets)
