"""`ignore`: anything matches, even a missing member."""

from typing import Any

from .interface import Comparator


class Ignore(Comparator):
    checks_nothing = True

    def matches(self, expected: Any, observed: Any) -> bool:
        return True
