"""`html`: texts are compared as HTML, in the normal form of CommonMark's own test runner.

That runner also lets some wrong answers pass, and this form does not. Here a no-break space is no
white space, all white space counts within `pre`, `code`, `textarea`, `script` and `style`, and
broken markup is kept as text. Python's `html.parser` is not used, because it drops broken markup,
and in ways that differ between releases of Python.
"""

import html
import re
import sys
from collections import Counter
from collections.abc import Hashable, Iterator
from html.entities import html5, name2codepoint
from typing import Any

from .interface import Comparator, Mismatch, Place, Span

_BLOCKS = frozenset(
    """article aside blockquote body button canvas caption col colgroup dd div dl dt embed fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr iframe li map object ol output
    p pre progress script section style table tbody td textarea tfoot th thead tr ul video
    """.split()  # noqa: SIM905
)
_KEEP_SPACE, _HOLD_CODE = ("pre", "code", "textarea", "script", "style"), ("script", "style")
_SPACE = " \t\n\r\f"
_ESCAPED = {"<": "&lt;", ">": "&gt;", "&": "&amp;", '"': "&quot;"}
_NAME = r"[A-Za-z][^\s/<>]*+"
_ATTRIBUTE = r"""([^\s/<>=]++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|(?!["'])[^\s<>]++))?+"""
_REFERENCE = r"&(?:#(?P<decimal>\d{1,8})|#x(?P<hex>[\dA-Fa-f]{1,8})|(?P<entity>[A-Za-z\d]++))"
_ATTRIBUTES = re.compile(_ATTRIBUTE, re.ASCII)
_REFERENCES_IN_A_VALUE = re.compile(rf"{_REFERENCE}(;|(?![\w=]))", re.ASCII)
_TOKEN = re.compile(
    rf"<(?P<opens>{_NAME})(?P<attributes>(?:\s*+{_ATTRIBUTE})*+)\s*+/?>"
    rf"|</(?P<closes>{_NAME})\s*+>"
    r"|(?P<verbatim><!--(?:-?>|.*?(?:-->|\Z))|<!\[CDATA\[.*?(?:]]>|\Z)|<[!?][^>]*+>?)"
    rf"|(?P<reference>{_REFERENCE}(?:;|(?!\w)))"
    r"|.[^<&]*+",
    re.ASCII | re.DOTALL,
)
_SPACES = re.compile(r"[ \t\n\r\f]+")


class _NormalForm:
    def __init__(self, source: str) -> None:
        self._parts: list[str] = []
        self._keeping_space = Counter[str]()
        """The open elements within which white space counts."""
        self._previous_tag = ""
        position = 0
        while token := _TOKEN.match(source, position):
            position, opened = token.end(), (token["opens"] or "").lower()
            self._add(token)
            if opened in _HOLD_CODE:
                end = re.compile(rf"</{opened}\s*>|\Z", re.I | re.A).search(source, position)
                assert end
                self._parts.append(source[position : (position := end.start())])

    def __str__(self) -> str:
        return "".join(self._parts)

    def _add(self, token: re.Match[str]) -> None:
        tag = (token["opens"] or token["closes"] or "").lower()
        if tag in _BLOCKS:
            self._trim()
        if token["opens"]:
            self._parts.append(f"<{tag}{_attributes(token['attributes'])}>")
            if tag in _KEEP_SPACE:
                self._keeping_space[tag] += 1
        elif token["closes"]:
            self._parts.append(f"</{tag}>")
            self._keeping_space -= Counter([tag])
        elif token["reference"]:
            character = _character(token)
            self._parts.append(_ESCAPED.get(character, character) or token[0])
        elif token["verbatim"] or self._keeping_space:
            self._parts.append(token[0])
        else:
            self._add_text(token[0], is_last=token.end() == len(token.string))
        self._previous_tag = tag

    def _add_text(self, text: str, is_last: bool) -> None:
        if self._previous_tag == "br":
            text = text.lstrip("\n")
        text = _SPACES.sub(" ", text)
        if self._previous_tag in _BLOCKS:
            text = text.strip(" ") if is_last else text.lstrip(" ")
        self._parts.append(text)

    def _trim(self) -> None:
        """Drop the white space that stands before the tag of a block."""
        while self._parts and not self._keeping_space:
            if last := self._parts.pop().rstrip(_SPACE):
                self._parts.append(last)
                return


def _character(reference: re.Match[str]) -> str:
    """What a reference in a text stands for. It is empty for one that is to stay as written."""
    if name := reference["entity"]:
        is_known = name in name2codepoint and reference[0][1:] in html5
        return chr(name2codepoint[name]) if is_known else ""
    number = int(reference["hex"], 16) if reference["hex"] else int(reference["decimal"])
    return chr(number) if number <= sys.maxunicode else ""


def _in_a_value(reference: re.Match[str]) -> str:
    found = html5.get(reference[0][1:]) if reference["entity"] else html.unescape(reference[0])
    return found or reference[0]


def _attributes(written: str) -> str:
    pairs: list[tuple[str, str]] = []
    for name, value in _ATTRIBUTES.findall(written):
        text = _REFERENCES_IN_A_VALUE.sub(_in_a_value, value[1:-1] if value[:1] in "\"'" else value)
        pairs.append((name.lower(), f'="{html.escape(text)}"' if value else ""))
    # Of two attributes with one name the first counts, so those keep their order.
    return "".join(f" {name}{value}" for name, value in sorted(pairs, key=lambda pair: pair[0]))


def normal_form(source: str) -> str:
    return str(_NormalForm(source))


class Html(Comparator):
    acts_on, noun, check, has_outline = (str,), "text", "exact", True

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        # The normal forms are shown, so that the first difference is one that counts.
        if expected != observed and (want := normal_form(expected)) != (
            got := normal_form(observed)
        ):
            yield Mismatch(place.at, self, want, got)

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        return normal_form(value)
