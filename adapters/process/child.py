"""One child process, with all that it starts. Nothing that it does can block the run."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

from ...base.secrets import SECRETS
from .pipes import DRAIN_SECONDS, POLL_SECONDS, Pipes, PolledPipes, ThreadedPipes
from .record import ProcessRecord

# This many bytes are kept of the start of standard error, and as many of its end.
_STDERR_KEPT = 1 << 15
_GRACE_SECONDS = 0.05
_HALF_A_WORD, _HALF_A_WORD_AT_END = re.compile(rb"\A\S{0,200}"), re.compile(rb"\S{0,200}\Z")
_SECONDS_TO_STOP = 2
# The pipe that this reads ends when vecrun does, even if vecrun is killed.
_WATCHDOG = f'read _; kill -TERM "-$0"; sleep {_SECONDS_TO_STOP}; kill -KILL "-$0"'


class Child:
    def __init__(
        self,
        record: ProcessRecord,
        environment: dict[str, str],
        ended: Callable[["Child"], None],
        keep_patterns: Sequence[str] = (),
        is_service: bool = False,
        is_one_shot: bool = False,
    ) -> None:
        """Standard error is capped, but the first match of each of `keep_patterns` is kept."""
        self._log = _CappedLog(keep_patterns)
        self.record, self._ended = record, ended
        self._began = time.monotonic()
        self._tree = _ProcessTree(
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
        self._looked_at: float | None = None
        self._grace_ends: float | None = None
        self._drained_by = 0.0
        """Once it has died, until when the rest of its output is awaited."""
        self._at_end = self.is_finished = False
        self._pipes: Pipes = (
            ThreadedPipes(self._process, self._log.add)
            if is_service or sys.platform == "win32"
            else PolledPipes(self._process, self._log.add, is_one_shot)
        )

    def send(self, data: bytes) -> None:
        """Queue data for its standard input."""
        self._pipes.send(data)

    def end_input(self) -> None:
        self._pipes.end_input()

    def read(self, deadline: float, pause: float = 0.0) -> bytes | None:
        """More of its standard output: empty at the end, None once it is overdue.

        Waking for each small reply would cost more than the reply. They gather for `pause` seconds.
        """
        while not self._at_end:
            if self._is_overdue(max(deadline, self._drained_by)):
                return None
            if (block := self._pipes.read(pause)) is not None:
                self._at_end = not block
                return block
            if self._process.poll() is not None:
                self._drained_by = self._drained_by or time.monotonic() + DRAIN_SECONDS
                self._tree.kill()
                self._at_end = time.monotonic() > self._drained_by
        return b""

    def _is_overdue(self, deadline: float) -> bool:
        """Whether the deadline has passed, and then a short grace.

        If vecrun itself was held up, the child may have been waiting at a full pipe. The grace is
        then as long as that delay, up to one more time-out.
        """
        now = time.monotonic()
        delay, self._looked_at = now - (self._looked_at or now), now
        if now <= deadline:
            self._grace_ends = None
        elif self._grace_ends is None:
            self._grace_ends = now + max(_GRACE_SECONDS, min(delay, self.record.timeout))
        return self._grace_ends is not None and now >= self._grace_ends

    def read_to_end(self, most: int, work_done: bool = True) -> bytes:
        """End its input, and let it run to its end. Returns at most `most` + 1 bytes of output."""
        self.end_input()
        deadline, printed = time.monotonic() + self.record.timeout, bytearray()
        while block := self.read(deadline):
            printed += block
            if len(printed) > most:
                break
        self.record.timed_out = len(printed) <= most and (
            block is None or not self._ends_by(deadline)
        )
        self.finish(work_done)
        return bytes(printed[: most + 1])

    def read_last(self, most: int) -> bytes:
        """As `read_to_end`, for a process that may print any amount: only the end is returned."""
        self.end_input()
        deadline, printed = time.monotonic() + self.record.timeout, b""
        while block := self.read(deadline):
            printed = (printed + block)[-most:]
        self.record.timed_out = block is None or not self._ends_by(deadline)
        self.finish(work_done=True)
        return printed

    def _ends_by(self, deadline: float) -> bool:
        self._pipes.serve_the_rest(deadline)
        return self.wait(deadline)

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
        self._pipes.close()
        self._at_end = self.is_finished = True
        self.record.exit_status = self._process.returncode
        self.record.seconds = time.monotonic() - self._began
        self.record.stderr = self._log.text()
        self._ended(self)
        return self.record


class _CappedLog:
    """The start and the end of standard error, and the first match of each pattern between them."""

    def __init__(self, keep_patterns: Sequence[str]) -> None:
        self._keep_patterns = keep_patterns
        self._kept_matches: dict[str, str] = {}
        self._start = self._end = b""
        self._size = 0

    def add(self, block: bytes) -> None:
        room = _STDERR_KEPT - len(self._start)
        self._start += block[:room]
        self._end += block[room:]
        self._size += len(block)
        # Each cut searches the text, so it waits until plenty has gathered.
        if len(self._end) > 4 * _STDERR_KEPT:
            self._end = self._cut(self._end)

    def _cut(self, later_stderr: bytes) -> bytes:
        """Keep only the end of the text, after saving the matches of `keep_patterns` in it."""
        if len(later_stderr) > _STDERR_KEPT:
            text = (self._start + later_stderr).decode(errors="backslashreplace")
            for pattern in self._keep_patterns:
                if pattern not in self._kept_matches and (
                    found := re.search(pattern, text, re.MULTILINE)
                ):
                    self._kept_matches[pattern] = f"{found[0][:_STDERR_KEPT]}\n"
        return later_stderr[-_STDERR_KEPT:]

    def text(self) -> str:
        start, end = self._start, self._cut(self._end)
        if (left_out := self._size - len(start) - len(end)) > 0:
            # A word that was cut in two may be a secret, whose halves would not be recognised.
            start, end = _HALF_A_WORD_AT_END.sub(b"", start), _HALF_A_WORD.sub(b"", end)
            kept = "".join(self._kept_matches.copy().values())
            start += f"\n[capture is capped: {left_out} bytes left out]\n{kept}".encode()
        return SECRETS.blank(start + end).decode(errors="backslashreplace")


class _ProcessGroup:
    """A new process in a group of its own. `options` are those of `subprocess.Popen`."""

    def __init__(self, words: list[str], is_service: bool, **options: Any) -> None:
        """A service does not end with its input as an adapter does, so it gets a watchdog."""
        process: Any = subprocess.Popen(words, start_new_session=True, **options)
        self.process: subprocess.Popen[bytes] = process
        self._watchdog = None
        if is_service:
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", _WATCHDOG, str(self.process.pid)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def kill(self) -> None:
        """A service is first asked to stop, so that it can remove what it has set up."""
        if watchdog := self._watchdog:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(self.process.pid, signal.SIGTERM)
                self.process.wait(_SECONDS_TO_STOP)
        with contextlib.suppress(OSError):
            os.killpg(self.process.pid, signal.SIGKILL)
        if watchdog:
            self._watchdog = None
            with watchdog:
                watchdog.kill()


if sys.platform == "win32":
    from .windows_job import WindowsJob as _ProcessTree
else:
    _ProcessTree = _ProcessGroup
