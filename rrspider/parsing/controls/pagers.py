"""Finds the control that leads to a list's next page, where that is no link."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from rrspider.parsing.boilerplate import FRAME_TAGS
from rrspider.parsing.controls.actions import url_acts
from rrspider.parsing.controls.forms import Form, Submission, forms_in, is_submit_button, name_of, postback, type_of
from rrspider.parsing.controls.paging_labels import fold, is_next, label_of, names_pager, says_more
from rrspider.parsing.documents import Document, Node
from rrspider.parsing.visible.nodes import short_texts

PAGER_DEPTH = 4  # a control's ancestors whose names and text are looked at
LIST_DEPTH = 8  # those among whose siblings its list is looked for
MAX_PAGER_TEXT = 200
MAX_PAGERS = 8  # controls with one label: more belong to the records, as "Show more" on each card does
MIN_ROWS = 3
MAX_LABEL = 8  # characters: a row has more
NEAR = 3  # siblings between a control and its list

_PAGE_FIELD = re.compile(r"(?:.* )?(?:page|seite|pagina|pg)(?: ?(?:no|nr|num|number|index))?|p|offset|start")
_GRID_PAGE = re.compile(r"Page\$(\d+|Next)")
_CALL = re.compile(r"""\w+\(\s*["']?(\d+)["']?\s*\)|\.value\s*=\s*["']?(\d+)""")
_JSF = re.compile(r"jsfcljs\(.*?\{'([^']+)':'([^']+)'")
_SEARCH_FIELD = re.compile(r"search|filter|query|keyword|such|recherche|busca|sort|pag|seite|size|(?:^| )[qs](?: |$)")
_NOT_ASKED = ("a", "hidden", "submit", "image", "button", "reset", "search")


class FormPager:
    """The pager of one page. "Next" also ends a step of a wizard, so a form must belong to a list and ask nothing."""

    def __init__(self, document: Document, number: int) -> None:
        """Find a page's pagers. `number` is the page's place in the list, from 1."""
        self._document = document
        self._number = number
        labels = [(one, label_of(one)) for one, parent in document.parents.items() if _is_usable(one, parent)]
        counts = Counter(label for _, label in labels)
        self._labels = {control: label for control, label in labels if counts[label] <= MAX_PAGERS or not label}

    def next_page(self) -> Submission | None:
        for control in filter(self._belongs_to_list, self._candidates):
            if (found := self._submission(control)) and not url_acts(found.url.partition("?")[0]):
                return found
        return None

    def has_control(self) -> bool:
        """Return whether the page offers more, even if only a script can get it."""
        labelled = (one for one, label in self._labels.items() if says_more(label) or (fold(label) and is_next(label)))
        return any(map(self._follows_list, (*self._candidates, *labelled)))

    @cached_property
    def _forms(self) -> list[Form]:
        return forms_in(self._document)

    @cached_property
    def _candidates(self) -> list[Node]:
        wanted, labels = str(self._number + 1), self._labels.items()
        numbered = [one for one, label in labels if wanted in (label, _grid_page(one))]
        onward = [one for one, label in labels if _grid_page(one) == "Next" or is_next(label)]
        more = [one for one, label in labels if says_more(label)]
        return [one for one in (*numbered, *onward, *more) if self._is_in_pager(one)]

    def _form_of(self, control: Node) -> Form | None:
        return next((form for form in self._forms if control in form.controls), None)

    def _submission(self, control: Node) -> Submission | None:
        script = _said(control, "href", "onclick")
        form = self._form_of(control)
        if values := postback(script):
            form = next((one for one in self._forms if _has_view_state(one)), form)
        elif pair := _JSF.search(script):
            values = {pair[1]: pair[2]}
        elif (call := _CALL.search(script)) and (paged := next(filter(_page_field, self._forms), None)):
            form, values = paged, {_page_field(paged): call[1] or call[2]}
        elif not is_submit_button(control):
            return None
        if form is None or _asks(form, names_page=_grid_page(control) is not None):
            return None
        return form.submission(values, None if values else control)

    def _is_in_pager(self, control: Node) -> bool:
        own = _said(control, "name", "href", "onclick", "aria-label", "title")
        if names_pager(f"{own} {self._labels[control]}") or _PAGE_FIELD.fullmatch(fold(name_of(control))):
            return True
        for node in self._document.lineage(control)[:PAGER_DEPTH]:
            form = self._form_of(control) if node.tag == "form" else None
            if form and _page_field(form) and not form.of_type("radio"):
                return True
            if (texts := short_texts(node, MAX_PAGER_TEXT)) is None:
                break
            if names_pager(_said(node, "id", "class", "aria-label"), " ".join(texts)):
                return True
        return False

    def _surroundings(self, control: Node, depth: int) -> Iterator[tuple[Node, list[Node], list[Node]]]:
        """Yield the control's parent and further ancestors, each with its elements before and after the control."""
        for node, parent in pairwise(self._document.lineage(control)[: depth + 1]):
            siblings = parent.child_elements
            place = len(siblings) - 1 - siblings[::-1].index(node)
            yield parent, siblings[:place], siblings[place + 1 :]

    def _follows_list(self, control: Node) -> bool:
        """Return whether records stand just before the control. "Show more" also unfolds a text or a set of filters."""
        lineage = self._document.lineage(control)
        for height, (_, before, _) in enumerate(self._surroundings(control, PAGER_DEPTH)):
            is_in_menu = any(node.tag == "nav" for node in lineage[height + 1 :])
            if not is_in_menu and any(any(_lists_in(one)) and not _is_filter(one) for one in before[-NEAR:]):
                return True
            pairs = pairwise([*before, lineage[height]] if height < 2 else ())
            if len([one for one, after in pairs if one.tag == after.tag and one.child_elements]) >= MIN_ROWS:
                return True
        return False

    def _belongs_to_list(self, control: Node) -> bool:
        """Return whether records stand just before or after the control. A form's own fields are no records."""
        for parent, before, after in self._surroundings(control, LIST_DEPTH):
            beside = (one for one in (*before[-NEAR:], *after[:NEAR]) if one.tag not in FRAME_TAGS)
            if _has_like_rows(parent) or any(_has_like_rows(rows) for one in beside for rows in _lists_in(one)):
                return True
            if parent.tag == "main":
                break
        return False


def _said(node: Node, *attributes: str) -> str:
    return " ".join(node.attrs.get(name, "") for name in attributes)


def _is_usable(control: Node, parent: Node) -> bool:
    attrs = control.attrs
    if control.tag == "a":
        href = attrs.get("href", "").strip().lower()
        if not (href.startswith(("javascript:", "#")) or (not href and "onclick" in attrs)):
            return False
    elif control.tag != "button" and type_of(control) not in ("submit", "image", "button"):
        return False
    marks = f"{_said(control, 'class')} {_said(parent, 'class')}".lower()
    return "disabled" not in attrs and attrs.get("aria-disabled") != "true" and "disabled" not in marks


def _grid_page(control: Node) -> str | None:
    found = _GRID_PAGE.search(_said(control, "href", "onclick"))
    return found[1] if found else None


def _has_view_state(form: Form) -> bool:
    return any(name_of(control).startswith("__") for control in form.controls if control.tag == "input")


def _page_field(form: Form) -> str:
    """Return the name of the hidden field that holds the page's number, or ""."""
    return next((name for name in map(name_of, form.of_type("hidden")) if _PAGE_FIELD.fullmatch(fold(name))), "")


def _rows(node: Node) -> list[Node]:
    return [row for row in node.child_elements if row.child_elements and short_texts(row, MAX_LABEL) is None]


def _lists_in(node: Node) -> Iterator[Node]:
    """Yield the elements outside menus that have several rows, other than paragraphs."""
    if node.tag != "nav":
        if len(node.children) >= MIN_ROWS and len([row for row in _rows(node) if row.tag != "p"]) >= MIN_ROWS:
            yield node
        for child in node.child_elements:
            yield from _lists_in(child)


def _has_like_rows(node: Node) -> bool:
    rows = (row for row in _rows(node) if row.tag != "p" and not row.find("label"))
    kinds = Counter(
        row.tag if row.tag in ("tr", "li") else (row.tag, row.attrs.get("class"), row.child_elements[0].tag)
        for row in rows
    )
    return any(count >= MIN_ROWS for count in kinds.values())


def _is_filter(node: Node) -> bool:
    return any(type_of(one) == "checkbox" for one in node.elements()) and not node.find("td")


def _asks(form: Form, *, names_page: bool) -> bool:
    """Return whether the form wants an entry or a choice, other than how to search or sort.

    :param names_page: whether its event is a grid's paging. Such a form holds the whole page, with fields for others.
    """
    if form.of_type("password", "file"):
        return True
    for field in () if names_page else form.controls:
        kind, about = type_of(field), fold(_said(field, "name", "id", "placeholder", "aria-label"))
        if kind in _NOT_ASKED or field.tag == "button" or _SEARCH_FIELD.search(about):
            continue
        if kind in ("radio", "checkbox"):
            is_asked = "checked" in field.attrs
        else:
            is_asked = kind != "select" and (kind != "text" or not field.attrs.get("value"))
        if is_asked or "required" in field.attrs:
            return True
    return False
