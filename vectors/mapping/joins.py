"""The functions of expressions that reach into other files, and into other lists."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol

from ...base.errors import suggest
from ...base.jsontext import show
from ...base.snapshot import Snapshot
from ...base.values import as_json, is_array, is_object

_MOST_INDEXES = 4096


class Files(Protocol):
    """The files that a suite can name. Each path starts at the folder of the file `beside`."""

    def find(self, beside: Path, name: str) -> Snapshot | None: ...

    def load(self, beside: Path, name: str) -> Snapshot: ...

    def matching(self, beside: Path, pattern: str) -> dict[str, Snapshot]: ...


class Joins:
    def __init__(self, files: Files | None = None, view: Callable[[Snapshot], Any] = id) -> None:
        """`view` gives a file as an expression sees it."""
        self._files, self._view = files, functools.cache(view)
        self.beside = Path()
        """The file of the record that is being mapped."""
        self._objects: dict[int, dict[str, Any]] = {}
        self._indexes: dict[tuple[int, str], tuple[list[Any], dict[Any, list[Any]]]] = {}
        """By a list's id and a name. Holding the list keeps its id from being reused."""
        self._asked: dict[tuple[int, str], set[Any]] = {}
        """For each of those, the values that were looked up."""

    @property
    def _named(self) -> Files:
        if self._files is None:
            raise ValueError("no file can be read here")
        return self._files

    def load(self, name: str) -> Any:
        return self._view(self._named.load(self.beside, name))

    def exists(self, name: str) -> bool:
        return self._named.find(self.beside, name) is not None

    def load_all(self, pattern: str) -> dict[str, Any]:
        found = self._named.matching(self.beside, pattern)
        if id(found) not in self._objects:
            self._objects[id(found)] = {name: self._view(file) for name, file in found.items()}
        return self._objects[id(found)]

    def lookup(self, items: list[Any], name: str, value: Any) -> Any:
        found = self._index(items, name).get(key := _key(value), [])
        if len(found) == 1:
            self._asked[id(items), name].add(key)
            return found[0]
        wanted = f'"{name}" is {show(as_json(value), 60)}'
        if found:
            raise ValueError(f"lookup() finds {len(found)} items whose {wanted}")
        values = [show(item[name], 60) for item in items if is_object(item) and name in item]
        names = {other: None for item in items if is_object(item) for other in item}
        hint = (
            suggest(show(as_json(value), 60), values)
            if values
            else f"no item has it; {suggest(name, names)}"
        )
        raise ValueError(f"lookup() finds no item whose {wanted}; {hint}")

    def _index(self, items: list[Any], name: str) -> dict[Any, list[Any]]:
        """A list is indexed once, so a join costs the sum of its sides and not their product."""
        if known := self._indexes.get((id(items), name)):
            return known[1]
        index: dict[Any, list[Any]] = {}
        for item in items:
            if is_object(item) and name in item:
                index.setdefault(_key(item[name]), []).append(item)
        if len(self._indexes) >= _MOST_INDEXES:
            oldest = next(iter(self._indexes))
            del self._indexes[oldest], self._asked[oldest]
        self._indexes[id(items), name], self._asked[id(items), name] = (items, index), set()
        return index

    def never_found(self) -> Iterator[tuple[str, Any]]:
        """Where most items of a list were looked up, the name and value of one that was not."""
        for (list_id, name), (items, index) in self._indexes.items():
            asked = self._asked[list_id, name]
            if len(items) > len(asked) >= max(3, 0.75 * len(items)):
                yield from [(name, index[key][0][name]) for key in index if key not in asked][:1]


def _key(value: Any) -> Any:
    """Equal for equal JSON values. To Python, true is 1, and a list cannot be a key."""
    if is_object(value):
        return frozenset((name, _key(value[name])) for name in value)
    if is_array(value):
        return tuple(map(_key, value))
    return (bool, value) if type(value) is bool else value
