"""Finds the control that leads to a list's next page, where that is no link."""

from __future__ import annotations

import re

from lxml.html import HtmlElement

from rrspider.parsing.controls.actions import url_acts
from rrspider.parsing.controls.forms import Submission, is_submit_button, parse_html, postback, submission, text_of
from rrspider.parsing.controls.paging_labels import is_next, names_pager, says_more
from rrspider.parsing.controls.phrases import fold
from rrspider.parsing.documents import Document

PAGER_DEPTH = 4  # a control's ancestors whose names and text are looked at
MAX_PAGER_TEXT = 200

_PAGE_FIELD = re.compile(r"(?:.* )?(?:page|seite|pagina|pg)(?: ?(?:no|nr|num|number|index))?|p|offset|start")
_GRID_PAGE = re.compile(r"Page\$(\d+|Next)")
_CALL = re.compile(r"""\w+\(\s*["']?(\d+)["']?\s*\)|\.value\s*=\s*["']?(\d+)""")
_JSF = re.compile(r"jsfcljs\(.*?\{'([^']+)':'([^']+)'")
_FILLED_IN = ".//*[self::input[@type='password' or @type='file'] or self::textarea or @required]"


class FormPager:
    """The pager of one page. A form counts only if something names it a pager: "Next" also ends a step of a wizard."""

    def __init__(self, document: Document, number: int) -> None:
        """`number` is the page's place in the list, from 1."""
        self._document = document
        self._number = number
        self._controls = [one for one in parse_html(document.html).iter("a", "button", "input") if _is_usable(one)]

    def next_page(self) -> Submission | None:
        for control in self._candidates():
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
        forms = control.xpath("ancestor::form | //form[@id = $id]", id=control.get("form", "-"))
        if values := postback(script):
            forms = control.xpath("//form[.//input[starts-with(@name, '__')]]") or forms
        elif pair := _JSF.search(script):
            values = {pair[1]: pair[2]}
        elif (call := _CALL.search(script)) and (fields := _page_fields(control.getroottree().getroot())):
            forms, values = fields[0].xpath("ancestor::form"), {fields[0].name: call[1] or call[2]}
        elif not is_submit_button(control):
            return None
        if not forms or (forms[0].xpath(_FILLED_IN) and not forms[0].xpath(".//input[@name='__VIEWSTATE']")):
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
    rows = "descendant-or-self::*[count(*[*][string-length(normalize-space()) > 8][not(self::p)]) >= 3]"
    is_filter = ".//input[@type='checkbox'] and not(.//td)"
    return any(one.xpath(rows) and not one.xpath(is_filter) for one in before) or any(
        len(element.xpath("preceding-sibling::*[*][name() = name(following-sibling::*[1])]")) >= 3
        for element in near[:2]
    )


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
