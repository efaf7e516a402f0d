"""Showing two values one above the other, around their first difference."""

import re
import sys
from typing import Any

from msgspec import UNSET

from ...base.jsontext import dumps, show
from ...base.text import one_line
from .excerpts import first_difference

_BEFORE, _AFTER = 32, 48
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})*")


def contrast(expected: Any, observed: Any) -> list[str]:
    if isinstance(expected, str) and isinstance(observed, str):
        return _texts(expected, observed)
    if expected is UNSET or observed is UNSET:
        return _pair(show(expected), show(observed))
    return _pair(*around_difference(dumps(expected).decode(), dumps(observed).decode()))


def is_shown_whole(expected: Any, observed: Any) -> bool:
    """Whether `contrast` leaves out nothing of two values."""
    return all(len(show(side, sys.maxsize)) <= _BEFORE + _AFTER for side in (expected, observed))


def arrow(old: Any, new: Any) -> str:
    """A change of value, on one line."""
    return " -> ".join(around_difference(show(old, sys.maxsize), show(new, sys.maxsize)))


def around_difference(left: str, right: str) -> tuple[str, str]:
    """Two texts, cut to the surroundings of their first difference if they are long."""
    if max(len(left), len(right)) <= _BEFORE + _AFTER:
        return left, right
    at = first_difference(left, right)
    return _window(left, at), _window(right, at)


def contrast_clue(expected_hex: str, observed_hex: str) -> list[str]:
    """Two sets of canonical bytes, shown as text because they nearly always are text."""
    if not (_HEX.fullmatch(expected_hex) and _HEX.fullmatch(observed_hex)):
        return ["the canonical bytes are not hex:", *_texts(expected_hex, observed_hex)]
    at = first_difference(expected_hex.lower(), observed_hex.lower()) // 2
    left, right = (
        bytes.fromhex(side).decode(errors="backslashreplace")
        for side in (expected_hex, observed_hex)
    )
    character = first_difference(left, right)
    return [
        f"the canonical bytes part at byte {at}:",
        *_pair(_window(left, character), _window(right, character)),
    ]


def _texts(expected: str, observed: str) -> list[str]:
    are_hex = bool(_HEX.fullmatch(expected) and _HEX.fullmatch(observed))
    # If two hex texts differ in their digits, point at that and not at their letter case.
    any_case = are_hex and expected.lower() != observed.lower()
    at = first_difference(*(side.lower() if any_case else side for side in (expected, observed)))
    lines = _pair(*(_window(side, at, quoted=True) for side in (expected, observed)))
    here = expected[at : at + 1], observed[at : at + 1]
    if max(len(expected), len(observed)) < 16 and "".join(here).isascii():
        return lines
    if are_hex:
        unit, per, which = "byte", 2, ""
    else:
        unit, per = "character", 1
        # Characters that look alike, or are invisible, can be told apart only by their numbers.
        points = (f"U+{ord(character):04X}" if character else "the end" for character in here)
        which = "" if "".join(here).isascii() else f" ({' against '.join(points)})"
    note = f"first difference at {unit} {at // per}{which}"
    if len(expected) != len(observed):
        note += f"; {len(expected) // per} {unit}s expected, {len(observed) // per} observed"
    before = _window(expected[:at], at, quoted=True)
    column = len("expected: ") + len(one_line(before)) - 1
    return [*lines, f"{' ' * column}^ {note}" if before.isascii() else note]


def _window(text: str, at: int, quoted: bool = False) -> str:
    start = max(0, at - _BEFORE) // 2 * 2  # An even position keeps hex in whole bytes.
    end = max(at + _AFTER, _BEFORE + _AFTER) // 2 * 2
    shown = dumps(text[start:end]).decode() if quoted else text[start:end]
    return "..." * (start > 0) + shown + "..." * (end < len(text))


def _pair(expected: str, observed: str) -> list[str]:
    return [f"expected: {one_line(expected)}", f"observed: {one_line(observed)}"]
