"""A child's pipes, each served by a thread of its own. This works on every system."""

import contextlib
import os
import queue
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO

BLOCK_BYTES = 1 << 19
POLL_SECONDS = 0.05
DRAIN_SECONDS = 1  # A grandchild that holds the pipes can delay the end for this long.
_MOST_QUEUED_BLOCKS = 32


def _serve(work: Callable[[int], None], pipe: IO[bytes] | None) -> threading.Thread:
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
        self._thread = _serve(self._read, process.stderr or process.stdout)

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


class ThreadedPipes:
    """Without a pipe for standard error, standard output is the process's log."""

    def __init__(self, process: subprocess.Popen[bytes], keep_log: Callable[[bytes], None]) -> None:
        self._to_write: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._printed: queue.Queue[bytes] = queue.Queue(_MOST_QUEUED_BLOCKS)
        self._abandoned, self._pause = False, 0.0
        _serve(self._write, process.stdin)
        if process.stderr:
            _serve(self._read, process.stdout)
        self._log = LogReader(process, keep_log)

    def _write(self, pipe: int) -> None:
        while (data := self._to_write.get()) is not None:
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(pipe, rest) :]

    def _read(self, pipe: int) -> None:
        while not self._abandoned:
            self._printed.put(block := os.read(pipe, BLOCK_BYTES))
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
        with contextlib.suppress(queue.Empty):
            while True:  # This frees the reading thread if it waits for room in the queue.
                self._printed.get_nowait()
