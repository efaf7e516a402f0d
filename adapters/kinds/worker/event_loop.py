"""Awaiting what an `async def` function returns."""

from __future__ import annotations

from .importing import own_import
from .uncaught import UNCAUGHT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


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
