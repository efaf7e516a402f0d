"""The process's main loop. Its one argument is a JSON object of settings."""

from __future__ import annotations

import atexit
import io
import json
import os
import sys
from json.encoder import encode_basestring_ascii as quoted

from .concurrency import UNCAUGHT
from .encoding import member, without_limits
from .function import Function
from .importing import folders_for, list_modules, put_first

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

_MOST_PRINTED = 4096
"""A reply carries about this many bytes of the end of what its call printed."""


class Console(io.BufferedWriter):
    """Standard error. It remembers what a call printed, and where it asked for a debugger."""

    def __init__(self) -> None:
        super().__init__(io.FileIO(2, "w", closefd=False))
        self.printed = bytearray()
        self.breakpoint: str | None = None
        self._encoding = sys.stderr.encoding
        self._text: Any = io.TextIOWrapper(
            self, self._encoding, "backslashreplace", line_buffering=True, write_through=True
        )
        self._text.mode = "w"  # Python's own streams have this, and some libraries read it.
        sys.stdout = sys.stderr = self._text
        if not os.environ.get("PYTHONBREAKPOINT"):
            sys.breakpointhook = self._note_breakpoint

    def write(self, data: Any, /) -> int:
        size = super().write(data)
        self.printed += data
        if len(self.printed) > 2 * _MOST_PRINTED:
            del self.printed[:-_MOST_PRINTED]
        return size

    def _note_breakpoint(self, *_: Any, **__: Any) -> None:
        """This raises nothing, because the library could catch it and then seem to reject."""
        frame = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
        if self.breakpoint is None:
            self.breakpoint = f"{frame.f_code.co_filename}:{frame.f_lineno}"

    def added_to(self, reply: str) -> str:
        """The reply with all that was remembered, which is then forgotten."""
        printed = quoted(self.printed.decode(self._encoding, "backslashreplace"))
        reply = member("breakpoint", self.breakpoint) if self.breakpoint else reply
        self.printed.clear()
        self.breakpoint = None
        return f'{reply[:-1]},"printed":{printed}}}'


def start_measuring(settings: dict[str, Any] | None) -> Callable[[bool], None]:
    """Measure coverage if vecrun itself is being measured. Returns what saves the data."""
    if not settings:
        return lambda _at_end: None
    from .measuring import measure_this_process

    return measure_this_process(settings)


def batches(channel: int) -> Iterator[list[dict[str, Any]]]:
    """The requests, as many at a time as have arrived."""
    unfinished: list[bytes] = []
    while block := os.read(channel, 1 << 15):
        lines, newline, rest = block.rpartition(b"\n")
        if newline:
            lines = b"".join([*unfinished, lines])
            unfinished = []
            yield without_limits(json.loads, b"[" + lines.replace(b"\n", b",") + b"]")
        unfinished.append(rest)


def main() -> None:
    # The protocol moves to descriptors of its own; what the library prints goes to stderr.
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    console = Console()
    settings = json.loads(sys.argv.pop())
    save_coverage = start_measuring(settings["coverage"])
    put_first([*map(os.path.abspath, folders_for(settings))], settings["target"])

    def send(data: bytes) -> None:
        while data:
            data = data[os.write(outgoing, data) :]

    UNCAUGHT.__enter__()
    library = None
    if "mutate" in settings:
        from .mutating import supervise

        library = supervise(settings, incoming, outgoing)
    function = Function(settings, library and library.code_of)
    if console.breakpoint:
        sys.exit(f"it reached a breakpoint at {console.breakpoint}; --in-process stops there")
    console.printed.clear()
    list_modules(settings["module_list"], function.module)
    send(json.dumps(function.greeting()).encode() + b"\n")
    reply = library.watching(function.reply) if library else function.reply
    printed, write = console.printed, os.write
    for requests in batches(incoming):
        for request in requests:
            text = reply(request)
            if printed or console.breakpoint:
                text = console.added_to(text)
            line = f'{{"id":{request["id"]},{text}\n'.encode()
            if (written := write(outgoing, line)) < len(line):
                send(line[written:])
        save_coverage(False)
    list_modules(settings["module_list"], function.module)
    UNCAUGHT.wait_for_threads()
    getattr(atexit, "_run_exitfuncs")()  # noqa: B009
    for error in UNCAUGHT.errors:
        sys.excepthook(type(error), error, error.__traceback__)
    save_coverage(True)
    sys.stderr.flush()
    # A thread that the library left running must not keep the run waiting.
    os._exit(1 if UNCAUGHT.errors else 0)
