"""A child's pipes, served by the thread that waits for its output. Windows cannot poll a pipe.

Each thread that wakes must take Python's lock from the main one, which slows the whole run.
"""

import contextlib
import os
import select
import subprocess
import sys
import time
import weakref
from collections import deque
from collections.abc import Callable
from typing import IO

from .pipes import BLOCK_BYTES, DRAIN_SECONDS, POLL_SECONDS, LogReader

_SMALLEST_PIPE_BYTES = 1 << 14
_SHORTEST_PAUSE_SECONDS = 0.001  # `poll` counts in milliseconds.


class PolledPipes:
    """A one-shot process is read from its start to its end, so even its log needs no thread."""

    def __init__(
        self, process: subprocess.Popen[bytes], keep_log: Callable[[bytes], None], is_one_shot: bool
    ) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._keep_log = process, keep_log
        self._stdin, self._output = process.stdin, process.stdout.fileno()
        self._unsent: deque[memoryview] = deque()
        self._input_ends = self._was_full = False
        os.set_blocking(self._stdin.fileno(), False)
        self._log_reader = None if is_one_shot else LogReader(process, keep_log)
        self._log = process.stderr.fileno() if is_one_shot else None
        self._room = _SMALLEST_PIPE_BYTES if is_one_shot else _widen(self._stdin, process.stdout)
        self._most_read = max(self._room, 1 << 16)
        own = [process.stdin, process.stdout, *[process.stderr] * is_one_shot]
        self._close_pipes = weakref.finalize(self, _close, own)

    def send(self, data: bytes) -> None:
        self._unsent.append(memoryview(data))
        self._write()

    def end_input(self) -> None:
        self._input_ends = True
        self._write()

    def _write(self) -> None:
        unsent = self._unsent
        try:
            while unsent:
                if rest := unsent[0][os.write(self._stdin.fileno(), unsent[0]) :]:
                    unsent[0] = rest
                    return
                unsent.popleft()
        except BlockingIOError:
            return
        except (OSError, ValueError):  # The child need not read all of its input.
            unsent.clear()
        if self._input_ends:
            self._stdin.close()

    def read(self, pause: float) -> bytes | None:
        if pause >= _SHORTEST_PAUSE_SECONDS and not self._was_full:
            self._serve(pause)
        until = time.monotonic() + POLL_SECONDS
        while not self._serve(POLL_SECONDS, self._output):
            if time.monotonic() >= until:
                # A grandchild can keep the pipe open after the child has died.
                if self._process.poll() is None:
                    return None
                if not self._serve(0, self._output):
                    return b""
        block = os.read(self._output, self._most_read)
        self._was_full = len(block) > 0.75 * self._room
        return block

    def _serve(self, seconds: float, awaited: int | None = None) -> bool:
        """Serve the input and the log once, and say whether the awaited pipe can be read."""
        pipes = select.poll()
        for pipe in (awaited, self._log):
            if pipe is not None:
                pipes.register(pipe, select.POLLIN)
        if self._unsent:
            pipes.register(self._stdin, select.POLLOUT)
        ready = dict(pipes.poll(1000 * seconds))
        if self._unsent and self._stdin.fileno() in ready:
            self._write()
        if self._log is not None and self._log in ready:
            if block := os.read(self._log, 1 << 16):
                self._keep_log(block)
            else:
                self._log = None
        return awaited in ready

    def serve_the_rest(self, deadline: float) -> None:
        while (self._unsent or self._log is not None) and time.monotonic() < deadline:
            if self._process.poll() is not None:
                return
            self._serve(POLL_SECONDS)

    def close(self) -> None:
        self._unsent.clear()
        drained_by = time.monotonic() + DRAIN_SECONDS
        while self._log is not None and self._serve(0, self._log):
            if time.monotonic() > drained_by:
                break
        if self._log_reader:
            self._log_reader.close()
        self._log = None
        self._close_pipes()


def _widen(*pipes: IO[bytes]) -> int:
    """Let whole batches wait in the pipes, where the system allows it. Returns their size."""
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError):
            return min(fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, BLOCK_BYTES) for pipe in pipes)
    return _SMALLEST_PIPE_BYTES


def _close(pipes: list[IO[bytes]]) -> None:
    for pipe in pipes:
        pipe.close()
