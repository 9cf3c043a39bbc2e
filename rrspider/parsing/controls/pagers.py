"""Finds the control that leads to a list's next page, where that is no link."""

from __future__ import annotations

import re
from collections import Counter

from lxml.html import HtmlElement

from rrspider.parsing.boilerplate import FRAME_TAGS
from rrspider.parsing.controls.actions import url_acts
from rrspider.parsing.controls.forms import (
    Submission,
    controls_of,
    form_of,
    is_submit_button,
    parse_html,
    postback,
    submission,
    text_of,
)
from rrspider.parsing.controls.paging_labels import fold, is_next, names_pager, says_more
from rrspider.parsing.documents import Document

PAGER_DEPTH = 4  # a control's ancestors whose names and text are looked at
LIST_DEPTH = 8  # those among whose siblings its list is looked for
MAX_PAGER_TEXT = 200
MAX_PAGERS = 8  # controls with one label: more belong to the records, as "Show more" on each card does
MIN_ROWS = 3

_PAGE_FIELD = re.compile(r"(?:.* )?(?:page|seite|pagina|pg)(?: ?(?:no|nr|num|number|index))?|p|offset|start")
_GRID_PAGE = re.compile(r"Page\$(\d+|Next)")
_CALL = re.compile(r"""\w+\(\s*["']?(\d+)["']?\s*\)|\.value\s*=\s*["']?(\d+)""")
_JSF = re.compile(r"jsfcljs\(.*?\{'([^']+)':'([^']+)'")
_SEARCH_FIELD = re.compile(r"search|filter|query|keyword|such|recherche|busca|sort|pag|seite|size|(?:^| )[qs](?: |$)")
_NOT_ASKED = ("hidden", "submit", "image", "button", "reset", "search")

_ROWS = (
    "descendant-or-self::*[count(*[*][string-length(normalize-space()) > 8][not(self::p)]) >= 3]"
    "[not(ancestor-or-self::nav)]"
)


class FormPager:
    """The pager of one page. "Next" also ends a step of a wizard, so a form must belong to a list and ask nothing."""

    def __init__(self, document: Document, number: int) -> None:
        """`number` is the page's place in the list, from 1."""
        self._document = document
        self._number = number
        controls = [one for one in parse_html(document.html).iter("a", "button", "input") if _is_usable(one)]
        labels = Counter(map(text_of, controls))
        self._controls = [one for one in controls if labels[text_of(one)] <= MAX_PAGERS or not text_of(one)]

    def next_page(self) -> Submission | None:
        for control in filter(_belongs_to_list, self._candidates()):
            if (found := self._submission(control)) and not url_acts(found.url.partition("?")[0]):
                return found
        return None

    def has_control(self) -> bool:
        """Return whether the page offers more, even if only a script can get it."""
        labelled = (
            one for one in self._controls if says_more(label := text_of(one)) or (fold(label) and is_next(label))
        )
        return any(map(_follows_list, (*self._candidates(), *labelled)))

    def _candidates(self) -> list[HtmlElement]:
        wanted = str(self._number + 1)
        numbered = [one for one in self._controls if wanted in (text_of(one), _grid_page(one))]
        onward = [one for one in self._controls if _grid_page(one) == "Next" or is_next(text_of(one))]
        more = [one for one in self._controls if says_more(text_of(one))]
        return [one for one in (*numbered, *onward, *more) if _is_in_pager(one)]

    def _submission(self, control: HtmlElement) -> Submission | None:
        script = f"{control.get('href', '')} {control.get('onclick', '')}"
        forms = [] if (form := form_of(control)) is None else [form]
        if values := postback(script):
            forms = control.xpath("//form[.//input[starts-with(@name, '__')]]") or forms
        elif pair := _JSF.search(script):
            values = {pair[1]: pair[2]}
        elif (call := _CALL.search(script)) and (fields := _page_fields(control.getroottree().getroot())):
            forms, values = fields[0].xpath("ancestor::form"), {fields[0].name: call[1] or call[2]}
        elif not is_submit_button(control):
            return None
        if not forms or _asks(forms[0], names_page=_grid_page(control) is not None):
            return None
        return submission(self._document, forms[0], values, None if values else control)


def _is_usable(control: HtmlElement) -> bool:
    if control.tag == "input" and control.get("type", "").lower() not in ("submit", "image", "button"):
        return False
    if control.tag == "a":
        href = control.get("href", "").strip().lower()
        if not (href.startswith(("javascript:", "#")) or (not href and "onclick" in control.attrib)):
            return False
    near = (control, control.getparent())
    marks = " ".join(one.get("class", "") for one in near).lower()
    return "disabled" not in control.attrib and control.get("aria-disabled") != "true" and "disabled" not in marks


def _grid_page(control: HtmlElement) -> str | None:
    found = _GRID_PAGE.search(control.get("href", "") + control.get("onclick", ""))
    return found[1] if found else None


def _page_fields(element: HtmlElement) -> list[HtmlElement]:
    return [one for one in element.xpath(".//input[@type='hidden'][@name]") if _PAGE_FIELD.fullmatch(fold(one.name))]


def _follows_list(control: HtmlElement) -> bool:
    """Return whether records stand just before the control. "Show more" also unfolds a text or a set of filters."""
    near = [control, *control.iterancestors()][:PAGER_DEPTH]
    before = [one for element in near for one in element.xpath("preceding-sibling::*[position() <= 3]")]
    is_filter = ".//input[@type='checkbox'] and not(.//td)"
    return any(one.xpath(_ROWS) and not one.xpath(is_filter) for one in before) or any(
        len(element.xpath("preceding-sibling::*[*][name() = name(following-sibling::*[1])]")) >= 3
        for element in near[:2]
    )


def _belongs_to_list(control: HtmlElement) -> bool:
    """Return whether records stand just before or after the control. A form's own fields are no records."""
    for element in [control, *control.iterancestors()][:LIST_DEPTH]:
        if element.tag in ("main", "body"):
            break
        beside = element.xpath("preceding-sibling::*[position() <= 3] | following-sibling::*[position() <= 3]")
        lists = [rows for one in beside if one.tag not in FRAME_TAGS for rows in one.xpath(_ROWS)]
        if any(map(_has_like_rows, [element.getparent(), *lists])):
            return True
    return False


def _has_like_rows(element: HtmlElement) -> bool:
    rows = [row for row in element.xpath("*[*][string-length(normalize-space()) > 8]") if not row.xpath(".//label")]
    kinds = Counter(row.tag if row.tag in ("tr", "li") else (row.tag, row.get("class"), row[0].tag) for row in rows)
    return any(count >= MIN_ROWS and kind[0] != "p" for kind, count in kinds.items())


def _asks(form: HtmlElement, *, names_page: bool) -> bool:
    """Return whether the form wants an entry or a choice, other than how to search or sort.

    :param names_page: whether its event is a grid's paging. Such a form holds the whole page, with fields for others.
    """
    for field in controls_of(form, "input", "textarea", "select"):
        kind = field.get("type", "text").lower() if field.tag == "input" else field.tag
        if kind in ("password", "file"):
            return True
        about = fold(" ".join(field.get(name, "") for name in ("name", "id", "placeholder", "aria-label")))
        if (
            names_page
            or kind in ("hidden", "submit", "image", "button", "reset", "search")
            or _SEARCH_FIELD.search(about)
        ):
            continue
        if kind in ("radio", "checkbox"):
            is_asked = "checked" in field.attrib
        else:
            is_asked = kind != "select" and (kind != "text" or not field.get("value"))
        if is_asked or "required" in field.attrib:
            return True
    return False


def _is_in_pager(control: HtmlElement) -> bool:
    own = " ".join(control.get(name, "") for name in ("name", "href", "onclick", "aria-label", "title"))
    if names_pager(f"{own} {text_of(control)}") or _PAGE_FIELD.fullmatch(fold(control.get("name", ""))):
        return True
    for element in [control, *control.iterancestors()][:PAGER_DEPTH]:
        text = " ".join(element.itertext())
        if element.tag == "form" and _page_fields(element) and not element.xpath(".//input[@type='radio']"):
            return True
        if len(" ".join(text.split())) > MAX_PAGER_TEXT:
            break
        marks = " ".join(element.get(name, "") for name in ("id", "class", "aria-label"))
        if names_pager(marks, text):
            return True
    return False
