"""The size of a value as JSON, found without writing it out.

A patch that copies a value into itself doubles its size, but shares the parts. Measuring each
shared part once shows at once that a chain of such patches passes the limit.
"""

from typing import Any

from ..base.jsontext import dumps
from ..base.values import children, is_array, is_object

_WORTH_KEEPING = 1024


class Sizes:
    def __init__(self) -> None:
        self._known: dict[int, tuple[int, Any]] = {}
        """By id, each large part with its size. Holding the part keeps its id from being reused."""

    def of(self, value: Any) -> int:
        if id(value) in self._known:
            return self._known[id(value)][0]
        if is_object(value) or is_array(value):
            punctuation = (
                len(dumps(list(value))) + len(value) if is_object(value) else len(value) + 1
            )
            size = punctuation + sum(self.of(child) for _, child in children(value))
        else:
            size = len(dumps(value))
        if size > _WORTH_KEEPING:
            self._known[id(value)] = size, value
        return size
