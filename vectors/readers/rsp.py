"""NIST CAVP response files: sections of `[headers]`, then paragraphs of `Key = value`."""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..errors import VecrunError
from ..model import Origin
from ..sources import Source
from ..values import is_array
from . import Reading, Records


class _Paragraph(NamedTuple):
    line: int
    fields: dict[str, Any]


class _Section(NamedTuple):
    headers: list[str]
    paragraphs: list[_Paragraph]


def records(source: Source, reading: Reading) -> Iterator[Records]:
    sections = [s for s in _sections(source, reading.spec.encoding) if s.paragraphs]
    origin = Origin.of(source)
    everywhere: dict[str, Any] = {}
    if len(sections) > 1 and not sections[0].headers:
        preamble, model = sections[0].paragraphs, sections[1].paragraphs[-1]
        if all(_is_shared(paragraph, model) for paragraph in preamble):
            everywhere = {key: value for p in preamble for key, value in p.fields.items()}
            del sections[0]
    for number, section in enumerate(sections):
        group = everywhere | _header_fields(section.headers) | {"headers": section.headers}
        index = 0
        is_shared = functools.partial(_is_shared, record=section.paragraphs[-1])
        for shared, run in itertools.groupby(section.paragraphs, is_shared):
            lines, values = map(list, zip(*run, strict=True))
            if shared:
                group = group | {key: value for fields in values for key, value in fields.items()}
            else:
                yield Records(origin, values, lines, {"group": group, "group_index": number}, index)
                index += len(values)


def _is_counter(key: str) -> bool:
    return key.lower() in ("count", "counter")


def _is_shared(paragraph: _Paragraph, record: _Paragraph) -> bool:
    """Shared fields look like a record, but not like the last one of their section."""
    fields = paragraph.fields
    if any(map(_is_counter, fields)) or next(iter(fields)) in record.fields:
        return False
    return 2 * len(fields.keys() & record.fields.keys()) <= len(fields)


def _sections(source: Source, encoding: str | None) -> list[_Section]:
    sections = [_Section([], [])]
    current: dict[str, Any] | None = None
    for number, written in enumerate(re.split(r"\r*\n|\r", source.text(encoding)), 1):
        line = written.strip()
        paragraphs = sections[-1].paragraphs
        if not line:
            current = None
        elif line.startswith("["):
            if not line.endswith("]"):
                raise VecrunError(f"{source.label}, line {number}: the header has no closing ]")
            if paragraphs:
                sections.append(_Section([], []))
            sections[-1].headers.append(line[1:-1])
            current = None
        elif not line.startswith("#"):
            key, equals, value = (part.strip() for part in line.partition("="))
            if not key:
                raise VecrunError(f"{source.label}, line {number}: there is no name before =")
            if current is None and not equals:
                if not paragraphs:
                    continue  # a title
                current = paragraphs[-1].fields  # a stray FAIL belongs to the record above
            if current is None or (_is_counter(key) and key == next(iter(current))):
                current = {}
                paragraphs.append(_Paragraph(number, current))
            _add(current, key, value if equals else True)
    return sections


def _add(fields: dict[str, Any], key: str, value: Any) -> None:
    if key not in fields:
        fields[key] = value
    elif is_array(earlier := fields[key]):
        earlier.append(value)
    else:
        fields[key] = [earlier, value]


def _header_fields(headers: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for part in (part.strip() for header in headers for part in header.split(",")):
        if part and "=" not in part:
            fields[part] = True
        while "=" in part:  # `mod = L=1024` gives both mod and L
            key, _, part = (piece.strip() for piece in part.partition("="))
            fields[key] = part
    return fields
