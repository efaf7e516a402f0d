"""A long JSON file whose records are one list. It is parsed a part at a time.

That takes half the memory, and each part is used while it is still in the processor's cache.
"""

import re
from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

from ...base.json_places import LongList
from ...base.limits import MIB
from ...base.snapshot import Snapshot
from ..model import BATCH, Origin
from .documents import DocumentReader
from .interface import Reading, Records
from .parsed import Document, Group

LONG_FILE_BYTES = 4 * MIB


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


class Progress(NamedTuple):
    records_given: int = 0
    is_complete: bool = False


def plain_records(
    snapshot: Snapshot, reader: DocumentReader, reading: Reading
) -> Generator[Records, None, Progress]:
    """The records, for as long as nothing in the file needs a closer look."""
    name = None if reader.cases in (None, "@") else reader.cases
    if name and not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        return Progress()
    if not (split := split_long_file(snapshot, name, reading)):
        return Progress()
    others, items = split
    origin = origin_of_items(snapshot, items)
    for start in range(0, len(items), BATCH):
        if (values := items.part_quickly(start, start + BATCH)) is None:
            return Progress(start)
        if name and not start:
            head = Document(others | {name: values}, Origin.of(snapshot), [])
            groups = [Group([head.value], None, values, None)]
            reading.look_around(snapshot.path, reader.picked(head, groups, snapshot, reading))
        scope = {"group_key": None, "groups": list[Any]()}
        yield Records(origin, values, anchors_of_items(start, start + len(values)), scope, start)
    return Progress(len(items), is_complete=len(items) > 0)
