"""`ignore`, `subset` and `null-is-any`: the rules that leave a part of an output unchecked."""

from collections.abc import Iterator
from typing import Any

from ....base.values import ABSENT
from .interface import EXACT, Comparator, Mismatch, Place


class Ignore(Comparator):
    """Anything matches, even a missing member."""

    checks_nothing = True

    def matches(self, expected: Any, observed: Any) -> bool:
        return True


class _Partial(Comparator):
    is_equivalence, leaves_unsaid = False, True

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        # A member may be missing on one side, but an array keeps its length.
        if (expected is ABSENT or observed is ABSENT) and place.is_an_item:
            yield Mismatch(place.at, EXACT, expected, observed)


class Subset(_Partial):
    """It acts on the members that are not expected, so other rules still see the object."""

    acts_on, noun, holds_here = (dict,), "object", False

    def applies(self, expected: Any, observed: Any) -> bool:
        return expected is ABSENT


class NullIsAny(_Partial):
    acts_on, noun = (type(None),), "null"

    def applies(self, expected: Any, observed: Any) -> bool:
        return expected is None
