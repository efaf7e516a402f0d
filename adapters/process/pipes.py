"""Two ways to serve a child's pipes: by polling them, or with a thread for each."""

import contextlib
import os
import queue
import select
import subprocess
import sys
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from typing import IO, Protocol

POLL_SECONDS = 0.05
DRAIN_SECONDS = 1  # A grandchild that holds the pipes can delay the end for this long.
_BLOCK_BYTES = 1 << 19
_SMALLEST_PIPE_BYTES = 1 << 14
_SHORTEST_PAUSE_SECONDS = 0.001  # `poll` counts in milliseconds.
_MOST_QUEUED_BLOCKS = 32
_SECONDS_FOR_ROOM = 0.005


class Pipes(Protocol):
    def send(self, data: bytes) -> None: ...

    def end_input(self) -> None: ...

    def read(self, pause: float) -> bytes | None:
        """More of standard output: empty at its end, None if none came within a moment."""

    def serve_the_rest(self, deadline: float) -> None:
        """Go on with the input and the log, for a process that outlives its standard output."""

    def close(self) -> None:
        """Take the end of the log of a process that has been stopped."""


class PolledPipes:
    """Pipes that are served by the thread that waits for the output. Windows cannot poll a pipe.

    Each thread that wakes must take Python's lock from the main one, which slows the whole run.
    A one-shot process is read from its start to its end, so even its log needs no thread.
    """

    def __init__(
        self, process: subprocess.Popen[bytes], keep_log: Callable[[bytes], None], is_one_shot: bool
    ) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._keep_log = process, keep_log
        self._stdin, self._output = process.stdin, process.stdout.fileno()
        self._unsent: deque[memoryview] = deque()
        self._input_ends = self._was_full = False
        os.set_blocking(self._stdin.fileno(), False)
        self._log_reader = None if is_one_shot else _LogReader(process, keep_log)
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
            return min(fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _BLOCK_BYTES) for pipe in pipes)
    return _SMALLEST_PIPE_BYTES


def _close(pipes: list[IO[bytes]]) -> None:
    for pipe in pipes:
        pipe.close()


class ThreadedPipes:
    """Pipes that are each served by a thread of their own. This works on every system.

    Without a pipe for standard error, standard output is the process's log.
    """

    def __init__(self, process: subprocess.Popen[bytes], keep_log: Callable[[bytes], None]) -> None:
        self._to_write: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # Ctrl-C can leave a bounded `Queue` locked, but not a simple one.
        self._printed: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._abandoned, self._pause = False, 0.0
        _serve_in_a_thread(self._write, process.stdin)
        if process.stderr:
            _serve_in_a_thread(self._read, process.stdout)
        self._log = _LogReader(process, keep_log)

    def _write(self, pipe: int) -> None:
        while (data := self._to_write.get()) is not None:
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(pipe, rest) :]

    def _read(self, pipe: int) -> None:
        while not self._abandoned:
            if self._printed.qsize() >= _MOST_QUEUED_BLOCKS:
                time.sleep(_SECONDS_FOR_ROOM)
                continue
            self._printed.put(block := os.read(pipe, _BLOCK_BYTES))
            if not block:
                return
            if self._pause and len(block) < 1024:  # Such a pipe may hold as little as 4 KiB.
                time.sleep(self._pause)

    def send(self, data: bytes) -> None:
        self._to_write.put(data)

    def end_input(self) -> None:
        self._to_write.put(None)

    def read(self, pause: float) -> bytes | None:
        self._pause = pause
        try:
            return self._printed.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return None

    def serve_the_rest(self, deadline: float) -> None:
        """The threads do so already."""

    def close(self) -> None:
        self.end_input()
        self._log.close()
        self._abandoned = True


def _serve_in_a_thread(work: Callable[[int], None], pipe: IO[bytes] | None) -> threading.Thread:
    def serve() -> None:
        assert pipe
        with contextlib.suppress(OSError), pipe:
            work(pipe.fileno())

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    return thread


class _LogReader:
    """Hands on all that a process logs, even while nobody waits for its replies."""

    def __init__(self, process: subprocess.Popen[bytes], keep: Callable[[bytes], None]) -> None:
        self._process, self._keep, self._abandoned = process, keep, False
        self._thread = _serve_in_a_thread(self._read, process.stderr or process.stdout)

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
