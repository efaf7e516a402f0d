"""A value of any size, or all that a process printed, as a few lines that can be read."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...base.errors import counted
from ...base.jsontext import dumps
from ...base.text import cut, tail, unhidden
from ...base.values import children, is_array, is_object

_PYTHON_FRAME = re.compile(r'(?:[ |]*\| )?  File ".*", line \d+')
_OTHER_FRAME = re.compile(r"\s+at \S")  # Node, Java and .NET print the innermost frame first.
_LIBRARY = re.compile(
    r"[/\\](?:(?:site|dist)-packages|lib[/\\]python[\d.]+|Lib|node_modules)[/\\]|\"<"
    r"|\bnode:|\bat (?:java|jdk|sun|System)\.|/rustc/"
)
_CARETS = re.compile(r"[ |]*[~^]+\s*$")
_MOST_LINES_READ = 5000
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


def has_lines(text: str) -> bool:
    return "\n" in text.rstrip("\n")


def value_lines(value: Any, room: Room, fits: int | None = None) -> list[str]:
    """The value as JSON, over several lines where it is longer than `fits`, by default the room.

    A long text that has lines of its own is quoted line by line.
    """
    fits, written = fits or room.width, dumps(value).decode()
    if len(written) <= fits:
        return [shortened(written, room.width)]
    if isinstance(value, str) and has_lines(value):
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


class _Piece(NamedTuple):
    """A frame with its lines of source, or any other line."""

    lines: list[str]
    is_frame: bool

    @property
    def is_users(self) -> bool:
        return self.is_frame and not _LIBRARY.search(self.lines[0])


def printed_lines(text: str, most: int) -> list[str]:
    """About `most` lines, marked as quoted. Without a stack trace, they are the last ones.

    A trace is cut only between two frames. Its message, its innermost frame and the user's own
    frames are kept in any case.
    """
    pieces = _pieces(text.rstrip().split("\n")[-_MOST_LINES_READ:])
    if not any(piece.is_frame for piece in pieces):
        return tail(text, most)
    kept = _essential(pieces, most)
    room = most - sum(len(pieces[number].lines) for number in kept)
    for number in sorted(range(len(pieces)), key=lambda n: (pieces[n].is_frame, -n)):
        if number not in kept:
            if (room := room - len(pieces[number].lines)) < 0:
                break
            kept.add(number)
    lines: list[str] = []
    for number, piece in enumerate(pieces):
        if number in kept:
            lines += piece.lines
        elif number == 0 or number - 1 in kept:
            lines.append("...")
    return [f"| {cut(line.rstrip().expandtabs(4), 300)}" for line in lines]


def _pieces(lines: list[str]) -> list[_Piece]:
    pieces: list[_Piece] = []
    source_indent = None
    for line in lines:
        if _PYTHON_FRAME.match(line):
            pieces.append(_Piece([line], True))
            source_indent = line[: line.index("File")] + " "
        elif source_indent and line.startswith(source_indent) and len(pieces[-1].lines) < 4:
            if not _CARETS.match(line):
                pieces[-1].lines.append(line)
        else:
            pieces.append(_Piece([line], bool(_OTHER_FRAME.match(line))))
            source_indent = None
    return pieces


def _essential(pieces: list[_Piece], most: int) -> set[int]:
    frames = [number for number, piece in enumerate(pieces) if piece.is_frame]
    innermost, message = frames[-1], frames[-1] + 1
    if not _PYTHON_FRAME.match(pieces[innermost].lines[0]):
        while innermost and pieces[innermost - 1].is_frame:
            innermost -= 1
        message = innermost - 1
    # A recursion repeats a few frames many times, and each is worth seeing once.
    users = [*{pieces[n].lines[0]: n for n in frames if pieces[n].is_users}.values()]
    half = max(most // 2, 2)
    return {innermost, message, *users[:half], *users[-half:]} & {*range(len(pieces))}
