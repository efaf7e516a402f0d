"""The process's main loop. Its one argument is a JSON object of settings."""

from __future__ import annotations

import atexit
import json
import os
import sys

from .console import Console
from .encoding import without_limits
from .function import Function
from .importing import folders_for, list_modules, put_first
from .uncaught import UNCAUGHT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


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
    function = Function(settings)
    if console.breakpoint:
        sys.exit(f"it reached a breakpoint at {console.breakpoint}; --in-process stops there")
    console.printed.clear()
    list_modules(settings["module_list"], function.module)
    send(json.dumps(function.greeting()).encode() + b"\n")
    reply, printed, write = function.reply, console.printed, os.write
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
