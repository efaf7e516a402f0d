"""Members that an object of a file has twice, and whether that loses anything."""

from functools import partial
from typing import Any, NamedTuple

from ...base.jsontext import Repeat, identical
from ..model import Origin
from .interface import Reading


class Repeated(NamedTuple):
    """An object with a repeated member. `anchor` finds its line."""

    repeat: Repeat
    anchor: Any

    @property
    def name(self) -> str:
        return self.repeat.names[0]

    def lost(self) -> dict[str, list[Any]]:
        """By name, the earlier values that differ from the last, which the object keeps."""
        lost: dict[str, list[Any]] = {}
        for name, value in self.repeat.written:
            if value is not (kept := self.repeat.owner[name]) and not identical(value, kept):
                lost.setdefault(name, []).append(value)
        return lost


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
        reading.account.doubt("repeated", f"{origin.file}:{lost[0]}", place, why)
    else:
        note_repeated(repeated, origin, reading)
