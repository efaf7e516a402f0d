"""The match rules that no expected output has a value for."""

from collections.abc import Iterator
from typing import Any

from ...base.values import children
from ...reporter.judge.comparators import comparator_of
from ...reporter.judge.comparators.interface import RuleTree, arriving_at
from ...reporter.judge.matching import Matcher
from ...vectors.model import Case
from ...vectors.rules import NO_EFFECT, Rule
from .findings import Finding


class RuleUse:
    """Which match rules have had no expected value to act on so far."""

    def __init__(self, rules: list[Rule]) -> None:
        self.unused: dict[int, Rule] = {}
        self._trees: dict[object, RuleTree[tuple[type, ...]]] = {None: RuleTree()}
        """By operation, the types of value that each rule acts on."""
        for number, rule in enumerate(rules):
            tree = self._trees.setdefault(rule.operation, RuleTree())
            if not rule.operation or (rule.at, rule.kind) != (NO_EFFECT.at, NO_EFFECT.kind):
                tree.add(rule.steps, number, comparator_of(rule).acts_on)
                self.unused[number] = rule

    def see(self, output: Any, case: Case, matcher: Matcher) -> None:
        """`matcher` has the case's rules. It tells which texts hold values of their own."""
        top = self._trees.get(case.operation, self._trees[None])
        waiting = [(output, matcher.place(), [top], dict[int, tuple[type, ...]]())]
        while waiting:
            value, place, trees, above = waiting.pop()
            trees = arriving_at(trees)
            reached = above | dict(entry for tree in trees for entry in tree.here)
            for number, types in reached.items():
                if not types or type(value) in types:
                    self.unused.pop(number, None)
            idle = {number: types for number, types in reached.items() if number in self.unused}
            comparator = place.comparator_for(value, value)
            if inside := comparator and comparator.inside(value, place):
                waiting.append((*inside, trees, idle))
            for step, child in children(value):
                below = [each for tree in trees for each in tree.after(str(step))]
                if below or idle:
                    waiting.append((child, place.below(step), below, idle))

    def findings(self) -> Iterator[Finding]:
        for rule in self.unused.values():
            owner = f' of the operation "{rule.operation}"' if rule.operation else ""
            why = f"no expected output has any {comparator_of(rule).noun} there"
            message = f'the match rule at "{rule.at}"{owner} matches nothing: {why}'
            yield Finding("unused-rule", message)
