"""NIST CAVP response files: sections of `[headers]`, then paragraphs of `Key = value`."""

import itertools
import re
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from ...base.errors import VecrunError, listing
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
        sections = [s for s in _sections(snapshot, reading) if s.paragraphs]
        origin = Origin.of(snapshot)
        everywhere: dict[str, Any] = {}
        if len(sections) > 1 and not sections[0].headers:
            preamble = sections[0].paragraphs
            if all(_which_are_shared([*preamble, sections[1].paragraphs[-1]])[:-1]):
                everywhere = _shared_fields(preamble, snapshot, reading)
                del sections[0]
        for number, section in enumerate(sections):
            group = everywhere | _header_fields(section.headers) | {"headers": section.headers}
            index = 0
            paragraphs = _joined(section.paragraphs)
            marked = zip(_which_are_shared(paragraphs), paragraphs, strict=True)
            for shared, run in itertools.groupby(marked, itemgetter(0)):
                some = [paragraph for _, paragraph in run]
                if shared:
                    group = group | _shared_fields(some, snapshot, reading)
                    continue
                _doubt_merged_records(some, snapshot, reading)
                for leading, records in _by_leading_fields(some):
                    group = group | leading
                    lines, values = map(list, zip(*records, strict=True))
                    yield Records(
                        origin, values, lines, {"group": group, "group_index": number}, index
                    )
                    index += len(values)


def _shared_fields(
    paragraphs: list[_Paragraph], snapshot: Snapshot, reading: Reading
) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for line, own in paragraphs:
        of_records = sorted((reading.fields - reading.group_fields).intersection(own))
        if names := of_records or sorted(fields.keys() & own.keys()):
            why = (
                "which the mapping reads from records" if of_records else "as the one before it has"
            )
            why = f"this paragraph is taken for shared fields, but it has {listing(names)}, {why}"
            reading.doubt_layout(snapshot, line, why)
        fields |= own
    return fields


def _by_leading_fields(
    records: list[_Paragraph],
) -> Iterator[tuple[dict[str, Any], list[_Paragraph]]]:
    """Runs of records, each with the shared fields that stand directly above its first record.

    Such fields come before the name that the next record starts with, and that record lacks them.
    """
    leading: dict[str, Any] = {}
    start = 0
    for index, (record, following) in enumerate(itertools.pairwise(records)):
        names, first = list(record.fields), next(iter(following.fields))
        before = names[: names.index(first)] if first in names else []
        if before and following.fields.keys().isdisjoint(before):
            if index > start:
                yield leading, records[start:index]
            leading, start = {name: record.fields[name] for name in before}, index
    yield leading, records[start:]


def _doubt_merged_records(records: list[_Paragraph], snapshot: Snapshot, reading: Reading) -> None:
    """Without the empty line between them, two records are one whose every name is repeated."""
    for line, fields in records:
        repeated = [name for name, value in fields.items() if is_array(value)]
        if repeated[:1] == [next(iter(fields))] and 2 * len(repeated) > len(fields):
            why = f"this record has {listing(repeated)} twice, as if an empty line were missing"
            reading.doubt_layout(snapshot, line, why)


def _is_counter(key: str) -> bool:
    return key.lower() in ("count", "counter")


def _is_counted(paragraph: _Paragraph) -> bool:
    return any(map(_is_counter, paragraph.fields))


def _alike(paragraph: _Paragraph, other: _Paragraph) -> bool:
    fields = paragraph.fields
    common = fields.keys() & other.fields.keys()
    has_all = len(common) == len(other.fields)
    return (
        has_all
        or next(iter(fields)) in common
        or 2 * len(common) > min(len(fields), len(other.fields) + 1)
    )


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
    """Where every COUNT is followed by the rest of its record, empty lines end no record.

    Nor does one after a COUNT that stands alone.
    """
    written, paragraphs = paragraphs, []
    for paragraph in written:
        follows_count = (
            paragraphs and len(paragraphs[-1].fields) == 1 and _is_counted(paragraphs[-1])
        )
        if follows_count and not _is_counted(paragraph):
            paragraphs[-1].fields.update(paragraph.fields)
        else:
            paragraphs.append(paragraph)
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


def _sections(snapshot: Snapshot, reading: Reading) -> list[_Section]:
    sections = [_Section([], [])]
    current: dict[str, Any] | None = None
    lines = re.split(r"\r*\n|\r", snapshot.text(reading.encoding))
    for number, written in enumerate([*lines, ""], 1):
        line = written.strip()
        paragraphs = sections[-1].paragraphs
        if not line or line.startswith("["):
            if current and all(value is True for value in current.values()):
                _place_bare_words(paragraphs, snapshot, reading)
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


def _place_bare_words(paragraphs: list[_Paragraph], snapshot: Snapshot, reading: Reading) -> None:
    """A stray FAIL belongs to the record above. With none above, the words are a title."""
    line, words = paragraphs.pop()
    if paragraphs:
        paragraphs[-1].fields.update(words)
    elif reading.fields.intersection(re.split(r"[\s:#(]", word)[0] for word in words):
        why = "this is taken for a title, as it has no =, but it starts with the name of a field"
        reading.doubt_layout(snapshot, line, why)
    else:
        reading.account.leave_out(f"{snapshot.file}, line {line}", "it is a title")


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
