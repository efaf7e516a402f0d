"""`number-text`: texts that spell numbers are compared as those numbers, to the last digit."""

import re
from collections.abc import Hashable, Iterator
from decimal import Decimal, InvalidOperation
from typing import Any

from ....base.values import FRACTION
from .interface import Comparator, Mismatch, Place, Span
from .numbers import WithinTolerance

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
