"""The two rules about numbers: `strict-numbers`, and a tolerance."""

import math
from collections.abc import Hashable
from decimal import Context, Decimal
from typing import Any

from ....base.values import NUMBERS, same_leaf
from ....vectors.rules import Rule, Tolerance
from .interface import Comparator, Place, Span, nearest_float

_WIDE = Context(prec=80, Emax=10**9, Emin=-(10**9), traps=[])


class StrictNumbers(Comparator):
    acts_on, noun, check, lenient = NUMBERS, "number", "exact", False
    has_outline = True

    def matches(self, expected: Any, observed: Any) -> bool:
        return same_leaf(expected, observed, strict=True)


class WithinTolerance(Comparator):
    acts_on, noun, check, is_equivalence = NUMBERS, "number", "numerical", False
    has_outline = True

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        self._bounds = rule.bounds or Tolerance()

    @property
    def name(self) -> str:
        return f"tolerance {self.rule.tolerance}"

    @property
    def settings(self) -> str:
        return f"absolute {self._bounds.absolute}, relative {self._bounds.relative}"

    def loosens(self, earlier: Comparator | None) -> bool:
        before, now = (earlier and earlier.rule.bounds) or Tolerance(), self._bounds
        return now.absolute > before.absolute or now.relative > before.relative

    def matches(self, expected: Any, observed: Any) -> bool:
        absolute, relative = self._bounds.absolute, self._bounds.relative
        if type(expected) is type(observed) is float and max(abs(expected), abs(observed)) < 1e150:
            return abs(observed - expected) <= absolute + relative * abs(expected)
        want, got = Decimal(expected), Decimal(observed)
        allowed = _WIDE.fma(Decimal(relative), want.copy_abs(), Decimal(absolute))
        distance = _WIDE.subtract(got, want).copy_abs()
        return same_leaf(expected, observed) or (distance.is_finite() and distance <= allowed)

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        number = nearest_float(value)
        reach = self._bounds.absolute + self._bounds.relative * abs(number)
        # The span is a little wider than the tolerance, so that rounding can shut out no match.
        reach += 8 * (math.ulp(reach) + math.ulp(number) * (1 + self._bounds.relative))
        low, high = number - reach, number + reach
        if not math.isfinite(reach):
            low, high = -math.inf, math.inf
        spans.append(Span(low, number, high))
        return "a number"
