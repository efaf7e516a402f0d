"""JSON, JSON Lines and YAML: documents, and the records that expressions pick from them."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...base import jsontext
from ...base.errors import VecrunError, listing, pasting_hint
from ...base.snapshot import Snapshot
from ...base.values import as_list, is_array, is_object
from ..model import Origin
from . import JSON_LINES, YAML, Reading, Records


class Lines(NamedTuple):
    values: list[Any]
    anchors: Sequence[Any]


def is_json_lines(snapshot: Snapshot) -> bool:
    return snapshot.path.suffix.lower() in JSON_LINES


def read_document(snapshot: Snapshot, reading: Reading) -> tuple[Any, Origin]:
    """The whole file as one value. JSON Lines, like several YAML documents, give a list."""
    native = reading.spec.format == "native"
    if reading.spec.format == "yaml" or (native and snapshot.path.suffix.lower() in YAML):
        from .yaml_values import read_yaml

        return read_yaml(snapshot, reading)
    if is_json_lines(snapshot):
        return _lines_as_document(snapshot, reading)
    try:
        return read_json(snapshot, reading)
    except _MoreThanOneValue:
        if native:
            hint = "if it is JSON Lines, end its name in .jsonl"
            raise VecrunError(f"{snapshot.label}: holds more than one JSON value", hint) from None
        return _lines_as_document(snapshot, reading)


class _MoreThanOneValue(VecrunError):
    pass


def read_json(snapshot: Snapshot, reading: Reading) -> tuple[Any, Origin]:
    data = snapshot.utf8(reading.spec.encoding)
    try:
        value, repeats = jsontext.parse(data, reading.limits)
    except jsontext.JsonError as error:
        lined = error.cause == "extra data" and error.line > 1 and _starts_with_a_whole_line(data)
        kind = _MoreThanOneValue if lined else VecrunError
        hint = pasting_hint(data.decode(errors="replace"), error.line)
        raise kind(f"{snapshot.label}, line {error.line}: {error.message}", hint) from None
    except VecrunError as error:
        raise error.at(snapshot.label) from None
    origin = Origin.of(snapshot, jsontext.line_finder(data, value, repeats))
    if reading.spec.format == "native" and not (is_object(value) and "format" in value):
        return value, origin  # that it is no native suite is the more useful thing to say
    for repeat in repeats[:3]:
        repeated_member(repeat.name, origin.place(repeat.owner), reading)
    return value, origin


def _starts_with_a_whole_line(data: bytes) -> bool:
    return data.lstrip().partition(b"\n")[0].rstrip().endswith((b"}", b"]"))


def repeated_member(name: str, place: str, reading: Reading) -> None:
    message = f'{place}: the member "{name}" is repeated'
    if reading.spec.format == "native":
        raise VecrunError(message, "keep the one that is meant")
    reading.notes[f"{message}; its last value is used"] = None


def read_lines(snapshot: Snapshot, reading: Reading) -> Iterator[Lines]:
    first = 1
    for lines in snapshot.line_blocks(reading.limits, reading.spec.encoding):
        numbers: Sequence[int] = range(first, first + len(lines))
        first += len(lines)
        values = jsontext.decode_quickly(None, lines, reading.limits)
        if values is None:
            filled = [(n, line) for n, line in zip(numbers, lines, strict=True) if line.strip()]
            numbers = [number for number, _ in filled]
            values = [
                _parse_line(line, f"{snapshot.label}, line {n}", reading) for n, line in filled
            ]
        if values:
            yield Lines(values, numbers)


def _parse_line(line: bytes, place: str, reading: Reading) -> Any:
    try:
        value, repeats = jsontext.parse(line, reading.limits)
    except jsontext.JsonError as error:
        opens = line.strip() in (b"[", b"{") and "if it is one JSON value, end its name in .json"
        hint = opens or pasting_hint(line.decode(errors="replace"), 1)
        raise VecrunError(f"{place}: {error.message}", hint) from None
    except VecrunError as error:
        raise error.at(place) from None
    if repeats and len(reading.notes) < 100:
        repeated_member(repeats[0].name, place, reading)
    return value


def _lines_as_document(snapshot: Snapshot, reading: Reading) -> tuple[Any, Origin]:
    values: list[Any] = []
    numbers: dict[int, int] = {}
    for lines in read_lines(snapshot, reading):
        values += lines.values
        rows = zip(lines.values, lines.anchors, strict=True)
        numbers |= {id(value): line for value, line in rows if is_object(value) or is_array(value)}
    return values, Origin.of(snapshot, lambda node: numbers.get(id(node)))


def records(snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
    spec = reading.spec
    flat = spec.cases in (None, "@") and not spec.groups and not reading.needs_file
    if flat and spec.format == "json" and is_json_lines(snapshot):
        index = 0
        for lines in read_lines(snapshot, reading):
            yield Records(Origin.of(snapshot), lines.values, lines.anchors, first_index=index)
            index += len(lines.values)
        return
    document, origin = read_document(snapshot, reading)
    groups = [_Group([document], None)]
    for text in as_list(spec.groups):
        picker = _Picker("groups", text, origin)
        groups = [inner for group in groups for inner in picker.groups(group)]
    if not groups:  # the file's own checks still apply
        yield Records(origin, [], [], {"file": document})
    picker = _Picker("cases", spec.cases, origin)
    for index, (chain, key) in enumerate(groups):
        values, keys = picker.items(chain[-1])
        scope = {"file": document, "group_index": index, "group_key": key, "groups": chain[1:]}
        if spec.groups:
            scope["group"] = chain[-1]
        yield Records(origin, values, anchors_of(values), scope, keys=keys)


def anchors_of(values: list[Any]) -> list[Any]:
    """Parsed records are their own anchors, but a bare integer would pass for a line number."""
    return [None if type(value) is int else value for value in values]


class _Group(NamedTuple):
    chain: list[Any]
    """The document, and each group down to this one."""
    key: str | None


class _Picker:
    """The expression of `groups` or `cases`."""

    def __init__(self, key: str, text: str | None, origin: Origin) -> None:
        from ..mapping.expressions import Expression

        self._stated, self._origin = text is not None, origin
        self._setting = f'{key} = "{text or "@"}"'
        try:
            self._evaluate = Expression(text or "@", variables=None).evaluate
        except VecrunError as error:
            raise error.at(f"{origin.label}: {key}") from None

    def groups(self, parent: _Group) -> Iterator[_Group]:
        found, keys = self.items(parent.chain[-1])
        for index, group in enumerate(found):
            yield _Group([*parent.chain, group], keys[index] if keys else parent.key)

    def items(self, parent: Any) -> tuple[list[Any], list[str] | None]:
        """What it picks, with the names where those are an object's members."""
        try:
            found = self._evaluate(parent)
        except VecrunError as error:
            raise error.at(self._place(parent)) from None
        if is_array(found):
            return found, None
        if is_object(found) and (self._stated or all(map(is_object, found.values()))):
            return list(found.values()), list(found)
        has = f"its fields: {listing(parent, 30)}" if is_object(parent) else "it is not an object"
        if is_array(parent):
            has = "it is a list: `[]` flattens lists of lists"
        elif not self._stated:
            has += '; if it is one record itself, write cases = "[@]"'
        raise VecrunError(
            f"{self._place(parent)}: {self._setting} gives {jsontext.show(found, 60)}, not a list",
            f"the expression is evaluated on the document, or on each group; {has}",
        )

    def _place(self, parent: Any) -> str:
        return self._origin.place(anchors_of([parent])[0])
