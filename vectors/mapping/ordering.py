"""`<` and its kin in expressions. They order numbers exactly, and never order numbers as text."""

import functools
import operator
import re
from collections.abc import Iterator
from typing import Any

from ...base.jsontext import show
from ...base.values import FRACTION, NUMBERS, as_json, read_fraction, same_number

ORDERS = {"lt": operator.lt, "lte": operator.le, "gt": operator.gt, "gte": operator.ge}
_DOTTED = re.compile(r"[0-9]{1,18}(\.[0-9]{1,18})*")


def is_ordered(order: str, left: Any, right: Any) -> bool:
    holds = ORDERS[order]
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return holds(0, 0) if same_number(left, right) else holds(left, right)
    if not (isinstance(left, str) and isinstance(right, str)):
        shown = " and ".join(show(as_json(side), 40) for side in (left, right))
        raise ValueError(f"{shown} have no order; to_number() makes a number of a text")
    as_text = holds(left, right)
    if any(holds(*pair) != as_text for pair in _as_numbers(left.strip(), right.strip())):
        raise ValueError(
            f"{show(left, 40)} and {show(right, 40)} are texts, whose order is not that of the "
            "numbers that they spell; compare to_number() of each"
        )
    return as_text


def _as_numbers(left: str, right: str) -> Iterator[list[Any]]:
    """The two texts as numbers and as versions, where both can be read in that way."""
    if FRACTION.fullmatch(left) and FRACTION.fullmatch(right):
        yield [read_fraction(text) for text in (left, right)]
    elif _DOTTED.fullmatch(left) and _DOTTED.fullmatch(right):
        yield [[*map(int, text.split("."))] for text in (left, right)]


def extreme(order: str, values: list[Any]) -> Any:
    """The greatest or the least of some values, by the same rules."""
    return functools.reduce(lambda a, b: b if is_ordered(order, b, a) else a, values or [None])
