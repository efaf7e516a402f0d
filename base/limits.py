"""Bounds on what files and implementations can make vecrun hold."""

import contextlib
import sys
import threading
from typing import Annotated

from msgspec import Meta, Struct

from .errors import VecrunError

MIB = 1 << 20
INTEGER_DIGITS = 100_000  # Reading an integer takes quadratic time.
Positive = Annotated[int, Meta(ge=1)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    file_bytes: Positive = 1024 * MIB
    """The size of one file, also after it is decompressed or its YAML aliases are expanded. It also
    bounds what a suite's bases expand to, a download, and all that is kept of a source."""
    vector_bytes: Positive = 64 * MIB
    """The size of one finished vector, and of what XML's entities and includes expand to."""
    reply_bytes: Positive = 64 * MIB
    """The size of one reply or of one command's output, after it is decompressed."""
    nesting: Annotated[int, Meta(ge=8, le=5000)] = 600
    """How deeply arrays and objects are nested. It can be raised to 5,000."""
    yaml_nodes: Positive = 5_000_000
    """The number of values that YAML aliases stand for."""
    chain: Positive = 100_000
    """The length of a chain of `based_on`."""
    submissions: Positive = 100_000
    """The value of `submission_index`."""
    faults: Positive = 25
    """How many crashes in a row make vecrun give up on an implementation that never answered."""

    def exceeded(self, name: str, what: str) -> VecrunError:
        return VecrunError(
            f"{what} is past the limit ({name} = {getattr(self, name)})",
            f"if this is intended, raise {name} under [limits] in the config",
        )

    def make_room(self) -> None:
        """Lift Python's own limits above ours, so that ours are the ones that users meet."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 12 * self.nesting))
        if 0 < sys.get_int_max_str_digits() < INTEGER_DIGITS:
            sys.set_int_max_str_digits(INTEGER_DIGITS)


class _HostLimits(contextlib.ContextDecorator):
    """Under the API and pytest, Python's limits are the user's. Leaving this puts them back.

    Runs in several threads may overlap, so only the last one to leave does that.
    """

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0
        self._depth = self._digits = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._depth, self._digits = sys.getrecursionlimit(), sys.get_int_max_str_digits()
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                sys.setrecursionlimit(self._depth)
                sys.set_int_max_str_digits(self._digits)


restoring_host_limits = _HostLimits()
