"""Writing expectations into JSON text, leaving every other character as it is."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ...base.jsontext import STRING, dumps, pretty

Edit = tuple[int, int, str]
"""A start and an end in the text, and what replaces the characters between them."""

_SCANNER = json.JSONDecoder(parse_int=str, parse_float=str)
_BETWEEN = re.compile(r"[\s,:]*")
_STRING_OR_SEPARATOR = re.compile(f"{STRING}|([,:])")
_INDENT = re.compile(r"\n([ \t]*)")


class _Span(NamedTuple):
    value: Any
    start: int
    end: int


def _spans(text: str, position: int) -> Iterator[_Span]:
    """Each name and value from `position` to the closing bracket. The text must be valid JSON."""
    while True:
        between = _BETWEEN.match(text, position)
        assert between
        start = between.end()
        if text[start : start + 1] in "]}":
            return
        value, position = _SCANNER.raw_decode(text, start)
        yield _Span(value, start, position)


def _members(text: str, start: int) -> dict[str, tuple[_Span, _Span]]:
    spans = _spans(text, start + 1)
    return {name.value: (name, value) for name, value in zip(spans, spans, strict=True)}


def json_edits(
    text: str, expectations: Mapping[str, Any], lines: bool, newline: str, ascii_only: bool
) -> Iterator[Edit]:
    first = 0 if lines else _members(text, text.index("{"))["vectors"][1].start + 1
    for vector in _spans(text, first):
        if vector.value.get("id") in expectations:
            start, end, written = _edit(text, vector, expectations[vector.value["id"]], newline)
            if ascii_only:
                written = re.sub(r"[^\0-\x7f]+", lambda found: json.dumps(found[0])[1:-1], written)
            yield start, end, written


def _edit(text: str, vector: _Span, expected: Any, newline: str) -> Edit:
    """The edit that sets a vector's `expected`, laid out as the members around it are."""
    members = _members(text, vector.start)
    *_, (_, previous), (name, last) = members.values()
    comma, colon = text[previous.end : name.start], text[name.end : last.start]
    values = [members["expected"][1]] if "expected" in members else [v for _, v in members.values()]
    outer, inner = _INDENT.search(comma), None
    for value in values:
        inner = inner or _INDENT.search(text, value.start, value.end)
    if outer and not inner and not any(text[value.start] in "[{" for value in values):
        # No nested value shows the file's indent, so measure it from the closing brace.
        closing = _INDENT.search(text, last.end, vector.end)
        step = outer[1].removeprefix(closing[1]) if closing else ""
    else:
        step = inner[1].removeprefix(outer[1]) if outer and inner else ""
    if outer and step:
        rows = pretty(expected, 1).rstrip("\n").split("\n")
        indented = (re.sub("^ +", lambda found: step * len(found[0]), row) for row in rows)
        written = (newline + outer[1]).join(indented)
    else:
        written = dumps(expected).decode()
        if colon.endswith(" "):
            written = _STRING_OR_SEPARATOR.sub(lambda m: m[0] + " " * bool(m[1]), written)
    if "expected" in members:
        return values[0].start, values[0].end, written
    return last.end, last.end, f'{comma}"expected"{colon}{written}'
