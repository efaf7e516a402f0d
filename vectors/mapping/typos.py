"""Slips in a mapping that only the records can show."""

from collections.abc import Iterator
from typing import Any

from ...base.errors import VecrunError, listing
from ...base.values import is_object
from ..readers.interface import Records
from .compiler import Compiler


class TypoWatch:
    def __init__(self, compiler: Compiler) -> None:
        self._keywords = compiler.keywords
        self._unmet = {field for e in compiler.expressions for field in e.fields}
        self._lacks_pair = any("pair" in e.variables for e in compiler.expressions)

    def look_at(self, records: Records) -> None:
        self._lacks_pair = self._lacks_pair and "pair" not in records.scope
        self._unmet -= {
            (variable, name)
            for variable, name in self._unmet
            if any(is_object(owner) and name in owner for owner in _owners(records, variable))
        }
        for (variable, name), keywords in self._keywords.items():
            _refuse_near_misses(records, variable, name, keywords)

    def notes(self, suite: str) -> Iterator[str]:
        """Not errors, because a part of a suite may well have no case of some kind."""
        for variable, owner in (("case", "record"), ("group", "group")):
            if names := sorted(f'"{name}"' for v, name in self._unmet if v == variable):
                yield f'suite "{suite}": the mapping reads {listing(names)}, which no {owner} has'
        if self._lacks_pair:
            yield f'suite "{suite}": the mapping reads `pair`, but no file has one'


def _owners(records: Records, variable: str) -> list[Any]:
    return records.values if variable == "case" else [records.scope.get(variable)]


def _refuse_near_misses(records: Records, variable: str, name: str, keywords: set[str]) -> None:
    """A `true` where the mapping asks for `TRUE` would fall to another rule unseen."""
    folded = {word.strip().lower(): word for word in sorted(keywords)}
    for owner, anchor in zip(_owners(records, variable), records.anchors, strict=False):
        value = owner and owner.get(name)
        near = isinstance(value, str) and value not in keywords
        if near and (word := folded.get(value.strip().lower())) is not None:
            raise VecrunError(
                f'{records.origin.place(anchor)}: {name} is "{value}", '
                f'but the mapping compares it with "{word}"',
                "to take both, compare lower(trim(...)); to tell them apart, name both",
            )
