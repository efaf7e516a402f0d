"""A plug-in: a part that the config or an installed package supplies."""

import contextlib
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager
from contextvars import ContextVar
from decimal import Decimal
from functools import cached_property
from typing import Any, cast

from .errors import Stop, VecrunError
from .values import is_object

RUNNING: ContextVar["Plugin | None"] = ContextVar("plug-in", default=None)
"""The plug-in whose code is running now, if any."""


class PluginError(VecrunError):
    """A plug-in is missing, raised an exception, or gave something of the wrong type."""

    summary = ""
    """The message without the code's place and its own words, which differ between machines."""


class Plugin:
    """Its code is imported only when it is first used."""

    def __init__(
        self,
        noun: str,
        name: str,
        target: str,
        load: Callable[[], Any],
        imports: Callable[[], AbstractContextManager[object]] = contextlib.nullcontext,
    ) -> None:
        """`target` says where its code is. Within `imports`, it can import its own modules."""
        self.name, self._label, self._load = name, f'the {noun} "{name}"', load
        self.target, self._imports = target, imports

    def error(self, what: str, particulars: str = "") -> PluginError:
        error = PluginError(f"{self._label} ({self.target}) {what}{particulars}")
        error.summary = f"{self._label} {what}"
        return error

    @contextlib.contextmanager
    def running(self) -> Generator[None]:
        # Standard output may be carrying a report.
        with contextlib.redirect_stdout(sys.stderr), self._imports():
            outer = RUNNING.set(self)
            try:
                yield
            finally:
                RUNNING.reset(outer)

    def _guarded(self, failure: str, function: Callable[[], Any]) -> Any:
        try:
            with self.running():
                return function()
        except (KeyboardInterrupt, Stop):
            raise
        except BaseException as error:  # That includes pytest's skip, which must not skip a vector.
            raise self.error(f"{failure} {type(error).__name__}", f": {error}") from error

    @cached_property
    def value(self) -> Any:
        return self._guarded("cannot be loaded:", self._load)

    @property
    def is_loaded(self) -> bool:
        return "value" in vars(self)

    @cached_property
    def function(self) -> Callable[..., Any]:
        if not callable(self.value):
            raise self.error(f"is {type_in_words(self.value)}, not a function")
        return self.value

    def call(self, *arguments: Any) -> Any:
        """Call it with copies of the arguments, so that it cannot change a vector or an answer."""
        function, copies = self.function, [_copy(argument) for argument in arguments]

        def whole_call() -> Any:
            result: Any = function(*copies)
            # A generator's faults show only as it runs.
            return list(cast("Any", result)) if isinstance(result, Iterator) else result

        return self._guarded("raised", whole_call)

    def plain(self, value: Any) -> Any:
        """What it returned, as the types that a parsed file has. Bytes stay bytes."""
        try:
            return _plain(value)
        except RecursionError:
            raise self.error(
                "returned a value that holds itself, or is nested too deeply"
            ) from None
        except TypeError as error:
            raise self.error(f"returned {error}, which is not plain data") from None


def type_in_words(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"


def _copy(value: Any) -> Any:
    if type(value) is dict:
        return {name: _copy(member) for name, member in cast("Any", value).items()}
    return [_copy(item) for item in cast("Any", value)] if type(value) is list else value


def _plain(value: Any) -> Any:
    if value is None or value is True or value is False:
        return value
    # A subclass, such as a library's own type of text, may have its own idea of equality.
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return int.__index__(value)
    if isinstance(value, float | Decimal):
        if not Decimal(value).is_finite():
            raise TypeError(str(value))
        return float(value) if isinstance(value, float) else Decimal(value)
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in cast("Any", value)]
    if not is_object(value):
        raise TypeError(type_in_words(value))
    if not all(isinstance(name, str) for name in cast("Any", value)):
        raise TypeError("a dict with a key that is not text")
    return {_plain(name): _plain(value[name]) for name in value}
