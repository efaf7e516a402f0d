"""The rules about how a number or a text may be written.

They are `strict-numbers`, a tolerance, `number-text`, `double`, `hex` and `json-text`.
"""

import functools
import math
import re
from collections.abc import Hashable, Iterator
from decimal import Context, Decimal, InvalidOperation
from typing import Any

from ....base import jsontext
from ....base.errors import VecrunError
from ....base.limits import Limits
from ....base.values import ABSENT, FRACTION, NUMBERS, same_leaf
from ....vectors.rules import Rule, Tolerance
from .interface import Comparator, Mismatch, Place, Span, nearest_float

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


_NUMBER = re.compile(rf"{FRACTION.pattern}|[-+]?(inf|infinity|nan)", re.ASCII | re.IGNORECASE)


def _number_in(value: Any) -> Decimal | None:
    try:
        return Decimal(value) if type(value) is str and _NUMBER.fullmatch(value) else None
    except InvalidOperation:  # The exponent is too large.
        return None


def _meaning(number: Decimal) -> Hashable:
    return "NaN" if number.is_nan() else (number, number.is_signed())


def _tolerance_for(number: Decimal, place: Place) -> Comparator | None:
    comparator = place.comparator_for(number, number)
    return comparator if number.is_finite() and type(comparator) is WithinTolerance else None


class NumberText(Comparator):
    """Texts that spell numbers are compared as those numbers, to the last digit."""

    acts_on, noun, has_outline = (str,), "text", True

    def applies(self, expected: Any, observed: Any) -> bool:
        return _number_in(expected) is not None

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        want, got = Decimal(expected), _number_in(observed)
        tolerance = _tolerance_for(want, place)
        place.count_check("numerical" if tolerance else "exact")
        if got is None or not (
            tolerance.matches(want, got)
            if tolerance and got.is_finite()
            else _meaning(want) == _meaning(got)
        ):
            yield Mismatch(place.at, tolerance or self, expected, observed)

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        number = Decimal(value)
        tolerance = _tolerance_for(number, place)
        return tolerance.outline(number, place, spans) if tolerance else _meaning(number)


def _nearest_double(value: Any) -> str | None:
    """None for what is neither a finite number nor a text that spells one."""
    if type(value) not in NUMBERS and not (type(value) is str and FRACTION.fullmatch(value)):
        return None
    return number.hex() if math.isfinite(number := nearest_float(value)) else None


class Double(Comparator):
    """Numbers, or texts that spell them, match if they round to the same 64-bit float."""

    acts_on, noun, check, has_outline = (str, *NUMBERS), "number or text", "exact", True

    def applies(self, expected: Any, observed: Any) -> bool:
        return _nearest_double(expected) is not None

    def matches(self, expected: Any, observed: Any) -> bool:
        are_alike = (type(expected) is str) == (type(observed) is str)
        return are_alike and _nearest_double(expected) == _nearest_double(observed)

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        return _nearest_double(value)


_HEX = re.compile(r"[0-9a-fA-F]*")


class Hex(Comparator):
    """Texts of hex digits match in any letter case."""

    acts_on, noun, check = (str,), "text", "exact"
    has_outline = True

    def gives_way(self, expected: str) -> bool:
        return not _HEX.fullmatch(expected)

    def matches(self, expected: str, observed: str) -> bool:
        are_hex = bool(_HEX.fullmatch(expected) and _HEX.fullmatch(observed))
        return expected == observed or (are_hex and expected.lower() == observed.lower())

    def outline(self, value: str, place: Place, spans: list[Span]) -> Hashable:
        return value.lower()


@functools.lru_cache(16)  # A comparison asks for the same text several times in a row.
def _held_by(text: str) -> Any:
    """ABSENT where the text is not JSON, or repeats a member."""
    try:
        return jsontext.loads(text.encode(errors="surrogatepass"), Limits())
    except VecrunError:
        return ABSENT


class JsonText(Comparator):
    """Texts are compared as the JSON that they hold, under the rules for that."""

    acts_on, noun, has_outline = (str,), "text", True

    def applies(self, expected: Any, observed: Any) -> bool:
        return type(expected) is str and _held_by(expected) is not ABSENT

    def inside(self, value: Any, place: Place) -> tuple[Any, Place]:
        # A text within the JSON is a plain text again: "1.0" is not "1".
        return _held_by(value), place.without(JsonText)

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        wanted, within = self.inside(expected, place)
        if type(observed) is str and (found := _held_by(observed)) is not ABSENT:
            yield from within.mismatches(wanted, found)
        else:
            yield Mismatch(place.at, self, expected, observed)

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        held, within = self.inside(value, place)
        return within.outline(held, spans)
