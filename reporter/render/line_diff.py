"""Two texts of several lines, as a diff."""

import difflib
import itertools

from ...base.text import unhidden
from .excerpts import Room, first_difference, shortened

_END = "\n"
_CONTEXT = 2
_MOST_LINES_COMPARED = 300
"""difflib can take quadratic time, so it sees only this many lines from the first difference on."""


def has_lines(text: str) -> bool:
    return "\n" in text.rstrip("\n")


def line_diff(expected: str, observed: str, room: Room) -> list[str]:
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
