"""Exceptions that no caller can catch, because they end a thread or a task of their own."""

from __future__ import annotations

import sys
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECONDS_FOR_THREADS = 0.5


class Uncaught:
    """Collects them while it is entered. Python itself would only print them."""

    def __init__(self) -> None:
        self.errors: list[BaseException] = []
        self._hooks = threading.excepthook, sys.unraisablehook

    def __enter__(self) -> None:
        self._hooks = threading.excepthook, sys.unraisablehook
        threading.excepthook, sys.unraisablehook = self._in_a_thread, self._unraisable

    def __exit__(self, *_: object) -> None:
        threading.excepthook, sys.unraisablehook = self._hooks

    def _in_a_thread(self, failure: Any) -> None:
        if failure.exc_type is not SystemExit:  # That is how a thread may end itself.
            self.errors.append(failure.exc_value)

    def _unraisable(self, failure: Any) -> None:
        if "in thread" in (failure.err_msg or ""):  # It was started with `_thread`.
            self.errors.append(failure.exc_value)
        else:
            self._hooks[1](failure)

    def in_a_task(self, loop: Any, context: dict[str, Any]) -> None:
        if "exception" in context:
            self.errors.append(context["exception"])
        else:
            loop.default_exception_handler(context)

    def take(self) -> BaseException:
        first = self.errors[0]
        self.errors.clear()
        return first

    def wait_for_threads(self) -> None:
        """A thread may still fail after the last answer, but must not keep the run waiting."""
        deadline = time.monotonic() + _SECONDS_FOR_THREADS
        for thread in threading.enumerate():
            is_pooled = thread.name.startswith(("ThreadPoolExecutor", "asyncio_"))
            if not (thread.daemon or is_pooled or thread is threading.current_thread()):
                thread.join(max(deadline - time.monotonic(), 0))


UNCAUGHT = Uncaught()
