"""JSON and JSON Lines."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ...base import jsontext
from ...base.errors import VecrunError, pasting_hint
from ...base.json_places import LineFinder, LongList
from ...base.limits import MIB
from ...base.snapshot import Snapshot
from ...base.values import is_array, is_object
from ..model import BATCH, Origin
from .documents import DocumentReader, account_within_record
from .interface import Document, Group, Reading, Records, Repeated

JSON_LINES = (".jsonl", ".ndjson")
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
LONG_FILE_BYTES = 4 * MIB


class Lines(NamedTuple):
    """Some values of a JSON Lines file, each with the number of its line."""

    values: list[Any]
    anchors: Sequence[Any]
    repeated: list[Repeated]


class MoreThanOneValue(VecrunError):
    """The file looks like JSON Lines, although its name does not say so."""


class JsonReader(DocumentReader, frozen=True, kw_only=True):
    description = "items of JSON or JSON Lines"
    suffixes = (".json", *JSON_LINES)

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        """JSON Lines are a list."""
        if not is_json_lines(snapshot.read_as):
            with contextlib.suppress(MoreThanOneValue):
                return read_json(snapshot, reading)
        values: list[Any] = []
        numbers: dict[int, int] = {}
        repeated: list[Repeated] = []
        for lines in read_lines(snapshot, reading):
            values += lines.values
            repeated += lines.repeated
            rows = zip(lines.values, lines.anchors, strict=True)
            numbers |= {
                id(value): line for value, line in rows if is_object(value) or is_array(value)
            }
        return Document(values, Origin.of(snapshot, lambda node: numbers.get(id(node))), repeated)

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        """A long file whose records are one list is parsed a part at a time.

        That takes half the memory, and each part is used while it is in the processor's cache.
        """
        name, given = None if self.cases == "@" else self.cases, 0
        is_one_list = not (self.groups or reading.needs_file) and _NAME.fullmatch(name or "_")
        is_lined = is_json_lines(snapshot.read_as)
        if is_one_list and is_lined and not name:
            yield from _each_line(snapshot, reading)
            return
        # Several readers must see the very same records, so they share one whole parse.
        may_split = is_one_list and not (is_lined or reading.allows_no_records)
        if split := may_split and split_long_file(snapshot, name, reading):
            others, items = split
            origin = origin_of_items(snapshot, items)
            # The parts end where something in the file needs a closer look.
            while given < len(items) and (values := items.part_quickly(given, given + BATCH)):
                if name and not given:
                    head = Document(others | {name: values}, Origin.of(snapshot), [])
                    self.account_for(
                        head, [Group([head.value], None, values, None)], snapshot, reading
                    )
                scope = {"group_key": None, "groups": list[Any]()}
                yield Records(
                    origin, values, anchors_of_items(given, given + len(values)), scope, given
                )
                given += len(values)
            if given == len(items) > 0:
                return
        for whole in super().records(snapshot, reading):
            if given:
                whole.values, whole.anchors = whole.values[given:], whole.anchors[given:]
                whole.first_index = given
            yield whole


def _each_line(snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
    index, origin = 0, Origin.of(snapshot)
    for lines in read_lines(snapshot, reading):
        records = {id(value) for value in lines.values} if lines.repeated else ()
        for each in lines.repeated:
            account_within_record(each, id(each.repeat.owner) in records, origin, reading)
        yield Records(origin, lines.values, lines.anchors, first_index=index)
        index += len(lines.values)


def is_json_lines(name: Path) -> bool:
    return name.suffix.lower() in JSON_LINES


def read_json(snapshot: Snapshot, reading: Reading) -> Document:
    data = snapshot.utf8(reading.encoding)
    try:
        value, repeats = jsontext.parse(data, reading.limits)
    except jsontext.JsonError as error:
        lined = error.cause == "extra data" and error.line > 1 and _starts_with_a_whole_line(data)
        kind = MoreThanOneValue if lined else VecrunError
        text = data.decode(errors="replace")
        hint = snapshot.hint_if_binary() if "\ufffd" in text else pasting_hint(text, error.line)
        raise kind(f"{snapshot.label}, line {error.line}: {error.message}", hint) from None
    except VecrunError as error:
        raise error.at(snapshot.label) from None
    origin = Origin.of(snapshot, LineFinder(data, value, repeats))
    return Document(value, origin, [Repeated(repeat, repeat.owner) for repeat in repeats])


def _starts_with_a_whole_line(data: bytes) -> bool:
    return data.lstrip().partition(b"\n")[0].rstrip().endswith((b"}", b"]"))


def read_lines(snapshot: Snapshot, reading: Reading) -> Iterator[Lines]:
    first = 1
    for texts in snapshot.line_blocks(reading.limits, reading.encoding):
        numbers = range(first, first + len(texts))
        first += len(texts)
        if (values := jsontext.decode_quickly(None, texts, reading.limits)) is not None:
            yield Lines(values, numbers, [])
        elif filled := {n: text for n, text in zip(numbers, texts, strict=True) if text.strip()}:
            parsed = {
                n: _parse_line(t, f"{snapshot.label}, line {n}", reading) for n, t in filled.items()
            }
            repeated = [Repeated(r, n) for n, (_, repeats) in parsed.items() for r in repeats]
            yield Lines([value for value, _ in parsed.values()], list(parsed), repeated)


def _parse_line(line: bytes, place: str, reading: Reading) -> tuple[Any, list[jsontext.Repeat]]:
    try:
        return jsontext.parse(line, reading.limits)
    except jsontext.JsonError as error:
        opens = line.strip() in (b"[", b"{") and "if it is one JSON value, end its name in .json"
        hint = opens or pasting_hint(line.decode(errors="replace"), 1)
        raise VecrunError(f"{place}: {error.message}", hint) from None
    except VecrunError as error:
        raise error.at(place) from None


def split_long_file(
    snapshot: Snapshot, name: str | None, reading: Reading
) -> tuple[Any, LongList] | None:
    if snapshot.size < LONG_FILE_BYTES:
        return None
    return LongList.split_off(snapshot.utf8(reading.encoding), name, reading.limits)


def anchors_of_items(start: int, stop: int) -> Sequence[int]:
    return range(~start, ~stop, -1)


def origin_of_items(snapshot: Snapshot, items: LongList) -> Origin:
    return Origin.of(snapshot, lambda anchor: None if anchor is None else items.line_of(~anchor))
