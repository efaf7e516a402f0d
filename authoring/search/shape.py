"""What all the inputs of an operation have in common, which a search must leave as it is.

An adapter relies on that much. Without it, a search would find the adapter's faults.
"""

import re
from collections.abc import Sequence
from typing import Any

from ...base.values import NUMBERS, is_array, is_object

LEVELS = 8
_HEX = re.compile(r"(?:[0-9a-f]{2})*|(?:[0-9A-F]{2})*")
_LONG_HEX = re.compile(r"(?=.*[a-fA-F]).{8}")
_NAME = re.compile(r"[A-Za-z][\w./+-]*(?: [A-Za-z]+){0,2}")
_USES_OF_A_CHOICE = 20
"""If a member's few names are each used this often, they choose something, such as a hash."""


class Shape:
    """The shape of the `values` at one place, `levels` objects deep. With none, anything fits."""

    def __init__(
        self, values: Sequence[Any] = (), levels: int = LEVELS, is_member: bool = False
    ) -> None:
        self.types = {kind_of(value) for value in values}
        self.shared: set[str] = set()
        """The members that every object has. Of the others, only the types are kept."""
        self._members: dict[str, Shape] = {}
        self._items: Shape | None = None
        if levels and self.types == {dict}:
            by_name: dict[str, list[Any]] = {}
            for name, member in (pair for value in values for pair in value.items()):
                by_name.setdefault(name, []).append(member)
            self.shared = {name for name, some in by_name.items() if len(some) == len(values)}
            for name, some in by_name.items():
                is_shared = name in self.shared
                self._members[name] = Shape(some, levels - 1 if is_shared else 0, True)
                # Deeper down, such a member is more often some data that many vectors repeat.
                self._members[name].is_choice &= is_shared or not is_member
        elif self.types == {list}:
            self._items = Shape([item for value in values for item in value], levels, True)
        texts = set(values) if is_member and self.types == {str} else set[str]()
        self.is_hex = all(map(_HEX.fullmatch, texts)) and any(map(_LONG_HEX.match, texts))
        are_few = 0 < len(texts) <= len(values) / _USES_OF_A_CHOICE
        self.is_choice = are_few and all(map(_NAME.fullmatch, texts))

    def below(self, step: str | int) -> "Shape":
        return self._members.get(step, _FREE) if isinstance(step, str) else self._items or _FREE

    def fits(self, value: Any) -> bool:
        if kind_of(value) not in self.types:
            return not self.types
        if is_object(value):
            has_all = all(name in value for name in self.shared)
            return has_all and all(self.below(name).fits(value[name]) for name in value)
        if self._items and is_array(value):
            return all(map(self._items.fits, value))
        return not self.is_hex or bool(_HEX.fullmatch(value))


def kind_of(value: Any) -> type:
    kind: type = value.__class__
    return float if kind in NUMBERS and kind is not int else kind


_FREE = Shape()
