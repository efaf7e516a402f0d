"""One file a record, with the file that it pairs with."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from ...base.shapes import Word
from ...base.snapshot import Snapshot
from ..model import Origin
from ..sources.pairing import Pairing
from .file_record import FileRecord
from .interface import Reader, Reading, Records


class FilesReader(Reader, frozen=True, kw_only=True):
    description = "one file a vector, or a pair of files"
    takes_any_file = True

    pair: Word | None = None
    byte_order_mark: Literal["keep"] | None = None

    def __post_init__(self) -> None:
        for name in set(re.findall(r"\{(\w+)\}", self.pair or "")) - {"stem", "name"}:
            raise ValueError(f"`pair` can hold {{stem}} and {{name}}, but not {{{name}}}")

    @property
    def pairing(self) -> Pairing | None:
        return Pairing(self.pair) if self.pair else None

    def gives_bytes(self) -> bool:
        return True

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        scope: dict[str, Any] = {}
        companion = self.pairing and self.pairing.companion_of(snapshot.path)
        if companion and (pair := reading.companions.get(companion)):
            scope["pair"] = FileRecord(pair, reading)
        case = FileRecord(snapshot, reading, keeps_mark=bool(self.byte_order_mark))
        yield Records(Origin.of(snapshot), [case], [None], scope)
