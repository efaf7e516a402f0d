"""`ordered`: an array's order counts, whatever a weaker `unordered` says."""

from typing import Any

from .interface import Comparator
from .unordered import Unordered


class Ordered(Comparator):
    acts_on, noun, lenient, has_outline = (list,), "array", False, True
    undoes = (Unordered,)

    def applies(self, expected: Any, observed: Any) -> bool:
        return False  # With no rule at all, arrays are compared item by item.
