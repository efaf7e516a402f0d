"""Directions to the loader that are misspelt or misplaced, and so would be sent on as data.

The implementation then rejects the input for the wrong reason, and a negative vector passes.
"""

import re
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import UNSET

from ..base.account import Account
from ..base.jsontext import dumps
from ..base.slips import slip_among
from ..base.values import is_array, is_object, objects_within
from ..vectors.keys import Key
from ..vectors.model import Vector
from ..vectors.native import Entry, Written
from .rebuild import DIRECTIONS

_PATCHES = ("edit", "patch")
_LOOKED_FOR = ("based_on", "submission_index", "given", "given_inputs", *_PATCHES)
_SWALLOWED_VECTOR = re.compile(r"(?ms)^ *- id:.*^ +(expected|inputs?):")
_SOUND_REFERENCE = re.compile(rb'\{"\$key":"[^"\\]*","as":')


class MisplacedDirections:
    def __init__(self, account: Account, keys: Mapping[str, Key]) -> None:
        self._account, self._keys = account, keys
        self._meant: dict[str, str | None] = {}
        """For each name that inputs have, the direction that it is or may be a slip for."""
        self._references: dict[str, list[tuple[Entry, str, str]]] = {}
        """By the text that it gives, each member that is suspect if that text is a vector's id."""

    def look_at(self, batch: Written) -> set[str]:
        """Returns the names that the batch's inputs have."""
        inputs: list[Any] = [vector.inputs or vector.input for vector in batch.vectors]
        objects: list[Any] = [each for each in inputs if type(each) is dict]
        names = set[str]().union(*objects)
        for name in names - self._meant.keys():
            self._meant[name] = name if name in _LOOKED_FOR else slip_among(name, _LOOKED_FOR)
        suspects = [name for name in names if self._meant[name]]
        has_key_suspects = bool(self._keys) and _may_have_unsound_references(batch.vectors)
        for index, members in enumerate(inputs) if suspects or has_key_suspects else ():
            entry = Entry.of(batch, index)
            for name in (name for name in suspects if is_object(members) and name in members):
                self._look_at_member(entry, name, members)
            if has_key_suspects:
                self._look_for_key_references(entry, _interpreted(entry.vector), is_literal=False)
                self._look_for_key_references(entry, _literal(entry.vector), is_literal=True)
        for vector in [v for v in batch.vectors if "\n" in v.description]:
            if _SWALLOWED_VECTOR.search(vector.description):
                why = "its description holds what looks like a vector; is that indented too far?"
                self._doubt(Entry.of(batch, batch.vectors.index(vector)), "description", why)
        return names

    def _look_at_member(self, entry: Entry, name: str, members: dict[str, Any]) -> None:
        meant, value, is_literal = self._meant[name], members[name], entry.vector.inputs is UNSET
        if name == meant and name in DIRECTIONS and not is_literal:
            return
        if meant == "submission_index":
            if not is_literal and type(value) is int:
                self._doubt(entry, name, f'"{name}" is sent as data; is it meant to be "{meant}"?')
        elif meant == "given_inputs":
            if _lists_inputs_like(value, members):
                self._doubt_place(entry, name)
        elif meant not in _PATCHES:
            right = (
                '"given" stands beside "inputs"'
                if meant == "given"
                else 'write "based_on" in "inputs"'
            )
            for text in value if is_array(value) and meant == "given" else [value]:
                if isinstance(text, str) and len(self._references.setdefault(text, [])) < 4:
                    self._references[text].append((entry, name, right))

    def _look_for_key_references(self, entry: Entry, value: Any, is_literal: bool) -> None:
        for owner in (each for each in objects_within(value) if len(each) == 2 and "as" in each):
            name, key = next(member for member in owner.items() if member[0] != "as")
            is_resolved = name == "$key" and not is_literal
            if not is_resolved and isinstance(key, str) and key in self._keys:
                why = f'the key "{key}" is not put in; write "$key", within "inputs"'
                self._doubt(entry, name, why)

    def look_at_derived(self, entry: Entry, base: Any) -> None:
        """A member that a derived vector adds may be meant to replace one of its base's."""
        own = entry.vector.inputs or {}
        for name in (name for name in own if name not in DIRECTIONS and name not in base):
            meant, value = self._meant.get(name), own[name]
            if (meant in _PATCHES and _is_a_patch(value)) or (
                meant == "given_inputs" and _lists_inputs_like(value, base)
            ):
                self._doubt_place(entry, name)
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

    def _doubt_place(self, entry: Entry, name: str) -> None:
        why = f'"{name}" is sent as data; "{self._meant[name]}" stands beside the input, not in it'
        self._doubt(entry, name, why)

    def _doubt(self, entry: Entry, name: str, why: str) -> None:
        def place() -> str:
            return f'{entry.file.origin.place_in_reports(entry.anchor)}, vector "{entry.vector.id}"'

        self._account.doubt("value", name, place, why)


def _interpreted(vector: Vector) -> list[Any]:
    """The members in which `$key` is replaced."""
    return [vector.inputs or None, vector.edit or None, vector.patch or None]


def _literal(vector: Vector) -> list[Any]:
    return [vector.input or None, vector.given_inputs or None]


def _may_have_unsound_references(vectors: list[Vector]) -> bool:
    """Searching the vectors as JSON text takes a fraction of the time of walking through them."""
    rest = _SOUND_REFERENCE.sub(b"", dumps([_interpreted(vector) for vector in vectors]))
    return b'"as":' in rest or b'"as":' in dumps([_literal(vector) for vector in vectors])


def _lists_inputs_like(value: Any, members: dict[str, Any]) -> bool:
    return is_array(value) and any(is_object(v) and v.keys() & members.keys() for v in value)


def _is_a_patch(value: Any) -> bool:
    return is_array(value) and any(is_object(each) and "op" in each for each in value)
