"""A parsed file, and the records that were picked from it."""

from typing import Any, NamedTuple

from ...base.jsontext import Repeat, identical
from ..model import Origin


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


class Document(NamedTuple):
    value: Any
    origin: Origin
    repeated: list[Repeated]
    tree: Any = None
    """The parser's own form of it, where the reader picks the records from that."""


class Group(NamedTuple):
    chain: list[Any]
    """The document, and each group down to this one."""
    key: str | None
    records: list[Any]
    keys: list[str] | None
