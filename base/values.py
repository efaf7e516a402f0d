"""JSON values as vecrun holds them.

A number is an int, a float, or a Decimal where a float would change what was written.
"""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal, InvalidOperation
from typing import Any, TypeGuard, cast

from msgspec import UNSET

from .errors import VecrunError

ABSENT: Any = UNSET
NUMBERS = (int, float, Decimal)
FRACTION = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
Steps = tuple[str | int, ...]


def is_object(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict)


def is_array(value: object) -> TypeGuard[list[Any]]:
    return isinstance(value, list)


def as_list(value: str | Iterable[str] | None) -> list[str]:
    """For the settings that take one text or several."""
    return [value] if isinstance(value, str) else list(value or ())


def as_json(value: Any) -> Any:
    """A computed value as JSON: bytes become lower-case hex."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, bytes):
        return value.hex()
    if is_object(value):
        return {name: as_json(value[name]) for name in value}
    if isinstance(value, list | tuple):
        return [as_json(member) for member in cast("Iterable[Any]", value)]
    if isinstance(value, float | Decimal) and Decimal(value).is_finite():
        return value
    what = value if isinstance(value, float | Decimal) else f"a {type(value).__name__}"
    raise VecrunError(f"JSON cannot hold {what}")


def read_fraction(literal: str) -> float | Decimal:
    """The number written with a point or an exponent, never rounded."""
    nearest = float(literal)
    if repr(nearest) == literal:
        return nearest
    try:
        written = Decimal(literal)
    except InvalidOperation:
        raise VecrunError(f"the number {literal[:40]} has too large an exponent") from None
    if Decimal(repr(nearest)) == written:
        return nearest
    # Without a point, 1.2345678901234567e16 would be written out, and read back, as an integer.
    return written if written.as_tuple().exponent else Decimal(f"{written}.0")


def same_number(left: Any, right: Any) -> bool:
    if left == right:
        return True
    if int in (type(left), type(right)):
        # JavaScript prints the double 1.2345678901234568e20 as 123456789012345680000.
        return type(left) is float and Decimal(repr(left)) == right
    # 0.1 and 0.10000000000000001 are two correct printings of one double.
    return float(left) == float(right) and _prints_a_double(left) and _prints_a_double(right)


def _prints_a_double(number: float | Decimal) -> bool:
    if not isinstance(number, Decimal):
        return True
    digits = len(number.as_tuple().digits)
    return math.isfinite(float(number)) and Decimal(f"{float(number):.{digits - 1}e}") == number


def differences(
    left: Any, right: Any, strict: bool = False, at: Steps = ()
) -> Iterator[tuple[Steps, Any, Any]]:
    """Where two values differ. `strict` also tells 1 from 1.0, and 0.0 from -0.0."""
    if (is_object(left) and is_object(right)) or (is_array(left) and is_array(right)):
        for step, one, other in paired_children(left, right):
            yield from differences(one, other, strict, (*at, step))
    elif not same_leaf(left, right, strict):
        yield at, left, right


def paired_children(left: Any, right: Any) -> Iterator[tuple[str | int, Any, Any]]:
    """Each member of two objects, or item of two arrays. A side that lacks it gives ABSENT."""
    if is_object(left):
        return ((name, left.get(name, ABSENT), right.get(name, ABSENT)) for name in left | right)
    pairs = itertools.zip_longest(left, right, fillvalue=ABSENT)
    return ((index, one, other) for index, (one, other) in enumerate(pairs))


def item(array: list[Any], index: int) -> Any:
    return array[index] if index < len(array) else ABSENT


def same_leaf(left: Any, right: Any, strict: bool = False) -> bool:
    if type(left) in NUMBERS and type(right) in NUMBERS:
        return same_number(left, right) and (not strict or _spelling(left) == _spelling(right))
    return type(left) is type(right) and left == right


def _spelling(number: Any) -> tuple[bool, bool]:
    return type(number) is int or str(number) == "-0", str(number).startswith("-")


def same(left: Any, right: Any) -> bool:
    return next(differences(left, right), None) is None


def children(value: Any) -> Iterable[tuple[str | int, Any]]:
    return value.items() if is_object(value) else enumerate(value) if is_array(value) else ()


def depth(value: Any) -> int:
    levels, layer = 0, [value]
    while containers := {id(node): node for node in layer if is_object(node) or is_array(node)}:
        levels += 1
        layer = [child for node in containers.values() for _, child in children(node)]
    return levels


def read_constant(literal: str) -> float | Decimal:
    """A fraction in a config. It is a float unless that would lose digits that were written."""
    nearest = float(literal)
    if not literal[-1].isdigit():  # TOML has inf and nan.
        return nearest
    exact = read_fraction(literal)
    return nearest if same_number(nearest, exact) else exact


def objects_within(value: Any) -> Iterator[dict[str, Any]]:
    """Each object in a value, itself included."""
    waiting = [value]
    while waiting:
        node = waiting.pop()
        if is_object(node):
            yield node
        waiting.extend(child for _, child in children(node))


def with_each_text(value: Any, change: Callable[[str], str]) -> Any:
    """The value with `change` applied to each text in it. Names of members stay."""
    if is_object(value):
        return {name: with_each_text(member, change) for name, member in value.items()}
    if is_array(value):
        return [with_each_text(member, change) for member in value]
    return change(value) if isinstance(value, str) else value
