"""Members that an object of a file has twice, and whether that loses anything."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ...base.errors import VecrunError
from ...base.values import children, objects_within
from ..model import Origin
from .interface import Reading
from .parsed import Document, Group, Repeated


def note_repeated(repeated: Repeated, origin: Origin, reading: Reading) -> None:
    if len(reading.account.notes) < 20:
        message = f'{origin.place(repeated.anchor)}: the member "{repeated.name}" is repeated'
        reading.account.note(f"{message}; its last value is used")


def account_within_record(
    repeated: Repeated, is_record: bool, origin: Origin, reading: Reading
) -> None:
    """In a record a repeat is harmless, unless it loses a check or joins two records."""
    read = reading.checked_names.union(reading.fields if is_record else ())
    lost = [name for name in repeated.lost() if name in read]
    joins_records = lost and len(read.intersection(repeated.repeat.names)) > 1
    if joins_records or reading.checked_names.intersection(lost):
        why = f'the member "{lost[0]}" is repeated, so its earlier value is lost'
        place = partial(origin.place_in_reports, repeated.anchor)
        reading.account.doubt("layout", f"{origin.file}:{lost[0]}", place, why)
    else:
        note_repeated(repeated, origin, reading)


def account_for_repeats(document: Document, groups: list[Group], reading: Reading) -> None:
    if not document.repeated:
        return
    origin = document.origin
    records = {id(record) for group in groups for record in group.records}
    in_records = {id(each) for group in groups for each in objects_within(group.records)}
    # Where groups or records are the members of an object, two with one name are both picked.
    members = {id(item) for g in groups for item in (*g.chain, *(g.records if g.keys else ()))}
    picked = {id(group.records) for group in groups} | in_records
    for repeated in document.repeated:
        owner, written = repeated.repeat.owner, repeated.repeat.written
        if id(owner) in in_records:
            account_within_record(repeated, id(owner) in records, origin, reading)
        elif not all(id(value) in members for _, value in written):
            for name, lost in repeated.lost().items():
                is_picked = any(id(part) in picked for part in _parts(owner[name]))
                if (is_picked and any(lost)) or any(_may_be_records(v, reading) for v in lost):
                    place = origin.place(repeated.anchor)
                    message = f'{place}: the member "{name}" is repeated, which loses records'
                    raise VecrunError(message, "give each its own name, or join the two")
            note_repeated(repeated, origin, reading)


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for _, child in children(value):
        yield from _parts(child)


def _may_be_records(value: Any, reading: Reading) -> bool:
    least = min(2, len(reading.fields)) or 1
    return any(len(reading.fields.intersection(each)) >= least for each in objects_within(value))
