"""What the two ways of serving a child's pipes have in common."""

import contextlib
import os
import select
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Protocol

BLOCK_BYTES = 1 << 19
POLL_SECONDS = 0.05
DRAIN_SECONDS = 1  # A grandchild that holds the pipes can delay the end for this long.


class Pipes(Protocol):
    def send(self, data: bytes) -> None: ...

    def end_input(self) -> None: ...

    def read(self, pause: float) -> bytes | None:
        """More of standard output: empty at its end, None if none came within a moment."""

    def serve_the_rest(self, deadline: float) -> None:
        """Go on with the input and the log, for a process that outlives its standard output."""

    def close(self) -> None:
        """Take the end of the log of a process that has been stopped."""


def serve_in_a_thread(work: Callable[[int], None], pipe: IO[bytes] | None) -> threading.Thread:
    def serve() -> None:
        assert pipe
        with contextlib.suppress(OSError), pipe:
            work(pipe.fileno())

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    return thread


class LogReader:
    """Hands on all that a process logs, even while nobody waits for its replies."""

    def __init__(self, process: subprocess.Popen[bytes], keep: Callable[[bytes], None]) -> None:
        self._process, self._keep, self._abandoned = process, keep, False
        self._thread = serve_in_a_thread(self._read, process.stderr or process.stdout)

    def _read(self, pipe: int) -> None:
        while not self._abandoned and self._has_more(pipe) and (block := os.read(pipe, 1 << 16)):
            self._keep(block)

    def _has_more(self, pipe: int) -> bool:
        """A grandchild can keep the pipe open after the child has died, so its end may not come."""
        if sys.platform != "win32":
            readable = select.poll()
            readable.register(pipe, select.POLLIN)
            while not readable.poll(1000 * POLL_SECONDS):
                if self._process.poll() is not None and not readable.poll(0):
                    return False
        return True

    def close(self) -> None:
        self._thread.join(DRAIN_SECONDS)
        self._abandoned = True
