"""Whether an output is the expected one, under a suite's match rules."""

import bisect
import functools
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

from ...base.jsontext import identical
from ...reconstruct.suite import Suite
from ...vectors.rules import ANY_DEPTH, Rule
from ..upgrading import rules_as_meant
from .comparators import comparator_of
from .comparators.interface import Comparator, Mismatch, Place, RuleTree, Span


def precision_of(rule: Rule) -> tuple[bool, int]:
    """How precise a rule's pointer is. Of two rules at one place, the more precise wins.

    There, the rule that names more steps is the one that leaves fewer to its wildcards.
    """
    steps = rule.steps
    return ANY_DEPTH not in steps, sum(step not in ("*", ANY_DEPTH) for step in steps)


class Matcher:
    def __init__(
        self, rules: list[Rule], comparator_of: Callable[[Rule], Comparator] = comparator_of
    ) -> None:
        tree = RuleTree[Comparator]()
        for strength, rule in enumerate(sorted(rules, key=precision_of)):
            comparator = comparator_of(rule)
            tree.add(rule.steps + ["*"] * (not comparator.holds_here), strength, comparator)
        self._top = Place((), (), []).entering([tree])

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


class Alternatives:
    """Acceptable outputs, filed so that many values can be tested without trying every output."""

    def __init__(self, outputs: list[Any], matcher: Matcher) -> None:
        self._matcher, self._top = matcher, matcher.place()
        self._filed: dict[Hashable, list[tuple[Span, Any]]] = {}
        for output in outputs:
            outline, span = self._sketch(output)
            self._filed.setdefault(outline, []).append((span, output))
        self._highest: dict[Hashable, list[float]] = {}
        for outline, entries in self._filed.items():
            entries.sort(key=lambda entry: entry[0].low)
            self._highest[outline] = [*itertools.accumulate((s.high for s, _ in entries), max)]

    def _sketch(self, value: Any) -> tuple[Hashable, Span]:
        """The value's outline, and the span of its first number under a tolerance."""
        spans: list[Span] = []
        return self._top.outline(value, spans), spans[0] if spans else Span(0, 0, 0)

    def accept(self, value: Any) -> bool:
        outline, span = self._sketch(value)
        entries = self._filed.get(outline, [])
        start = bisect.bisect_left(self._highest.get(outline, []), span.value)
        stop = bisect.bisect_right(entries, span.value, key=lambda entry: entry[0].low)
        return any(not self._matcher.mismatch([entries[n][1]], value) for n in range(start, stop))


def rules_of(suite: Suite) -> list[Rule]:
    outputs = (each for c in suite.cases() if c.expected for each in c.expected.outputs)
    rules = rules_as_meant(suite.rules, outputs)
    for rule in (rule for rule in rules if rule.is_literal and "**" in rule.steps):
        suite.account.note(
            f'suite "{suite.name}": in the match rule at "{rule.at}", ** is read as the name '
            "of a member, and not as a wildcard"
        )
    return rules
