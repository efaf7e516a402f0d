"""A child that gets one input and is read to its end, with no threads of its own."""

import contextlib
import os
import select
import sys
import time

from .child import DRAIN_SECONDS, POLL_SECONDS, Child

_BLOCK_BYTES = 1 << 16


class _OneShot(Child):
    """Starting three threads would take longer than all the work of a small program."""

    def _serve_pipes(self, is_service: bool) -> None:
        self._unsent = memoryview(b"")
        self._output = bytearray()
        self._pipes = select.poll()
        self._open: set[int] = set()

    def send(self, data: bytes, replies: int = 0, seconds_each: float = 0.0) -> None:
        self._unsent = memoryview(data)

    def read_to_end(self, most: int, work_done: bool = True) -> bytes:
        process, deadline = self._process, time.monotonic() + self.record.timeout
        assert process.stdin and process.stdout and process.stderr
        with process.stdin, process.stdout, process.stderr:
            os.set_blocking(process.stdin.fileno(), False)
            self._open = {pipe.fileno() for pipe in (process.stdin, process.stdout, process.stderr)}
            for pipe in self._open:
                is_input = pipe == process.stdin.fileno()
                self._pipes.register(pipe, select.POLLOUT if is_input else select.POLLIN)
            while self._open and len(self._output) <= most and time.monotonic() < deadline:
                # A grandchild can keep the pipes open after the child has died.
                is_idle = not self._serve_once(POLL_SECONDS)
                if (is_idle or process.stdout.fileno() not in self._open) and (
                    process.poll() is not None
                ):
                    break
            self.record.timed_out = len(self._output) <= most and not self.wait(deadline)
            has_ended = process.poll() is not None
            drained_by = time.monotonic() + DRAIN_SECONDS
            if has_ended and self._open:
                self._tree.kill()
            while has_ended and len(self._output) <= most and self._serve_once(0):
                if time.monotonic() > drained_by:
                    break
            self.finish(work_done)
        return bytes(self._output[: most + 1])

    def _serve_once(self, seconds: float) -> bool:
        """Serve each pipe that gets ready within this time, and say whether one did."""
        stdin, stdout = self._process.stdin, self._process.stdout
        assert stdin and stdout
        ready = self._pipes.poll(1000 * seconds)
        for pipe, _ in ready:
            if is_input := not stdin.closed and pipe == stdin.fileno():
                goes_on = self._write_some(pipe)
            elif goes_on := bool(block := os.read(pipe, _BLOCK_BYTES)):
                (self._output.extend if pipe == stdout.fileno() else self._keep_stderr)(block)
            if not goes_on:
                self._pipes.unregister(pipe)
                self._open.remove(pipe)
                if is_input:
                    stdin.close()
        return bool(ready)

    def _write_some(self, pipe: int) -> bool:
        """Whether more is left to write. The child need not read all of its input."""
        try:
            with contextlib.suppress(BlockingIOError):
                self._unsent = self._unsent[os.write(pipe, self._unsent) :]
        except OSError:
            return False
        return bool(self._unsent)


OneShot = Child if sys.platform == "win32" else _OneShot  # Windows cannot poll a pipe.
