"""Match rules that can have no effect, as they are misspelt or lie where all is ignored."""

import itertools
from collections.abc import Iterator
from typing import Any

from ..base.account import Account
from ..base.slips import slip_among
from ..base.values import children, is_object
from .model import Case
from .rules import ANY_DEPTH, Rule, Step

_MOST_NAMES = 10_000  # Past this, the names are data, and no evidence of a slip.


class RuleReach:
    """A misspelt rule that was to tighten the comparison lets a wrong answer pass."""

    def __init__(self, rules: list[Rule]) -> None:
        # What `ignore` names is often in the answer alone.
        self._idle = {
            rule: set[str]() for rule in rules if rule.kind != "ignore" and "/" in rule.at
        }
        """Each rule that has reached nothing so far, with the names that stood in its way."""
        self._unused_operations = {rule.operation for rule in rules if rule.operation}
        self._operations: set[str] = set()
        self._rules = rules

    def look_at(self, cases: list[Case]) -> None:
        if self._unused_operations:
            self._operations.update(case.operation for case in cases if case.operation)
        for rule, names in list(self._idle.items()):
            steps = rule.steps
            outputs = [each for case in cases if case.expected for each in case.expected.outputs]
            if _reaches(outputs, steps, names) or len(names) > _MOST_NAMES:
                del self._idle[rule]

    def tell(self, account: Account) -> None:
        for rule in _ignored_among(self._rules):
            why = f'the match rule at "{rule.at}" has no effect, as `ignore` covers that place'
            account.doubt("check", rule.at, "", why)
        for rule, names in self._idle.items():
            for step in filter(None, rule.steps):
                if near := slip_among(step, sorted(names)):
                    why = (
                        f'the match rule at "{rule.at}" reaches nothing, but outputs have "{near}"'
                    )
                    account.doubt("check", rule.at, "", why)
        for name in sorted(self._unused_operations - self._operations):
            if near := slip_among(name, sorted(self._operations)):
                why = f'the operation "{name}" has match rules, but the vectors have "{near}"'
                account.doubt("check", name, "", why)


def _ignored_among(rules: list[Rule]) -> Iterator[Rule]:
    """The rules that single out a part of what a wider `ignore` rule lets pass."""
    ignored = {(rule.operation, *rule.steps) for rule in rules if rule.kind == "ignore"}
    starts = {steps[:size] for steps in ignored for size in range(1, len(steps) + 1)}
    for rule in (rule for rule in rules if ignored and rule.kind != "ignore"):
        ways: set[tuple[Step, ...]] = {(rule.operation,)}
        covering = ways & ignored
        for step in itertools.takewhile(lambda step: step is not ANY_DEPTH, rule.steps):
            ways = {(*way, each) for way in ways for each in (step, "*")} & starts
            covering |= ways & ignored
        if covering - {(rule.operation, *rule.steps)}:
            yield rule


def _reaches(places: list[Any], steps: list[Step], in_the_way: set[str]) -> bool:
    for step in steps:
        below = [child for place in places for _, child in children(place)]
        if step is ANY_DEPTH:
            while below:
                places = [*places, *below]
                below = [child for place in below for _, child in children(place)]
            continue
        if step != "*":
            below = [v for place in places for name, v in children(place) if str(name) == step]
        if not below:
            in_the_way.update(name for place in places if is_object(place) for name in place)
            return False
        places = below
    return True
