"""What lets an expression join records with other files, and with other lists."""

import functools
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ...base.errors import suggest
from ...base.jsontext import show
from ...base.snapshot import Snapshot
from ...base.values import (
    as_json,
    is_array,
    is_object,
)

_MOST_INDEXES = 4096


class Files(Protocol):
    """The files that a suite can name. Each path starts at the folder of the file `beside`."""

    def find(self, beside: Path, name: str) -> Snapshot | None: ...

    def load(self, beside: Path, name: str) -> Snapshot: ...

    def matching(self, beside: Path, pattern: str) -> dict[str, Snapshot]: ...


class _Index(NamedTuple):
    items: list[Any]
    """Holding the list keeps its id from being reused."""
    items_by_key: dict[Any, Any]
    repeats: dict[Any, int]
    """The keys that several items have, with how many."""
    asked: set[Any]


class Joins:
    """The functions that reach into other files, and into other lists."""

    def __init__(self, files: Files | None = None, view: Callable[[Snapshot], Any] = id) -> None:
        """`view` gives a file as an expression sees it."""
        self._files, self._view = files, functools.cache(view)
        self.beside = Path()
        """The file of the record that is being mapped."""
        self._objects: dict[int, dict[str, Any]] = {}
        self._indexes: dict[tuple[int, str], _Index] = {}
        """By a list's id and a name."""

    @property
    def files(self) -> Files:
        if self._files is None:
            raise ValueError("no file can be read here")
        return self._files

    def load(self, name: str) -> Any:
        return self._view(self.files.load(self.beside, name))

    def exists(self, name: str) -> bool:
        return self.files.find(self.beside, name) is not None

    def load_all(self, pattern: str) -> dict[str, Any]:
        found = self.files.matching(self.beside, pattern)
        if id(found) not in self._objects:
            self._objects[id(found)] = {name: self._view(file) for name, file in found.items()}
        return self._objects[id(found)]

    def lookup(self, items: list[Any], name: str, value: Any) -> Any:
        index = self._indexes.get((id(items), name)) or self._index(items, name)
        key = value if type(value) is str else _key(value)
        if (found := index.items_by_key.get(key)) is not None and key not in index.repeats:
            index.asked.add(key)
            return found
        wanted = f'"{name}" is {show(as_json(value), 60)}'
        if found is not None:
            raise ValueError(f"lookup() finds {index.repeats[key]} items whose {wanted}")
        values = [show(item[name], 60) for item in items if is_object(item) and name in item]
        names = {other: None for item in items if is_object(item) for other in item}
        hint = (
            suggest(show(as_json(value), 60), values)
            if values
            else f"no item has it; {suggest(name, names)}"
        )
        raise ValueError(f"lookup() finds no item whose {wanted}; {hint}")

    def _index(self, items: list[Any], name: str) -> _Index:
        """A list is indexed once, so a join costs the sum of its sides and not their product."""
        owners: list[Any] = [item for item in items if isinstance(item, dict) and name in item]
        keys = [key if type(key := item[name]) is str else _key(key) for item in owners]
        by_key = dict(zip(keys, owners, strict=True))
        counts = Counter(keys if len(by_key) < len(keys) else ())
        if len(self._indexes) >= _MOST_INDEXES:
            del self._indexes[next(iter(self._indexes))]
        index = _Index(items, by_key, {key: n for key, n in counts.items() if n > 1}, set())
        return self._indexes.setdefault((id(items), name), index)

    def never_found(self) -> Iterator[tuple[str, Any]]:
        """Where most items of a list were looked up, the name and value of one that was not."""
        for (_, name), (items, index, _, asked) in self._indexes.items():
            if len(items) > len(asked) >= max(3, 0.75 * len(items)):
                yield from [(name, index[key][name]) for key in index if key not in asked][:1]


def _key(value: Any) -> Any:
    """Equal for equal JSON values. To Python, true is 1, and a list cannot be a key."""
    if is_object(value):
        return frozenset((name, _key(value[name])) for name in value)
    if is_array(value):
        return tuple(map(_key, value))
    return (bool, value) if type(value) is bool else value
