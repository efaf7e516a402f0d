"""Checks of a suite that need no implementation."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import Struct, field

from ...base.errors import counted, listing
from ...base.jsontext import show
from ...base.pointers import pointer_steps
from ...base.values import children
from ...reconstruct.suite import Suite
from ...reporter.judge.comparators import comparator_of
from ...reporter.judge.matching import Matcher
from ...vectors.model import INVALID, VALID, Case, Expected
from ...vectors.rules import Rule
from ..content import question_keys
from ..expectations import Expectations, accepts, as_written, checked_outputs
from .unused_keys import unused_keys

SCHEMA = "vecrun.lint/1"
Kind = Literal[
    "contradiction",
    "duplicate",
    "overlap",
    "no-expectation",
    "unused-key",
    "unused-rule",
    "weak",
    "doubt",
]
_NAMED = 4


class Finding(Struct, frozen=True):
    kind: Kind
    message: str
    vectors: list[str] = field(default_factory=list[str])


class Lint(Struct):
    suite: str
    vectors: int = 0
    judged: int = 0
    """Those that expect something and are not skipped."""
    accept_all_passes: int = 0
    reject_all_passes: int = 0
    findings: list[Finding] = field(default_factory=list[Finding])


def lint_suite(suite: Suite, reopen: Callable[[], Suite]) -> Lint:
    suite.account.refuse_unread()
    lint, idle_rules = Lint(suite.name), list(suite.rules)
    first: dict[bytes, Case] = {}
    twins: dict[bytes, list[Case]] = {}
    unexpected: list[str] = []
    for key, case in (p for b in suite.batches() for p in zip(question_keys(b), b, strict=True)):
        lint.vectors += 1
        if case.skip:
            continue
        if first.setdefault(key, case) is not case:
            twins.setdefault(key, [first[key]]).append(case)
        if not case.expected:
            unexpected.append(case.id)
            continue
        outputs = checked_outputs(case.expected)
        lint.judged += 1
        lint.accept_all_passes += VALID in case.expected.verdicts and not outputs
        lint.reject_all_passes += INVALID in case.expected.verdicts
        if idle_rules and outputs:
            idle_rules = [r for r in idle_rules if not any(_applies(r, each) for each in outputs)]
    found = [_of_equal_inputs(cases, suite.rules) for cases in twins.values()]
    lint.findings = sorted(found, key=lambda finding: finding.kind)
    lint.findings += (Finding("doubt", str(doubt._replace(suite=None))) for doubt in suite.doubts)
    if unexpected:
        message = f"nothing is expected of {counted(len(unexpected), 'vector')}"
        message += f": {listing(unexpected, _NAMED)}"
        lint.findings.append(Finding("no-expectation", message, unexpected))
    for name in unused_keys(suite, reopen):
        lint.findings.append(Finding("unused-key", f'no vector uses the key "{name}"'))
    for rule in idle_rules if lint.judged else ():
        what = comparator_of(rule).noun
        message = f'the match rule at "{rule.at}" matches nothing: no expected output has any'
        lint.findings.append(Finding("unused-rule", f"{message} {what} there"))
    for passes, verb in ((lint.accept_all_passes, "accepts"), (lint.reject_all_passes, "rejects")):
        if 0 < passes == lint.judged:
            message = f"an implementation that {verb} everything passes the whole suite"
            lint.findings.append(Finding("weak", message))
    return lint


def _applies(rule: Rule, output: Any) -> bool:
    places = [output]
    for step in pointer_steps(rule.at):
        places = [v for p in places for name, v in children(p) if step in ("*", str(name))]
    acts_on = comparator_of(rule).acts_on
    while acts_on and places and not any(type(place) in acts_on for place in places):
        places = [child for place in places for _, child in children(place)]
    return bool(places)


def _of_equal_inputs(cases: list[Case], rules: list[Rule]) -> Finding:
    expectations, matcher = Expectations(rules), Matcher(rules)
    ids = [case.id for case in cases]
    if not any(expectations.differ(cases[0], case) for case in cases[1:]):
        message = f"{listing(ids, _NAMED)} have the same input and expectation"
        return Finding("duplicate", message, ids)
    # Vectors that require different features may be meant for different implementations.
    for features in dict.fromkeys(frozenset(case.requires) for case in cases):
        met = [(c, c.expected) for c in cases if c.expected and features.issuperset(c.requires)]
        if met and not _satisfiable([expected for _, expected in met], matcher):
            others = [pair for pair in met[1:] if expectations.differ(met[0][0], pair[0])]
            named = (
                f"{c.id} ({c.place}) expects {show(as_written(e))}" for c, e in [met[0], *others]
            )
            message = f"the same input, and no answer passes them all: {listing(named, _NAMED)}"
            return Finding("contradiction", message, [case.id for case, _ in met])
    message = (
        f"{listing(ids, _NAMED)} have the same input; their expectations differ, but can be met"
    )
    return Finding("overlap", message, ids)


def _satisfiable(expectations: list[Expected], matcher: Matcher) -> bool:
    words = {word for expected in expectations for word in expected.verdicts}
    agreed = {word for word in words if all(accepts(e, word) for e in expectations)}
    if agreed != {VALID}:
        return bool(agreed)
    demands = [expected.outputs for expected in expectations if expected.outputs]
    return not demands or any(
        all(matcher.mismatch(outputs, candidate) is None for outputs in demands)
        for candidates in demands
        for candidate in candidates
    )
