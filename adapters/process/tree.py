"""A new process with all that it starts: a process group or, on Windows, a job object."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import Any, Protocol

_SECONDS_TO_STOP = 2
# The pipe that this reads ends when vecrun does, even if vecrun is killed.
_WATCHDOG = f'read _; kill -TERM "-$0"; sleep {_SECONDS_TO_STOP}; kill -KILL "-$0"'


class ProcessTree(Protocol):
    process: subprocess.Popen[bytes]

    def kill(self) -> None: ...


class _ProcessGroup:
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


def start_tree(words: list[str], is_service: bool, **options: Any) -> ProcessTree:
    """`options` are those of `subprocess.Popen`."""
    if sys.platform == "win32":
        from .windows_job import WindowsJob

        return WindowsJob(words, **options)
    return _ProcessGroup(words, is_service, **options)
