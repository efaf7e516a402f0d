"""Whether an output is the expected one, under a suite's match rules."""

import functools
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ...base.jsontext import identical
from ...base.pointers import pointer_steps
from ...vectors.rules import Rule
from .comparators import comparator_of
from .comparators.interface import Mismatch, Place


class Matcher:
    def __init__(self, rules: list[Rule]) -> None:
        waiting = [(pointer_steps(rule.at), comparator_of(rule)) for rule in rules]
        # At one place the rule with fewer wildcards is the stronger, and then the later one.
        waiting.sort(key=lambda entry: -entry[0].count("*"))
        self._top = Place((), (), waiting).entered()

    def place(self, at: Iterable[str | int] = (), checks: Counter[str] | None = None) -> Place:
        return functools.reduce(Place.below, at, self._top._replace(checks=checks))

    def mismatch(self, outputs: list[Any], observed: Any) -> Mismatch | None:
        """None if any of `outputs` matches; otherwise where the first of them does not."""
        if any(identical(output, observed) for output in outputs):
            return None
        first = None
        for output in outputs:
            if not (found := next(self._top.mismatches(output, observed), None)):
                return None
            first = first or found
        return first
