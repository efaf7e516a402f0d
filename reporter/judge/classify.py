"""Classification: from a case and what was observed to one of the four statuses.

Everything that judges a vector comes through `classify`, which reads nothing but its arguments.
"""

import datetime
from typing import Any, NamedTuple

from msgspec import UNSET, Struct

from ...adapters.model import Answer, Fault, Greeting, Observation, Unreadable, Unsupported
from ...adapters.spec import Implementation
from ...base.errors import VecrunError, listing
from ...base.jsontext import builtins, show
from ...base.values import is_object
from ...reconstruct.suite import Suite
from ...vectors.model import INVALID, VALID, Case, Expected
from ..gaps.book import GapBook, pin_of
from ..report import Mismatch, Result, Status
from .matching import Matcher

_UNCHECKED_FALSE = (
    "the function returned False, and this vector checks no output; "
    'if False means rejection, set returns = "bool"'
)


class Terms(Struct):
    """All that judging needs beside the case and the observation."""

    suite: Suite
    implementation: str
    spec: Implementation
    greeting: Greeting
    absent: bool
    matcher: Matcher
    gaps: GapBook
    today: datetime.date


class Skip(NamedTuple):
    reason: str
    announced: bool
    """False where only the implementation asked for it."""


def expectation(case: Case) -> Expected:
    if case.expected is UNSET:
        raise VecrunError(
            f'{case.place}, vector "{case.id}": nothing is expected of it',
            'give it "expected" (in a mapping, `expect`); or let `vecrun record` fill that in; '
            "or compare with `--reference NAME`",
        )
    return case.expected


def skip_before_asking(case: Case, terms: Terms) -> Skip | None:
    spec, greeting = terms.spec, terms.greeting
    if case.skip:
        return Skip(case.skip, True)
    if terms.absent:
        return Skip("the optional implementation is not installed", True)
    features = [*(spec.features or ()), *(greeting.features or ())]
    if lacking := [feature for feature in case.requires if feature not in features]:
        announced = spec.features is not None or not spec.stream
        return Skip(
            f"requires {listing(lacking)}, which the implementation does not declare", announced
        )
    verdicts = () if case.expected is UNSET else case.expected.verdicts
    for declared, announced in ((spec.verdicts, True), (greeting.verdicts, False)):
        if verdicts and declared is not None and {VALID, INVALID, *declared}.isdisjoint(verdicts):
            return Skip(
                f"the implementation does not declare the verdict {listing(verdicts)}", announced
            )
    return None


def classify(case: Case, observation: Observation | Skip, terms: Terms) -> Result | None:
    """None stands for a plain pass, which is by far the commonest result and needs no record."""
    expected = case.expected
    if (
        type(observation) is Answer
        and type(observation.output) is str
        and expected is not UNSET
        and observation.output == expected.output
        and observation.verdict == expected.verdict
    ):
        return None
    if isinstance(observation, Skip):
        return result_of(case, "skip", terms, observation.reason)
    if isinstance(observation, Unsupported):
        result = result_of(case, "skip", terms, observation.reason or "unsupported")
        result.observed = {"unsupported": observation.reason}
        return result
    if isinstance(observation, Answer):
        expected = expectation(case)
        observation = _readable(observation, expected, terms.spec)
    if isinstance(observation, Fault):
        result = result_of(case, "fail", terms, f"{observation.kind}: {observation.message}")
        result.observed = {"error": observation.kind, "message": observation.message}
        result.stderr = observation.stderr or None
        return result if observation.kind == "not_run" else _excuse(case, result, terms)
    return _judge_answer(case, expectation(case), observation, terms)


def _readable(answer: Answer, expected: Expected, spec: Implementation) -> Answer | Fault:
    """The answer, with only the output that counts as observed."""
    output, checked = answer.output, VALID in expected.verdicts and bool(expected.outputs)
    if isinstance(output, Unreadable) and checked:
        return Fault("protocol", output.why)
    if output is False and not checked and spec.python and spec.returns in (None, "output"):
        return Fault("protocol", _UNCHECKED_FALSE)
    if isinstance(output, Unreadable) or (spec.exec and not checked):
        return Answer(answer.id, answer.verdict, UNSET, answer.detail)
    return answer


def _judge_answer(case: Case, expected: Expected, answer: Answer, terms: Terms) -> Result | None:
    verdicts, verdict = expected.verdicts, answer.verdict
    mismatch: Mismatch | None = None
    if verdict in verdicts or (INVALID in verdicts and _is_a_known_code(verdict, terms)):
        if verdict == VALID and (outputs := expected.outputs):
            mismatch = _mismatch(outputs, answer.output, terms.matcher)
        if mismatch is None:
            return None
        reason = (
            f"wrong output at {mismatch.path or 'the top'} ({mismatch.rule}): "
            f"expected {show(mismatch.expected)}, observed {show(mismatch.observed)}"
        )
    elif terms.spec.codes == "ignore" and verdict == INVALID and set(verdicts) != {VALID}:
        return result_of(case, "pass", terms, 'its code was not compared (codes = "ignore")')
    else:
        reason = f"expected {' or '.join(verdicts)}, observed {verdict}"
    result = result_of(case, "fail", terms, reason)
    result.observed = {"verdict": verdict} | (
        {} if answer.output is UNSET else {"output": answer.output}
    )
    result.mismatch, result.detail = mismatch, answer.detail
    theirs = answer.detail.get("canonical_hex") if is_object(answer.detail) else None
    if (
        case.canonical_hex
        and isinstance(theirs, str)
        and theirs.lower() != case.canonical_hex.lower()
    ):
        result.canonical_hex = {"expected": case.canonical_hex, "observed": theirs}
    return _excuse(case, result, terms)


def _mismatch(outputs: list[Any], observed: Any, matcher: Matcher) -> Mismatch | None:
    if observed is UNSET:
        return Mismatch("", "an output is expected", outputs[0])
    found = matcher.mismatch(outputs, observed)
    if found and len(outputs) > 1:
        rule = f"{found.rule}; none of {len(outputs)} acceptable outputs matches"
        return Mismatch(found.path, rule, found.expected, found.observed)
    return found


def _is_a_known_code(verdict: str, terms: Terms) -> bool:
    """A stray word, such as `error`, is no rejection."""
    spec = terms.spec
    declared = [*(spec.verdicts or ()), *(terms.greeting.verdicts or ()), *spec.rejections.values()]
    return verdict != VALID and (verdict in declared or verdict in terms.suite.codes)


def _excuse(case: Case, result: Result, terms: Terms) -> Result:
    assert result.observed is not None
    result.pin = pin_of(case, result.observed)
    why_not = ""
    for gap in terms.gaps.listing(case.id):
        if not gap.excuses(case.id, result.observed, result.pin, result.mismatch is not None):
            why_not = f' (gap "{gap.id}" lists it, but not with this input, expectation or answer)'
        elif gap.expired(terms.today):
            why_not = f' (gap "{gap.id}" expired on {gap.expires})'
        else:
            result.status, result.gap, result.reason = "known_interop_gap", gap.id, gap.reason
            return result
    result.reason = f"{result.reason}{why_not}"
    return result


def result_of(case: Case, status: Status, terms: Terms, reason: str | None = None) -> Result:
    result = Result(
        case.id, terms.implementation, status, terms.suite.name, case.origin.file, case.tags
    )
    result.reason = reason
    if status != "pass" and case.expected is not UNSET:
        result.expected = builtins(case.expected)
        if status != "skip":
            result.line = case.line
    return result
