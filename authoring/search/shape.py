"""What all the inputs of an operation have in common, which a search must leave as it is.

An adapter relies on that much. Without it, a search would find the adapter's faults.
"""

import re
from collections.abc import Sequence
from typing import Any

from ...base.values import NUMBERS, is_array, is_object

_HEX = re.compile(r"(?:[0-9a-f]{2})*|(?:[0-9A-F]{2})*")
_LONG_HEX = re.compile(r"(?=.*[a-fA-F]).{8}")
_NAME = re.compile(r"[A-Za-z][\w./+-]*")
_USES_OF_A_CHOICE = 20
"""If a member's few names are each used this often, they choose something, such as a hash."""


class Shape:
    """The shape of the `values` at one place, `levels` deep. Without values, anything fits."""

    def __init__(
        self, values: Sequence[Any] = (), levels: int = 8, is_member: bool = False
    ) -> None:
        self.types = {kind_of(value) for value in values}
        self.members: dict[str, Shape] = {}
        """The members that every object has."""
        self._items: Shape | None = None
        if levels and self.types == {dict}:
            shared = (name for name in values[0] if all(name in value for value in values))
            self.members = {n: Shape([v[n] for v in values], levels - 1, True) for n in shared}
        elif levels and self.types == {list}:
            self._items = Shape([item for value in values for item in value], levels - 1, True)
        texts = set(values) if is_member and self.types == {str} else set[str]()
        self.is_hex = all(map(_HEX.fullmatch, texts)) and any(map(_LONG_HEX.match, texts))
        are_few = 0 < len(texts) <= len(values) / _USES_OF_A_CHOICE
        self.is_choice = are_few and all(map(_NAME.fullmatch, texts))

    def below(self, step: str | int) -> "Shape":
        return self.members.get(step, _FREE) if isinstance(step, str) else self._items or _FREE

    def fits(self, value: Any) -> bool:
        if self.types and kind_of(value) not in self.types:
            return False
        if is_object(value):
            return all(n in value and shape.fits(value[n]) for n, shape in self.members.items())
        if self._items and is_array(value):
            return all(map(self._items.fits, value))
        return not self.is_hex or bool(_HEX.fullmatch(value))


def kind_of(value: Any) -> type:
    kind: type = value.__class__
    return float if kind in NUMBERS and kind is not int else kind


_FREE = Shape()
