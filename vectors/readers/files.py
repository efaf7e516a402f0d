"""One file a record, with the file that it pairs with."""

import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ...base.errors import LocatedError, VecrunError
from ...base.paths import absolute, fill
from ...base.shapes import Word
from ...base.snapshot import Snapshot
from ..model import Origin
from ..sources.walking import Walk
from .interface import Reader, Reading, Records
from .json_values import read_json
from .repeats import note_repeated

_VIEWS = ("bytes", "text", "json")


class FileRecord(dict[str, Any]):
    """A file's `name`, `bytes`, `text` and `json`. The last two are read only when asked for."""

    def __init__(self, snapshot: Snapshot, reading: Reading) -> None:
        super().__init__(name=snapshot.path.name, bytes=snapshot.read())
        self._snapshot, self._reading = snapshot, reading

    def __missing__(self, name: str) -> Any:
        if name not in _VIEWS:
            raise KeyError(name)
        try:
            return self._text() if name == "text" else self._json()
        except VecrunError as error:
            raise LocatedError(error, self._snapshot.label) from None

    def _json(self) -> Any:
        self["json"], origin, repeated = read_json(self._snapshot, self._reading)
        for each in repeated[:3]:  # In an input, that may be the very thing under test.
            note_repeated(each, origin, self._reading)
        return self["json"]

    def _text(self) -> str:
        stated = self._reading.encoding
        if (found := self._snapshot.encoding(stated)) != (stated or "utf-8"):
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


class FilesReader(Reader, frozen=True, kw_only=True):
    description = "one file a vector, or a pair of files"
    gives_bytes = True

    pair: Word | None = None

    def __post_init__(self) -> None:
        for name in set(re.findall(r"\{(\w+)\}", self.pair or "")) - {"stem", "name"}:
            raise ValueError(f"`pair` can hold {{stem}} and {{name}}, but not {{{name}}}")

    def companion_of(self, file: Path) -> Path | None:
        if not self.pair:
            return None
        paired = absolute(file.parent / fill(self.pair, {"stem": file.stem, "name": file.name}))
        return None if paired == file else paired

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        scope: dict[str, Any] = {}
        if pair := reading.companions.get(self.companion_of(snapshot.path) or Path()):
            scope["pair"] = FileRecord(pair, reading)
        yield Records(Origin.of(snapshot), [FileRecord(snapshot, reading)], [None], scope)

    def companions_near(self, folder: Path) -> Iterable[Path]:
        if not self.pair:
            return ()
        return Walk(()).take(folder, [re.sub(r"\{(stem|name)\}", "*", glob.escape(self.pair))])

    def why_absent(self, variable: str) -> str | None:
        return f"there is no file {self.pair}" if self.pair else None
