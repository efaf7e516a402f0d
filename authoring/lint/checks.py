"""Checks of a suite that need no implementation."""

from collections.abc import Callable, Mapping
from typing import Any

from ...adapters.kinds.interface import ImplementationSpec
from ...base.errors import counted, listing
from ...base.pointers import pointer_steps
from ...base.values import children
from ...reconstruct.suite import Suite
from ...reporter.judge.comparators import comparator_of
from ...reporter.judge.comparators.interface import RuleTree
from ...reporter.judge.matching import Matcher
from ...vectors.model import INVALID, VALID, Case
from ...vectors.rules import Rule
from ..content import question_keys
from ..expectations import Expectations, checked_outputs
from .equal_inputs import judge_equal_inputs
from .findings import NAMED, Finding, Lint
from .unused_keys import unused_keys
from .weakness import Weakness


def lint_suite(
    suite: Suite, reopen: Callable[[], Suite], implementations: Mapping[str, ImplementationSpec]
) -> Lint:
    suite.account.refuse_unread()
    expectations, matcher = Expectations(suite), Matcher(suite.rules)
    weakness = Weakness(suite, matcher)
    lint, rules = Lint(suite.name), _RuleUse(suite.rules)
    first: dict[bytes, Case] = {}
    equal_inputs: dict[bytes, list[Case]] = {}
    unexpected: list[str] = []
    for key, case in (p for b in suite.batches() for p in zip(question_keys(b), b, strict=True)):
        lint.vectors += 1
        if case.skip:
            continue
        if first.setdefault(key, case) is not case:
            equal_inputs.setdefault(key, [first[key]]).append(case)
        if not case.expected:
            unexpected.append(case.id)
            continue
        lint.judged += 1
        weakness.add(case, case.expected)
        for output in checked_outputs(case.expected) if rules.unused else ():
            rules.see(output)
    found = [judge_equal_inputs(cases, expectations, matcher) for cases in equal_inputs.values()]
    lint.findings = sorted(found, key=lambda finding: finding.kind)
    lint.findings += (Finding("doubt", str(doubt._replace(suite=None))) for doubt in suite.doubts)
    if unexpected:
        message = f"nothing is expected of {counted(len(unexpected), 'vector')}"
        message += f": {listing(unexpected, NAMED)}"
        lint.findings.append(Finding("no-expectation", message, unexpected))
    for name in unused_keys(suite, reopen):
        lint.findings.append(Finding("unused-key", f'no vector uses the key "{name}"'))
    for rule in rules.unused.values() if lint.judged else ():
        what = comparator_of(rule).noun
        message = f'the match rule at "{rule.at}" matches nothing: no expected output has any'
        lint.findings.append(Finding("unused-rule", f"{message} {what} there"))
    lint.accept_all_passes, lint.reject_all_passes = map(weakness.passes, (VALID, INVALID))
    takers = {name: spec for name, spec in implementations.items() if spec.takes(suite.name)}
    lint.findings += weakness.findings(takers)
    return lint


class _RuleUse:
    """Which match rules have had no expected value to act on so far."""

    def __init__(self, rules: list[Rule]) -> None:
        self.unused, self._tree = dict(enumerate(rules)), RuleTree()
        for number, rule in self.unused.items():
            self._tree.add(pointer_steps(rule.at), number, comparator_of(rule))

    def see(self, output: Any) -> None:
        waiting = [(self._tree, output)]
        while waiting:
            tree, value = waiting.pop()
            for number, comparator in tree.here:
                if number in self.unused and _holds_any(value, comparator.acts_on):
                    del self.unused[number]
            for name, child in children(value) if tree.below else ():
                waiting += ((tree.below[s], child) for s in {"*", str(name)} & tree.below.keys())


def _holds_any(value: Any, types: tuple[type, ...]) -> bool:
    """Whether the value, or one inside it, has one of the types. No types stand for all."""
    layer = [value]
    while types and layer and not any(type(each) in types for each in layer):
        layer = [child for each in layer for _, child in children(each)]
    return bool(layer)
