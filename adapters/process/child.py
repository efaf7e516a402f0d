"""One child process. Threads serve its pipes, so that nothing it does can block the run."""

import contextlib
import os
import queue
import re
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO

from ..secrets import Secrets
from .record import ProcessRecord
from .tree import start_tree

_BLOCK_BYTES = 1 << 18
# This many bytes are kept of the start of standard error, and as many of its end.
_STDERR_KEPT = 1 << 15
_MOST_QUEUED_BLOCKS = 32
POLL_SECONDS = 0.05
_REPLIES_TO_GATHER, _LONGEST_PAUSE_SECONDS = 64, 0.02
DRAIN_SECONDS = 1  # A grandchild that holds the pipes can delay the end for this long.


class Child:
    def __init__(
        self,
        record: ProcessRecord,
        environment: dict[str, str],
        ended: Callable[["Child"], None],
        keep_patterns: Sequence[str] = (),
        secrets: Secrets | None = None,
        is_service: bool = False,
    ) -> None:
        """Standard error is capped, but the first match of each of `keep_patterns` is kept."""
        self._keep_patterns, self._secrets = keep_patterns, secrets or Secrets()
        self._kept_matches: dict[str, str] = {}
        self.record, self._ended = record, ended
        self._began = time.monotonic()
        self._tree = start_tree(
            [record.executable or record.command[0], *record.command[1:]],
            is_service,
            cwd=record.cwd,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if is_service else subprocess.PIPE,
            bufsize=0,
        )
        self._process = self._tree.process
        self._to_write: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._printed: queue.Queue[bytes] = queue.Queue(_MOST_QUEUED_BLOCKS)
        self._stderr_start = self._stderr_end = b""
        self._stderr_size = self._late_blocks = 0
        self._died_at: float | None = None
        self._at_end = self._abandoned = self.is_finished = False
        self._lines_due, self._seconds_each = 0, 0.0
        self._stderr_reader: threading.Thread | None = None
        self._serve_pipes(is_service)

    def _serve_pipes(self, is_service: bool) -> None:
        self._serve(self._write, self._process.stdin)
        if not is_service:
            self._serve(self._read, self._process.stdout)
        log = self._process.stdout if is_service else self._process.stderr
        self._stderr_reader = self._serve(self._read_stderr, log)

    def _serve(self, work: Callable[[int], None], pipe: IO[bytes] | None) -> threading.Thread:
        def serve() -> None:
            assert pipe
            with contextlib.suppress(OSError), pipe:
                work(pipe.fileno())

        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        return thread

    def _write(self, pipe: int) -> None:
        while (data := self._to_write.get()) is not None:
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(pipe, rest) :]

    def _next_block(self, pipe: int) -> bytes:
        """Read from the pipe.

        Returns no bytes at its end, or once the child has died. A grandchild can keep the pipe open
        after that, so the end alone is not enough.
        """
        if sys.platform != "win32":
            readable = select.poll()
            readable.register(pipe, select.POLLIN)
            while not readable.poll(1000 * POLL_SECONDS):
                if self._process.poll() is not None and not readable.poll(0):
                    return b""
        return os.read(pipe, _BLOCK_BYTES)

    def _read(self, pipe: int) -> None:
        while not self._abandoned:
            block = self._next_block(pipe)
            if not block:
                self._printed.put(block)
                return
            # Waking for each small reply would cost more than the reply, so let some gather.
            self._lines_due -= block.count(b"\n")
            replies = min(self._lines_due / 2, _REPLIES_TO_GATHER)
            pause = min(replies * self._seconds_each, _LONGEST_PAUSE_SECONDS)
            self._printed.put(block)
            if pause > 0 and len(block) < 1 << 15:
                time.sleep(pause)

    def _read_stderr(self, pipe: int) -> None:
        while not self._abandoned and (block := self._next_block(pipe)):
            self._keep_stderr(block)

    def _keep_stderr(self, block: bytes) -> None:
        room = _STDERR_KEPT - len(self._stderr_start)
        self._stderr_start += block[:room]
        self._stderr_end += block[room:]
        self._stderr_size += len(block)
        # Each cut searches the text, so it waits until plenty has gathered.
        if len(self._stderr_end) > 4 * _STDERR_KEPT:
            self._stderr_end = self._cut(self._stderr_end)

    def _cut(self, later_stderr: bytes) -> bytes:
        """Keep only the end of the text, after saving the matches of `keep_patterns` in it."""
        if len(later_stderr) > _STDERR_KEPT:
            text = (self._stderr_start + later_stderr).decode(errors="backslashreplace")
            for pattern in self._keep_patterns:
                if pattern not in self._kept_matches and (
                    found := re.search(pattern, text, re.MULTILINE)
                ):
                    self._kept_matches[pattern] = f"{found[0][:_STDERR_KEPT]}\n"
        return later_stderr[-_STDERR_KEPT:]

    def send(self, data: bytes, replies: int = 0, seconds_each: float = 0.0) -> None:
        """Queue data for its standard input. The two estimates set how often replies are read."""
        self._lines_due, self._seconds_each = replies, seconds_each
        self._to_write.put(data)

    def end_input(self) -> None:
        self._to_write.put(None)

    def read(self, deadline: float) -> bytes | None:
        """More of its standard output: empty at the end, None once the deadline has passed."""
        while not self._at_end:
            # Read once more after the deadline, because vecrun itself may have been the slow one.
            late = time.monotonic() > deadline
            try:
                block = self._printed.get(timeout=POLL_SECONDS)
            except queue.Empty:
                if self._process.poll() is None:
                    if late:
                        return None
                    continue
                self._died_at = self._died_at or time.monotonic()
                self._tree.kill()
                self._at_end = time.monotonic() - self._died_at > DRAIN_SECONDS
                continue
            self._at_end = not block
            self._late_blocks = self._late_blocks + 1 if late else 0
            return block if self._late_blocks <= _MOST_QUEUED_BLOCKS else None
        return b""

    def read_to_end(self, most: int, work_done: bool = True) -> bytes:
        """End its input, and let it run to its end. Returns at most `most` + 1 bytes of output."""
        self.end_input()
        deadline, printed = time.monotonic() + self.record.timeout, bytearray()
        while (block := self.read(deadline)) and len(printed) <= most:
            printed += block
        self.record.timed_out = len(printed) <= most and (block is None or not self.wait(deadline))
        self.finish(work_done)
        return bytes(printed[: most + 1])

    def read_last(self, most: int) -> bytes:
        """As `read_to_end`, for a process that may print any amount: only the end is returned."""
        self.end_input()
        deadline, printed = time.monotonic() + self.record.timeout, b""
        while block := self.read(deadline):
            printed = (printed + block)[-most:]
        self.record.timed_out = block is None or not self.wait(deadline)
        self.finish(work_done=True)
        return printed

    def wait(self, deadline: float) -> bool:
        try:
            self._process.wait(max(deadline - time.monotonic(), POLL_SECONDS))
        except subprocess.TimeoutExpired:
            return False
        return True

    def kill(self) -> None:
        self._tree.kill()
        self.wait(time.monotonic() + 5)

    def finish(self, work_done: bool = False) -> ProcessRecord:
        """Leave nothing of it running, and complete its record."""
        if self._process.poll() is not None:
            self.record.ending = "finished" if work_done else "died"
        self.kill()
        self.end_input()
        if self._stderr_reader:
            self._stderr_reader.join(DRAIN_SECONDS)
        self._abandoned = self.is_finished = True
        with contextlib.suppress(queue.Empty):
            while True:  # This frees the reading thread if it waits for room in the queue.
                self._printed.get_nowait()
        self.record.exit_status = self._process.returncode
        self.record.seconds = time.monotonic() - self._began
        end = self._cut(self._stderr_end)
        left_out = self._stderr_size - len(self._stderr_start) - len(end)
        kept = "".join(self._kept_matches.copy().values())
        gap = f"\n[capture is capped: {left_out} bytes left out]\n{kept}" if left_out > 0 else ""
        captured = self._secrets.withheld_from(self._stderr_start + gap.encode() + end)
        self.record.stderr = captured.decode(errors="backslashreplace")
        self._ended(self)
        return self.record
