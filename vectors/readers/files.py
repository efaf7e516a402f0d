"""One file a record, with the file that it pairs with."""

from collections.abc import Iterator
from typing import Any

from ..errors import VecrunError
from ..finding import pair_path
from ..model import Origin
from ..sources import Source
from . import Reading, Records
from .documents import read_json

_VIEWS = ("bytes", "text", "json")


class FileRecord(dict[str, Any]):
    """A file's `name`, `bytes`, `text` and `json`. The last two are read only when asked for."""

    def __init__(self, source: Source, reading: Reading) -> None:
        super().__init__(name=source.path.name, bytes=source.read())
        self._source, self._reading = source, reading

    def __missing__(self, name: str) -> Any:
        if name == "text":
            return self._source.text(self._reading.spec.encoding)
        if name == "json":
            self[name] = read_json(self._source, self._reading)[0]
            return self[name]
        raise KeyError(name)

    def get(self, name: str, default: Any = None) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self[name] if name in _VIEWS else super().get(name, default)

    def __contains__(self, name: object) -> bool:
        try:
            return isinstance(name, str) and self.get(name, self) is not self
        except VecrunError:
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(("name", *_VIEWS))


def records(source: Source, reading: Reading) -> Iterator[Records]:
    scope: dict[str, Any] = {}
    paired = reading.spec.pair and pair_path(source.path, reading.spec.pair)
    if paired and paired != source.path and (pair := reading.companions.get(paired)):
        scope["pair"] = FileRecord(pair, reading)
    yield Records(Origin.of(source), [FileRecord(source, reading)], [None], scope)
