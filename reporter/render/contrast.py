"""Showing how two values differ: one above the other or, for texts of several lines, as a diff."""

import difflib
import itertools
import re
import sys
from typing import Any

from msgspec import UNSET

from ...base.jsontext import dumps, show
from ...base.text import first_difference, one_line, unhidden
from .excerpts import Room, has_lines, shortened

_BEFORE, _AFTER = 32, 48
_END = "\n"
_CONTEXT = 2
_MOST_LINES_COMPARED = 300
"""difflib can take quadratic time, so it sees only this many lines from the first difference on."""
_HEX = re.compile(r"(?:[0-9a-fA-F]{2})*")


def contrast(expected: Any, observed: Any, room: Room) -> list[str]:
    if isinstance(expected, str) and isinstance(observed, str):
        if has_lines(expected) or has_lines(observed):
            return _line_diff(expected, observed, room)
        return _texts(expected, observed)
    if expected is UNSET or observed is UNSET:
        return _pair(show(expected), show(observed))
    return _pair(*_around_difference(dumps(expected).decode(), dumps(observed).decode()))


def is_shown_whole(expected: Any, observed: Any) -> bool:
    """Whether `contrast` leaves out nothing of two values."""
    return all(len(show(side, sys.maxsize)) <= _BEFORE + _AFTER for side in (expected, observed))


def arrow(old: Any, new: Any) -> str:
    """A change of value, on one line."""
    return " -> ".join(_around_difference(show(old, sys.maxsize), show(new, sys.maxsize)))


def _around_difference(left: str, right: str) -> tuple[str, str]:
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


def _line_diff(expected: str, observed: str, room: Room) -> list[str]:
    at = first_difference(expected, observed)
    skipped = max(expected.count("\n", 0, at) - _CONTEXT, 0)
    column = at - expected.rfind("\n", 0, at) - 1
    left, right = (_lines(text, skipped) for text in (expected, observed))
    lines: list[str] = []
    for hunk in difflib.SequenceMatcher(None, left, right).get_grouped_opcodes(_CONTEXT):
        lines += [f"@@ line {skipped + hunk[0][1] + 1}"] * bool(lines or skipped)
        for change, left_start, left_end, right_start, right_end in hunk:
            old, new = left[left_start:left_end], right[right_start:right_end]
            if change == "equal":
                lines += [f"  {shortened(line.removesuffix(_END), room.width)}" for line in old]
            else:
                lines += _changed("-", old, new, room) + _changed("+", new, old, room)
    most = 2 * room.lines
    is_cut = len(lines) > most or _MOST_LINES_COMPARED in (len(left), len(right))
    place = f"line {expected.count(_END, 0, at) + 1}, column {column + 1}"
    heading = f"- expected, + observed; first difference at {place}"
    return [heading, *lines[:most], *["..."] * is_cut]


def _lines(text: str, skipped: int) -> list[str]:
    """With their ends, so that a missing last one is a difference. Only LF ends a line."""
    *whole, last = text.split(_END, skipped + _MOST_LINES_COMPARED)
    lines = [line + _END for line in whole[skipped:]] + [last] * bool(last)
    return lines[:_MOST_LINES_COMPARED]


def _changed(sign: str, own: list[str], others: list[str], room: Room) -> list[str]:
    """One side's lines. They take half of the room at most, so that the other side shows too."""
    shown = own[: max(room.lines - _CONTEXT, 1)]
    pairs = zip(shown, itertools.chain(others, itertools.repeat("")), strict=False)
    rest = [f"{sign} ... {len(own) - len(shown)} more"] * (len(own) > len(shown))
    return [f"{sign} {_changed_line(line, other, room.width)}" for line, other in pairs] + rest


def _changed_line(line: str, other: str, width: int) -> str:
    """Its end is shown where only white space at the end tells it from the other line."""
    if line.rstrip() != other.rstrip() or not other:
        line = line.removesuffix(_END)
    start = 0
    if len(line) > width:
        start = max(first_difference(line, other) - width // 3, 0)
    shown = unhidden(line[start : start + width])[:width]
    return "..." * (start > 0) + shown + "..." * (start + width < len(line))
