"""Bounds on what files and implementations can make vecrun hold."""

import sys
from typing import Annotated

from msgspec import Meta, Struct

from .errors import VecrunError

MIB = 1 << 20
INTEGER_DIGITS = 100_000  # reading an integer takes quadratic time
Positive = Annotated[int, Meta(ge=1)]


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    file_bytes: Positive = 1024 * MIB
    vector_bytes: Positive = 64 * MIB
    reply_bytes: Positive = 64 * MIB
    nesting: Annotated[int, Meta(ge=8, le=5000)] = 600
    yaml_nodes: Positive = 5_000_000
    chain: Positive = 100_000
    submissions: Positive = 100_000
    faults: Positive = 25

    def exceeded(self, name: str, what: str) -> VecrunError:
        return VecrunError(
            f"{what} is past the limit ({name} = {getattr(self, name)})",
            f"if this is intended, raise {name} under [limits] in the config",
        )

    def make_room(self) -> None:
        """Lift Python's own limits above ours, so that ours are the ones that users meet."""
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 6 * self.nesting))
        if 0 < sys.get_int_max_str_digits() < INTEGER_DIGITS:
            sys.set_int_max_str_digits(INTEGER_DIGITS)
