"""From a case and what was observed to one of the four statuses.

Everything that judges a vector comes through `classify`. It reads nothing but its arguments, and
changes none of them.
"""

import datetime
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET, Struct, structs

from ...adapters.model import Answer, Fault, Observation, Unreadable, Unsupported
from ...adapters.replies import gist
from ...base.errors import VecrunError
from ...base.jsontext import builtins, canonical, dumps, show
from ...base.plugins import PluginError
from ...base.values import is_object
from ...vectors.model import INVALID, VALID, Case, Expected
from ..gaps.book import GapBook, pin_of
from ..results import NOT_RUN, ReportedMismatch, Result, Status
from .causes import cause_of_fault, cause_of_verdict, without_particulars
from .comparators.interface import EXACT, Mismatch


class Terms(Struct, frozen=True):
    """All that judging needs beside the case and the observation."""

    suite: str
    implementation: str
    mismatch: Callable[[list[Any], Any], Mismatch | None]
    """Takes the acceptable outputs and the observed one, as `Matcher.mismatch` does."""
    gaps: GapBook
    today: datetime.date
    accepts: Callable[[str], bool] = lambda verdict: verdict == VALID
    """Whether a verdict says yes, as `Vocabulary.accepts` tells."""
    rejects: Callable[[str], bool] = lambda verdict: verdict == INVALID
    """Whether a verdict meets the expectation `invalid`. A stray word does not."""
    ignores_codes: bool = False
    as_observed: Callable[[Answer, bool], Answer | Fault] = lambda answer, _checked: answer
    scrub: Callable[[str], str] = str
    """Removes this machine's paths from a message, as `HostPaths.scrub` does."""


class Skip(NamedTuple):
    """The reason for which a case was not sent."""

    reason: str
    undeclared: tuple[str, list[str]] | None = None
    """Unless the suite or the config asked for the skip: a key and a value that would ask."""


def expectation(case: Case) -> Expected:
    if case.expected is UNSET:
        raise VecrunError(
            f'{case.place}, vector "{case.id}": nothing is expected of it',
            'give it "expected" (in a mapping, `expect`); or let `vecrun record` fill that in; '
            "or compare with `--reference NAME`",
        )
    return case.expected


def plain_passes(cases: list[Case], seen: Sequence[Observation | Skip]) -> list[bool]:
    """Which answers are just what is expected, and so need not go through `classify`.

    A test checks that `classify` passes each of these, under any terms.
    """
    plain = [
        type(answer) is Answer
        and (expected := case.expected) is not UNSET
        and answer.verdict == expected.verdict
        and expected.output_any_of is UNSET
        # Where no output is expected, only False can fail, as it may stand for a rejection.
        and (
            answer.output is not False
            if (output := expected.output) is UNSET
            else answer.output == output
        )
        for case, answer in zip(cases, seen, strict=True)
    ]
    # To Python, true equals 1, so other outputs than text are also compared as they are written.
    pairs: Any = itertools.compress(zip(cases, seen, strict=True), plain)
    doubtful = [
        (case.expected.output, answer.output)
        for case, answer in pairs
        if type(answer.output) is not str and case.expected.output is not UNSET
    ]
    stated, observed = zip(*doubtful, strict=True) if doubtful else ((), ())
    is_exact = dumps(stated) == dumps(observed) or canonical(stated) == canonical(observed)
    return plain if is_exact else [False] * len(cases)


def classify(case: Case, observation: Observation | Skip, terms: Terms) -> Result | None:
    """The result of one case. A plain pass is by far the commonest, and is given as None."""
    if isinstance(observation, Skip):
        result = result_of(case, "skip", terms, observation.reason)
        result.cause = observation.reason
        return result
    if isinstance(observation, Unsupported):
        result = result_of(case, "skip", terms, observation.reason or "unsupported")
        result.observed = {"unsupported": observation.reason}
        result.cause = without_particulars(terms.scrub(observation.reason)) or "unsupported"
        return result
    if isinstance(observation, Answer):
        observation = _as_observed(observation, expectation(case), terms)
    if isinstance(observation, Fault):
        return _judge_fault(case, observation, terms)
    return _judge_answer(case, expectation(case), observation, terms)


def _as_observed(answer: Answer, expected: Expected, terms: Terms) -> Answer | Fault:
    checked = VALID in expected.verdicts and bool(expected.outputs)
    if isinstance(answer.output, Unreadable):
        if checked:
            return Fault("protocol", answer.output.why, summary=gist(answer.output.why))
        answer = structs.replace(answer, output=UNSET)
    return terms.as_observed(answer, checked)


def _judge_fault(case: Case, fault: Fault, terms: Terms) -> Result:
    result = result_of(case, "fail", terms, f"{fault.kind}: {fault.message}")
    result.observed = {"error": fault.kind, "message": fault.message}
    particulars = {"type": fault.type, "status": fault.status}
    result.observed |= {name: value for name, value in particulars.items() if value is not None}
    result.stderr = fault.stderr or None
    if fault.kind == "not_run":
        result.cause = NOT_RUN
        return result
    result.cause = cause_of_fault(fault, terms.scrub)
    if case.expected and not any(map(terms.accepts, case.expected.verdicts)):
        result.hint = fault.hint or None
    if fault.kind == "breakpoint":
        return result  # It says nothing of the implementation, so no gap is about it.
    return _excuse(case, result, terms)


def _judge_answer(case: Case, expected: Expected, answer: Answer, terms: Terms) -> Result | None:
    verdicts, verdict = expected.verdicts, answer.verdict
    if verdict in verdicts or (INVALID in verdicts and terms.rejects(verdict)):
        outputs = expected.outputs if VALID in verdicts and terms.accepts(verdict) else []
        try:
            if not (outputs and (result := _wrong_output(case, outputs, answer.output, terms))):
                return None
        except PluginError as error:
            # The answer may be right or wrong, so it gets no pin, and no gap excuses it.
            result = result_of(case, "fail", terms, error.summary)
            result.observed = {"verdict": verdict, "output": answer.output}
            result.cause, result.detail = terms.scrub(error.summary), error.message
            return result
    elif terms.ignores_codes and verdict == INVALID and not all(map(terms.accepts, verdicts)):
        return result_of(case, "pass", terms, 'its code was not compared (codes = "ignore")')
    else:
        reason = f"expected {' or '.join(verdicts)}, observed {verdict}"
        result = result_of(case, "fail", terms, reason)
        # With `valid`, a detail is no reason for the verdict, and would only split the cause.
        why = UNSET if verdict == VALID else answer.detail
        result.cause = cause_of_verdict(reason, why, terms.scrub)
    result.observed = {"verdict": verdict}
    if answer.output is not UNSET:
        result.observed["output"] = answer.output
    result.detail = answer.detail
    if case.clue and is_object(answer.detail):
        result.detail = dict(answer.detail)
        ours, theirs = case.clue.hex, result.detail.pop(case.clue.name, None)
        if ours and isinstance(theirs, str) and theirs.lower() != ours.lower():
            result.clue = {"expected": ours, "observed": theirs}
    return _excuse(case, result, terms)


def _wrong_output(case: Case, outputs: list[Any], observed: Any, terms: Terms) -> Result | None:
    if observed is UNSET:
        cause, shown = "no output", ReportedMismatch("", "an output is expected", outputs[0])
    elif found := terms.mismatch(outputs, observed):
        rule, cause = str(found.comparator), "wrong output"
        if found.comparator is not EXACT:
            cause += f" ({found.comparator.name})"
        if len(outputs) > 1:
            rule += f"; none of {len(outputs)} acceptable outputs matches"
        shown = ReportedMismatch(found.path, rule, found.expected, found.observed)
    else:
        return None
    values = f"expected {show(shown.expected)}, observed {show(shown.observed)}"
    reason = f"wrong output at {shown.path or 'the top'} ({shown.rule}): {values}"
    result = result_of(case, "fail", terms, reason)
    result.mismatch, result.cause = shown, cause
    return result


def _excuse(case: Case, failure: Result, terms: Terms) -> Result:
    failure.pin = pin_of(case, failure.observed or {}, failure.cause)
    for gap in terms.gaps.listing(case.id):
        if gap.excuses(failure) and not gap.expired(terms.today):
            failure.status, failure.gap, failure.reason = "known_interop_gap", gap.id, gap.reason
            failure.hint = None
            return failure
    if remark := terms.gaps.why_not_excused(failure):
        failure.remark, failure.reason = remark, f"{failure.reason} ({remark})"
    return failure


def result_of(case: Case, status: Status, terms: Terms, reason: str | None = None) -> Result:
    result = Result(case.id, terms.implementation, status, terms.suite, case.origin.file, case.tags)
    result.reason = reason
    if status != "pass" and case.expected is not UNSET:
        result.expected = builtins(case.expected)
    return result
