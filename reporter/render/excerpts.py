"""A value of any size, as a few lines that can be read."""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...base.errors import counted
from ...base.jsontext import dumps
from ...base.text import unhidden
from ...base.values import children, is_array, is_object

_DEEPEST_LAYOUT = 4
_SMALL = 10
"""Items that take no more characters than this, such as the numbers of a list, stay on one line."""


class Room(NamedTuple):
    """How much of a report one value may take."""

    width: int
    lines: int


LEAST = Room(width=60, lines=3)
BRIEF = Room(width=110, lines=8)
FULL = Room(width=400, lines=30)


def shortened(line: str, width: int) -> str:
    """One line with nothing hidden. If it is too long, its middle is left out."""
    if len(line) <= width and len(shown := unhidden(line)) <= width:
        return shown
    start, end = width - width // 4 - 3, width // 4
    return f"{unhidden(line[:start])[:start]}...{unhidden(line[-end:])[-end:]}"


def value_lines(value: Any, room: Room, fits: int | None = None) -> list[str]:
    """The value as JSON, over several lines where it is longer than `fits`, by default the room.

    A long text that has lines of its own is quoted line by line.
    """
    fits, written = fits or room.width, dumps(value).decode()
    if len(written) <= fits:
        return [shortened(written, room.width)]
    if isinstance(value, str) and "\n" in value.rstrip("\n"):
        return _quoted_lines(value, room)
    for depth in range(_DEEPEST_LAYOUT, 0, -1):
        lines = [*itertools.islice(_laid_out(value, depth, fits), room.lines + 1)]
        if len(lines) <= room.lines:
            return [shortened(line, room.width) for line in lines]
    if not is_object(value):
        return [shortened(written, room.width)]
    # The members of an object are its separate facts, so a long one must not hide the others.
    lines = [*itertools.islice(_laid_out(value, 1, fits), room.lines - 1)]
    rest = f"  ... {counted(len(value) - len(lines) + 1, 'more member')} }}"
    return [*(shortened(line, room.width) for line in lines), rest]


def _laid_out(
    value: Any, depth: int, fits: int, indent: str = "", name: str = "", comma: str = ""
) -> Iterator[str]:
    line = f"{indent}{name}{dumps(value).decode()}{comma}"
    is_worth_breaking = is_object(value) or (is_array(value) and len(line) > _SMALL * len(value))
    if len(line) <= fits or not depth or not is_worth_breaking or not value:
        yield line
        return
    opening, closing = "{}" if is_object(value) else "[]"
    yield f"{indent}{name}{opening}"
    for number, (step, child) in enumerate(children(value), 1):
        label = f"{dumps(step).decode()}: " if isinstance(step, str) else ""
        yield from _laid_out(
            child, depth - 1, fits, f"{indent}  ", label, "," * (number < len(value))
        )
    yield f"{indent}{closing}{comma}"


def _quoted_lines(text: str, room: Room) -> list[str]:
    total = text.count("\n") + (not text.endswith("\n"))
    lines = text.split("\n", room.lines)[: min(total, room.lines)]
    rest = [f"| ... {counted(total - len(lines), 'more line')}"] * (total > len(lines))
    heading = counted(total, "line") + ", with no line end after the last" * (text[-1] != "\n")
    return [heading, *(f"| {shortened(line, room.width)}" for line in lines), *rest]


def text_of_hex(digits: str) -> str | None:
    """Bytes as text, where they are UTF-8 and mostly printable."""
    with contextlib.suppress(ValueError):
        text = bytes.fromhex(digits).decode()
        unprintable = sum(not (c.isprintable() or c in "\r\n\t") for c in text)
        if text and 4 * unprintable <= len(text):
            return text
    return None


def first_difference(left: str, right: str) -> int:
    """The length of the start that two texts share. Whole blocks are compared first, for speed."""
    at, shorter = 0, min(len(left), len(right))
    for step in (4096, 1):
        while at + step <= shorter and left[at : at + step] == right[at : at + step]:
            at += step
    return at
