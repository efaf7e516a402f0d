"""What a process printed, shortened. A stack trace is cut only between two frames."""

import re
from typing import NamedTuple

from ...base.text import cut, tail

_PYTHON_FRAME = re.compile(r'(?:[ |]*\| )?  File ".*", line \d+')
_OTHER_FRAME = re.compile(r"\s+at \S")  # Node, Java and .NET print the innermost frame first.
_LIBRARY = re.compile(
    r"[/\\](?:(?:site|dist)-packages|lib[/\\]python[\d.]+|Lib|node_modules)[/\\]|\"<"
    r"|\bnode:|\bat (?:java|jdk|sun|System)\.|/rustc/"
)
_CARETS = re.compile(r"[ |]*[~^]+\s*$")
_MOST_LINES_READ = 5000


class _Piece(NamedTuple):
    """A frame with its lines of source, or any other line."""

    lines: list[str]
    is_frame: bool

    @property
    def is_users(self) -> bool:
        return self.is_frame and not _LIBRARY.search(self.lines[0])


def printed_lines(text: str, most: int) -> list[str]:
    """About `most` lines, marked as quoted. Without a stack trace, they are the last ones.

    Of a trace, the message, the innermost frame and the user's own frames are kept in any case.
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
