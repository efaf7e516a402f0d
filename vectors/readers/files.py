"""One file a record, with the file that it pairs with."""

from collections.abc import Iterator
from typing import Any

from ...base.snapshot import Snapshot
from ..model import Origin
from ..sources.local import pair_path
from . import Reading, Records
from .documents import read_json

_VIEWS = ("bytes", "text", "json")


class FileRecord(dict[str, Any]):
    """A file's `name`, `bytes`, `text` and `json`. The last two are read only when asked for."""

    def __init__(self, snapshot: Snapshot, reading: Reading) -> None:
        super().__init__(name=snapshot.path.name, bytes=snapshot.read())
        self._snapshot, self._reading = snapshot, reading

    def __missing__(self, name: str) -> Any:
        if name == "text":
            return self._text()
        if name == "json":
            self[name] = read_json(self._snapshot, self._reading)[0]
            return self[name]
        raise KeyError(name)

    def _text(self) -> str:
        stated = self._reading.spec.encoding
        if (found := self._snapshot.encoding(stated)) != (stated or "utf-8"):
            # The mark, or the encoding, may be the very thing under test.
            how = "drops a byte order mark" if found == "utf-8-sig" else f"decodes {found.upper()}"
            note = f"{self._snapshot.label}: `text` {how}; `bytes` gives the file as it is"
            self._reading.notes[note] = None
        return self._snapshot.text(stated)

    def get(self, name: str, default: Any = None) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self[name] if name in _VIEWS else super().get(name, default)

    def __contains__(self, name: object) -> bool:
        return name == "name" or name in _VIEWS

    def __iter__(self) -> Iterator[str]:
        return iter(("name", *_VIEWS))


def records(snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
    scope: dict[str, Any] = {}
    paired = reading.spec.pair and pair_path(snapshot.path, reading.spec.pair)
    if paired and paired != snapshot.path and (pair := reading.companions.get(paired)):
        scope["pair"] = FileRecord(pair, reading)
    yield Records(Origin.of(snapshot), [FileRecord(snapshot, reading)], [None], scope)
