"""One file a record, with the file that it pairs with, and a file as an expression sees it."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from ...base.errors import LocatedError, VecrunError
from ...base.shapes import Word
from ...base.snapshot import Gzipped, Snapshot
from ..model import Origin
from ..sources.walking import Pairing
from .documents import note_repeated
from .interface import Reader, Reading, Records
from .json_values import read_json

_VIEWS = ("bytes", "text", "json")


class FilesReader(Reader, frozen=True, kw_only=True):
    description = "one file a vector, or a pair of files"
    takes_any_file = True

    pair: Word | None = None
    """The path of a second file for each record, such as `"../output/{stem}.json"`. `{name}` is the
    name of the record's file, and `{stem}` is that name without its extension."""
    byte_order_mark: Literal["keep"] | None = None
    """`"keep"` leaves a UTF-8 byte order mark in `case.text`, for a suite that tests it."""

    def __post_init__(self) -> None:
        for name in set(re.findall(r"\{(\w+)\}", self.pair or "")) - {"stem", "name"}:
            raise ValueError(f"`pair` can hold {{stem}} and {{name}}, but not {{{name}}}")

    @property
    def pairing(self) -> Pairing | None:
        return Pairing(self.pair) if self.pair else None

    def gives_bytes(self) -> bool:
        return True

    def may_expand(self, snapshot: Snapshot) -> bool:
        return isinstance(snapshot, Gzipped)

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        scope: dict[str, Any] = {}
        companion = self.pairing and self.pairing.companion_of(snapshot.read_as)
        if companion and (pair := reading.companions.get(companion)):
            scope["pair"] = FileRecord(pair, reading)
        if isinstance(snapshot, Gzipped) and snapshot.read_as == snapshot.path:
            how = 'to decompress, name the inner extension, as in include = "*.bin"'
            reading.account.note(f"`case.bytes` gives a .gz file as it is; {how}")
        case = FileRecord(snapshot, reading, keeps_mark=bool(self.byte_order_mark))
        yield Records(Origin.of(snapshot), [case], [None], scope)


class FileRecord(dict[str, Any]):
    """A file's `name`, `bytes`, `text` and `json`. The last two are read only when asked for."""

    def __init__(self, snapshot: Snapshot, reading: Reading, keeps_mark: bool = False) -> None:
        data = snapshot.read() if snapshot.read_as == snapshot.path else snapshot.content()
        super().__init__(name=snapshot.read_as.name, bytes=data)
        self._snapshot, self._reading, self._keeps_mark = snapshot, reading, keeps_mark

    def __missing__(self, name: str) -> Any:
        if name not in _VIEWS:
            raise KeyError(name)
        try:
            self[name] = self._text() if name == "text" else self._json()
        except VecrunError as error:
            raise LocatedError(error, self._snapshot.label) from None
        return self[name]

    def _json(self) -> Any:
        value, origin, repeated, _ = read_json(self._snapshot, self._reading)
        for each in repeated[:3]:  # In an input, that may be the very thing under test.
            note_repeated(each, origin, self._reading)
        return value

    def _text(self) -> str:
        stated = self._reading.encoding
        found = self._snapshot.encoding(stated)
        if found == "utf-8-sig" and self._keeps_mark:
            return "\ufeff" + self._snapshot.text(stated)
        if found != (stated or "utf-8"):
            # The mark, or the encoding, may be the very thing under test.
            how = "drops a byte order mark" if found == "utf-8-sig" else f"decodes {found.upper()}"
            note = f"{self._snapshot.label}: `text` {how}; `bytes` gives the file as it is"
            self._reading.account.note(note)
        return self._snapshot.text(stated)

    def get(self, name: str, default: Any = None) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self[name] if name in _VIEWS else super().get(name, default)

    def __contains__(self, name: object) -> bool:
        return name == "name" or name in _VIEWS

    def __iter__(self) -> Iterator[str]:
        return iter(("name", *_VIEWS))
