"""Formats whose files are whole documents, from which expressions pick the records."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...base import jsontext
from ...base.errors import VecrunError, listing
from ...base.shapes import Texts, Word
from ...base.snapshot import Snapshot
from ...base.values import as_list, is_array, is_object
from ..mapping.expressions import Expression
from ..model import Origin
from .interface import Reader, Reading, Records


class Repeated(NamedTuple):
    """A member that an object of a file has twice. The object keeps the last value."""

    name: str
    anchor: Any


class Document(NamedTuple):
    value: Any
    origin: Origin
    repeated: list[Repeated]


def note_repeated(repeated: list[Repeated], origin: Origin, reading: Reading) -> None:
    for name, anchor in repeated[: 3 if len(reading.notes) < 100 else 0]:
        message = f'{origin.place(anchor)}: the member "{name}" is repeated'
        reading.notes[f"{message}; its last value is used"] = None


class DocumentReader(Reader, frozen=True, kw_only=True):
    cases: Word | None = None
    groups: Texts | None = None

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        raise NotImplementedError

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        document, origin, repeated = self.document(snapshot, reading)
        note_repeated(repeated, origin, reading)
        groups = [_Group([document], None)]
        for text in as_list(self.groups):
            picker = _Picker("groups", text, origin, reading)
            groups = [inner for group in groups for inner in picker.groups(group)]
        if not groups:  # The mapping's checks of the file still apply.
            yield Records(origin, [], [], {"file": document})
        picker = _Picker("cases", self.cases, origin, reading)
        for index, (chain, key) in enumerate(groups):
            values, keys = picker.items(chain[-1])
            scope = {"file": document, "group_index": index, "group_key": key, "groups": chain[1:]}
            if self.groups:
                scope["group"] = chain[-1]
            yield Records(origin, values, anchors_of(values), scope, keys=keys)


def anchors_of(values: list[Any]) -> list[Any]:
    """Parsed records are their own anchors, but a bare integer would pass for a line number."""
    return [None if type(value) is int else value for value in values]


class _Group(NamedTuple):
    chain: list[Any]
    """The document, and each group down to this one."""
    key: str | None


class _Picker:
    """The expression of `groups` or `cases`."""

    def __init__(self, key: str, text: str | None, origin: Origin, reading: Reading) -> None:
        self._stated, self._origin = text is not None, origin
        self._setting = f'{key} = "{text or "@"}"'
        try:
            self._evaluate = Expression(text or "@", None, reading.functions).evaluate
        except VecrunError as error:
            raise error.at(f"{origin.label}: {key}") from None

    def groups(self, parent: _Group) -> Iterator[_Group]:
        found, keys = self.items(parent.chain[-1])
        for index, group in enumerate(found):
            yield _Group([*parent.chain, group], keys[index] if keys else parent.key)

    def items(self, parent: Any) -> tuple[list[Any], list[str] | None]:
        """What it picks, with the names where those are an object's members."""
        try:
            found = self._evaluate(parent)
        except VecrunError as error:
            raise error.at(self._place(parent)) from None
        if is_array(found):
            return found, None
        if is_object(found) and (self._stated or all(map(is_object, found.values()))):
            return list(found.values()), list(found)
        has = f"its fields: {listing(parent, 30)}" if is_object(parent) else "it is not an object"
        if is_array(parent):
            has = "it is a list: `[]` flattens lists of lists"
        elif not self._stated:
            has += '; if it is one record itself, write cases = "[@]"'
        raise VecrunError(
            f"{self._place(parent)}: {self._setting} gives {jsontext.show(found, 60)}, not a list",
            f"the expression is evaluated on the document, or on each group; {has}",
        )

    def _place(self, parent: Any) -> str:
        return self._origin.place(anchors_of([parent])[0])
