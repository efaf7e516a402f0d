"""The threads and the tasks of the user's function, and the exceptions that end them."""

from __future__ import annotations

import sys
import threading
import time

from .importing import own_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SECONDS_FOR_THREADS = 0.5


class Uncaught:
    """Exceptions that no caller can catch, because they end a thread or a task of their own.

    It collects them while it is entered. Python itself would only print them.
    """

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


class LoopFault(Exception):
    """The loop did not run the call to its end. That is no exception of the function's."""


class EventLoop:
    """The one event loop of this process, so that what a call leaves on it serves the next."""

    _loop: Any = None

    @classmethod
    def finish(cls, awaitable: Any) -> tuple[Any, BaseException | None]:
        """Its result, or else its exception, with no frame of asyncio's in the traceback."""

        async def outcome() -> tuple[Any, BaseException | None]:
            try:
                return await awaitable, None
            except BaseException as error:
                return None, error

        if cls._loop is None or cls._loop.is_closed():
            cls._loop = cls._find()
            if cls._loop.get_exception_handler() is None:
                cls._loop.set_exception_handler(UNCAUGHT.in_a_task)
        task = cls._loop.create_task(outcome())
        try:
            return cls._loop.run_until_complete(task)
        except RuntimeError as error:
            task.cancel()
            return None, LoopFault(f"RuntimeError: {error}")

    @staticmethod
    def _find() -> Any:
        """The adapter's import may have made a loop, and objects that are bound to it."""
        asyncio, warnings = own_import("asyncio"), own_import("warnings")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                if not (loop := asyncio.get_event_loop()).is_closed():
                    return loop
        except RuntimeError:
            pass
        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        return loop
