"""Directions to the loader that are misspelt or misplaced, and so would be sent on as data.

The implementation then rejects the input for the wrong reason, and a negative vector passes.
"""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import UNSET

from ..base.account import Account
from ..base.slips import slip_among
from ..base.values import is_array, is_object, objects_within
from ..vectors.keys import Key
from ..vectors.native import Written
from .entries import Entry
from .rebuild import DIRECTIONS

_LOOKED_FOR = ("based_on", "submission_index", "given", "patch")


class MisplacedDirections:
    def __init__(self, account: Account, keys: Mapping[str, Key]) -> None:
        self._account, self._keys = account, keys
        self._meant: dict[str, str | None] = {}
        """For each name that inputs have, the direction that it is or may be a slip for."""
        self._references: dict[str, list[tuple[Entry, str, str]]] = {}
        """By the text that it gives, each member that is suspect if that text is a vector's id."""

    def look_at(self, batch: Written) -> None:
        inputs: list[Any] = [vector.inputs or vector.input for vector in batch.vectors]
        names = set[str]().union(*[each for each in inputs if is_object(each)])
        for name in names - self._meant.keys():
            self._meant[name] = name if name in _LOOKED_FOR else slip_among(name, _LOOKED_FOR)
        suspects = [name for name in names if self._meant[name]]
        for index, members in enumerate(inputs) if suspects or self._keys else ():
            entry = Entry.of(batch, index)
            for name in (name for name in suspects if is_object(members) and name in members):
                self._look_at_member(entry, name, members[name])
            if self._keys:
                self._look_for_key_references(entry, [members, entry.vector.patch or []])

    def _look_at_member(self, entry: Entry, name: str, value: Any) -> None:
        meant, is_literal = self._meant[name], entry.vector.inputs is UNSET
        if name == meant and name in DIRECTIONS and not is_literal:
            return
        if meant == "submission_index":
            if not is_literal and type(value) is int:
                self._doubt(entry, name, f'"{name}" is sent as data; is it meant to be "{meant}"?')
        elif meant != "patch":
            right = (
                '"given" stands beside "inputs"'
                if meant == "given"
                else 'write "based_on" in "inputs"'
            )
            for text in value if is_array(value) and meant == "given" else [value]:
                if isinstance(text, str) and len(self._references.setdefault(text, [])) < 4:
                    self._references[text].append((entry, name, right))

    def _look_for_key_references(self, entry: Entry, value: Any) -> None:
        for owner in (each for each in objects_within(value) if len(each) == 2 and "as" in each):
            name, key = next(member for member in owner.items() if member[0] != "as")
            is_resolved = name == "$key" and entry.vector.inputs is not UNSET
            if not is_resolved and isinstance(key, str) and key in self._keys:
                why = f'the key "{key}" is not put in; write "$key", within "inputs"'
                self._doubt(entry, name, why)

    def look_at_derived(self, entry: Entry, base: Any) -> None:
        """A member that a derived vector adds may be meant to replace one of its base's."""
        own = entry.vector.inputs or {}
        for name in (name for name in own if name not in DIRECTIONS and name not in base):
            if self._meant.get(name) == "patch" and _is_a_patch(own[name]):
                self._doubt(
                    entry, name, f'"{name}" is sent as data; a patch stands beside "inputs"'
                )
            elif len(base) < 200 and (near := slip_among(name, base.keys() - own.keys())):
                self._doubt(
                    entry, name, f'it adds the member "{name}", where its base has "{near}"'
                )

    def conclude(self, is_an_id: Callable[[str], bool]) -> None:
        for text, suspects in self._references.items():
            for entry, name, right in suspects if is_an_id(text) else ():
                if text != entry.vector.id:
                    why = f'"{name}" names the vector "{text}", but is sent as data; {right}'
                    self._doubt(entry, name, why)

    def _doubt(self, entry: Entry, name: str, why: str) -> None:
        def place() -> str:
            return f'{entry.file.origin.place_in_reports(entry.anchor)}, vector "{entry.vector.id}"'

        self._account.doubt("member", name, place, why)


def _is_a_patch(value: Any) -> bool:
    return is_array(value) and any(is_object(each) and "op" in each for each in value)
