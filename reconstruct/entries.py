"""A native suite's vectors as they are written, and finding one by its id."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import UNSET

from ..base.errors import VecrunError, suggest
from ..base.jsontext import show
from ..vectors.model import Vector
from ..vectors.native import NativeFile, Written


class Entry(NamedTuple):
    """One written vector, with what stands around it."""

    vector: Vector
    file: NativeFile
    anchor: Any
    members: dict[str, Any]

    @staticmethod
    def of(batch: Written, index: int) -> "Entry":
        members = batch.members[index] if batch.members else {}
        return Entry(batch.vectors[index], batch.file, batch.anchors[index], members)

    @property
    def base(self) -> str | None:
        inputs = self.vector.inputs
        if inputs is UNSET or "based_on" not in inputs:
            return None
        if not isinstance(base := inputs["based_on"], str):
            raise VecrunError(f"{self.place}: based_on is {show(base)}, not a vector's id")
        return base

    @property
    def place(self) -> str:
        return self.file.place(self.vector.id, self.anchor)


class Entries:
    def __init__(self, files: list[NativeFile]) -> None:
        self._files = files

    def written(self) -> Iterator[Written]:
        return (batch for file in self._files for batch in file.batches())

    def __iter__(self) -> Iterator[Entry]:
        return (Entry.of(b, index) for b in self.written() for index in range(len(b.vectors)))

    @cached_property
    def referred(self) -> Mapping[str, Entry]:
        """Only the vectors that others refer to are kept, which takes two more passes."""
        names: set[str | None] = set()
        for entry in self:
            names.add(entry.base)
            names.update(entry.vector.given or ())
        return {
            vector.id: Entry.of(batch, index)
            for batch in self.written()
            for index, vector in enumerate(batch.vectors)
            if vector.id in names
        }

    def look_up(self, name: str, role: str, chain: list[Entry]) -> Entry:
        """The vector that the last of `chain` refers to."""
        if name in self.referred:
            return self.referred[name]
        shown = f" ({show_chain(chain, name)})" if len(chain) > 1 else ""
        raise VecrunError(
            f'{chain[-1].place}: {role} "{name}" is not in this suite{shown}',
            suggest(name, (entry.vector.id for entry in self)),
        )

    def refuse_repeated_id(self) -> None:
        first: dict[str, tuple[NativeFile, Any]] = {}
        for entry in self:
            if entry.vector.id in first:
                file, anchor = first[entry.vector.id]
                message = f"{entry.place}: this id is repeated"
                raise VecrunError(message, f"the first is in {file.origin.place(anchor)}")
            first[entry.vector.id] = entry.file, entry.anchor


def show_chain(chain: list[Entry], last: str) -> str:
    names = [entry.vector.id for entry in chain] + [last]
    return " -> ".join(names if len(names) < 16 else [*names[:7], "...", *names[-7:]])
