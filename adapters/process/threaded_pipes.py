"""A child's pipes, each served by a thread of its own. This works on every system."""

import os
import queue
import subprocess
import time
from collections.abc import Callable

from .pipes import BLOCK_BYTES, POLL_SECONDS, LogReader, serve_in_a_thread

_MOST_QUEUED_BLOCKS = 32
_SECONDS_FOR_ROOM = 0.005


class ThreadedPipes:
    """Without a pipe for standard error, standard output is the process's log."""

    def __init__(self, process: subprocess.Popen[bytes], keep_log: Callable[[bytes], None]) -> None:
        self._to_write: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # Ctrl-C can leave a bounded `Queue` locked, but not a simple one.
        self._printed: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._abandoned, self._pause = False, 0.0
        serve_in_a_thread(self._write, process.stdin)
        if process.stderr:
            serve_in_a_thread(self._read, process.stdout)
        self._log = LogReader(process, keep_log)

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
