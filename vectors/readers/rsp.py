"""NIST CAVP response files: sections of `[headers]`, then paragraphs of `Key = value`."""

import itertools
import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from ...base.errors import VecrunError
from ...base.snapshot import Snapshot
from ...base.values import is_array
from ..model import Origin
from .interface import Reader, Reading, Records


class _Paragraph(NamedTuple):
    line: int
    fields: dict[str, Any]


class _Section(NamedTuple):
    headers: list[str]
    paragraphs: list[_Paragraph]


class RspReader(Reader, frozen=True, kw_only=True):
    description = "records of NIST CAVP response files"
    suffixes = (".rsp",)
    field_types = (str, bool)

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        return _records(snapshot, reading)


def _records(snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
    sections = [s for s in _sections(snapshot, reading.encoding) if s.paragraphs]
    origin = Origin.of(snapshot)
    everywhere: dict[str, Any] = {}
    if len(sections) > 1 and not sections[0].headers:
        preamble = sections[0].paragraphs
        if all(_which_are_shared([*preamble, sections[1].paragraphs[-1]])[:-1]):
            everywhere = {key: value for p in preamble for key, value in p.fields.items()}
            del sections[0]
    for number, section in enumerate(sections):
        group = everywhere | _header_fields(section.headers) | {"headers": section.headers}
        index = 0
        paragraphs = _joined(section.paragraphs)
        marked = zip(_which_are_shared(paragraphs), paragraphs, strict=True)
        for shared, run in itertools.groupby(marked, itemgetter(0)):
            lines, values = map(list, zip(*map(itemgetter(1), run), strict=True))
            if shared:
                group = group | {key: value for fields in values for key, value in fields.items()}
            else:
                yield Records(origin, values, lines, {"group": group, "group_index": number}, index)
                index += len(values)


def _is_counter(key: str) -> bool:
    return key.lower() in ("count", "counter")


def _is_counted(paragraph: _Paragraph) -> bool:
    return any(map(_is_counter, paragraph.fields))


def _alike(paragraph: _Paragraph, other: _Paragraph) -> bool:
    fields = paragraph.fields
    common = fields.keys() & other.fields.keys()
    return next(iter(fields)) in common or 2 * len(common) > len(fields)


def _which_are_shared(paragraphs: list[_Paragraph]) -> list[bool]:
    """Shared fields look like a record, but unlike the section's last one, and give no result.

    Nor are they like their neighbours: of two such paragraphs, one would be lost.
    """
    return [
        not (
            _is_counted(paragraph)
            or _alike(paragraph, paragraphs[-1])
            or any(key.lower() in ("result", "fail") for key in paragraph.fields)
            or any(
                other is not paragraph and other.fields.keys() == paragraph.fields.keys()
                for other in paragraphs[max(index - 1, 0) : index + 2]
            )
        )
        for index, paragraph in enumerate(paragraphs)
    ]


def _joined(paragraphs: list[_Paragraph]) -> list[_Paragraph]:
    """Where every COUNT is followed by the rest of its record, empty lines end no record."""
    if _is_counted(paragraphs[-1]):
        return paragraphs
    starts = [index for index, paragraph in enumerate(paragraphs) if _is_counted(paragraph)]
    spans = [paragraphs[start:end] for start, end in itertools.pairwise([*starts, len(paragraphs)])]
    if not spans or any(not rest or _alike(rest[0], first) for first, *rest in spans):
        return paragraphs
    for first, *rest in spans:
        for key, value in (field for paragraph in rest for field in paragraph.fields.items()):
            for each in value if is_array(value) else [value]:
                _add(first.fields, key, each)
    return paragraphs[: starts[0]] + [span[0] for span in spans]


def _sections(snapshot: Snapshot, encoding: str | None) -> list[_Section]:
    sections = [_Section([], [])]
    current: dict[str, Any] | None = None
    lines = re.split(r"\r*\n|\r", snapshot.text(encoding))
    for number, written in enumerate([*lines, ""], 1):
        line = written.strip()
        paragraphs = sections[-1].paragraphs
        if not line or line.startswith("["):
            if current and all(value is True for value in current.values()):
                _place_bare_words(paragraphs)
            current = None
        if line.startswith("["):
            if not line.endswith("]"):
                raise VecrunError(f"{snapshot.label}, line {number}: the header has no closing ]")
            if paragraphs:
                sections.append(_Section([], []))
            sections[-1].headers.append(line[1:-1])
        elif line and not line.startswith("#"):
            key, equals, value = line.partition("=")
            if not (key := key.strip()):
                raise VecrunError(f"{snapshot.label}, line {number}: there is no name before =")
            if current is None or (key in current and _starts_anew(current, key)):
                current = {}
                paragraphs.append(_Paragraph(number, current))
            _add(current, key, value.strip() if equals else True)
    return sections


def _starts_anew(fields: dict[str, Any], key: str) -> bool:
    """Whether a repeated key is the COUNT of the next record."""
    return _is_counter(key) and key == next((k for k in fields if fields[k] is not True), None)


def _place_bare_words(paragraphs: list[_Paragraph]) -> None:
    """A stray FAIL belongs to the record above. With none above, the words are a title."""
    words = paragraphs.pop().fields
    if paragraphs:
        paragraphs[-1].fields.update(words)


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
