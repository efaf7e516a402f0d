"""From a case and what was observed to one of the four statuses.

Everything that judges a vector comes through `judge` and `excuse`, which read nothing but their
arguments. A live run and the analysis of its bundle therefore agree.
"""

import datetime
import itertools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET, Struct

from ...adapters.model import Answer, Fault, Observation, Unsupported
from ...base.errors import VecrunError
from ...base.jsontext import builtins, canonical, dumps, show
from ...base.plugins import PluginError
from ...base.values import is_object
from ...vectors.model import INVALID, VALID, Case, Expected
from ..gaps.book import GapBook, pin_of
from ..results import NOT_RUN, ReportedMismatch, Result, Status
from .causes import cause_of_fault, cause_of_verdict, steady_message, without_particulars
from .comparators.interface import EXACT, Mismatch
from .difference import difference


class Rules(Struct, frozen=True):
    """All that judging needs beside the case and the observation."""

    suite: str
    implementation: str
    mismatch: Callable[[list[Any], Any], Mismatch | None]
    """Takes the acceptable outputs and the observed one, as `Matcher.mismatch` does."""
    accepts: Callable[[str], bool] = lambda verdict: verdict == VALID
    """Whether a verdict says yes, as `Vocabulary.accepts` tells."""
    rejects: Callable[[str], bool] = lambda verdict: verdict == INVALID
    """Whether a verdict meets the expectation `invalid`. A stray word does not."""
    ignores_codes: bool = False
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


def plain_passes(cases: Sequence[Case], seen: Sequence[Observation | Skip]) -> list[bool]:
    """Which answers are just what is expected, and so need not go through `judge`.

    A test checks that `judge` passes each of these, under any rules.
    """
    plain = [
        type(answer) is Answer
        and (expected := case.expected) is not UNSET
        and answer.verdict == expected.verdict
        and expected.output_any_of is UNSET
        and (expected.output is UNSET or answer.output == expected.output)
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


def judge(case: Case, observation: Observation | Skip, rules: Rules) -> Result:
    """The result of one case, before any gap is looked at."""
    if isinstance(observation, Skip):
        result = result_of(case, "skip", rules, observation.reason)
        result.cause = observation.reason
    elif isinstance(observation, Unsupported):
        reason = rules.scrub(observation.reason)
        result = result_of(case, "skip", rules, reason or "unsupported")
        result.observed = {"unsupported": reason}
        result.cause = without_particulars(reason) or "unsupported"
    elif isinstance(observation, Fault):
        result = _judge_fault(case, observation, rules)
    else:
        result = _judge_answer(case, expectation(case), observation, rules)
    return result


def excuse(result: Result, gaps: GapBook, today: datetime.date) -> Result:
    """Make a failure a known gap, if one describes it. No gap excuses a failure without a pin."""
    for gap in gaps.listing(result.id) if result.pin else ():
        if gap.excuses(result) and not gap.expired(today):
            result.status, result.gap, result.reason = "known_interop_gap", gap.id, gap.reason
            result.hint = None
            return result
    if remark := gaps.why_not_excused(result):
        result.remark, result.reason = remark, f"{result.reason} ({remark})"
    return result


def _judge_fault(case: Case, fault: Fault, rules: Rules) -> Result:
    message = rules.scrub(fault.message)
    result = result_of(case, "fail", rules, f"{fault.kind}: {message}")
    result.observed = {"error": fault.kind, "message": message}
    particulars = {"type": fault.type, "status": fault.status}
    result.observed |= {name: value for name, value in particulars.items() if value is not None}
    result.stderr = fault.stderr or None
    result.cause = NOT_RUN if fault.kind == "not_run" else cause_of_fault(fault, rules.scrub)
    if case.expected and not any(map(rules.accepts, case.expected.verdicts)):
        result.hint = fault.hint or None
    # These two say nothing of the implementation, so no gap is about them.
    if fault.kind not in ("not_run", "breakpoint"):
        result.pin = pin_of(case, result.observed, result.cause)
    return result


def _judge_answer(case: Case, expected: Expected, answer: Answer, rules: Rules) -> Result:
    verdicts, verdict = expected.verdicts, answer.verdict
    if verdict in verdicts or (INVALID in verdicts and rules.rejects(verdict)):
        outputs = expected.outputs if VALID in verdicts and rules.accepts(verdict) else []
        try:
            if not (outputs and (result := _wrong_output(case, outputs, answer.output, rules))):
                return result_of(case, "pass", rules)
        except PluginError as error:
            # The answer may be right or wrong, so it gets no pin, and no gap excuses it.
            result = result_of(case, "fail", rules, rules.scrub(error.summary))
            result.observed = {"verdict": verdict, "output": answer.output}
            result.cause, result.detail = rules.scrub(error.summary), error.message
            return result
    elif rules.ignores_codes and verdict == INVALID and not all(map(rules.accepts, verdicts)):
        return result_of(case, "pass", rules, 'its code was not compared (codes = "ignore")')
    else:
        reason = f"expected {' or '.join(verdicts)}, observed {verdict}"
        result = result_of(case, "fail", rules, reason)
        # With `valid`, a detail is no reason for the verdict, and would only split the cause.
        why = UNSET if verdict == VALID else answer.detail
        result.cause = cause_of_verdict(reason, why, rules.scrub)
        result.message = steady_message(why, rules.scrub, case.input)
    result.observed = {"verdict": verdict}
    if answer.output is not UNSET:
        result.observed["output"] = answer.output
    result.detail = answer.detail
    if case.clue and is_object(answer.detail):
        result.detail = dict(answer.detail)
        ours, theirs = case.clue.hex, result.detail.pop(case.clue.name, None)
        if ours and isinstance(theirs, str) and theirs.lower() != ours.lower():
            result.canonical_hex = {"expected": ours, "observed": theirs}
    result.pin = pin_of(case, result.observed)
    return result


def _wrong_output(case: Case, outputs: list[Any], observed: Any, rules: Rules) -> Result | None:
    if observed is UNSET:
        cause, shown = "no output", ReportedMismatch("", "an output is expected", outputs[0])
    elif found := rules.mismatch(outputs, observed):
        rule, cause = str(found.comparator), "wrong output"
        if found.comparator is not EXACT:
            cause += f" ({found.comparator.name})"
        place, what = difference(found, outputs[0], observed, case.input)
        cause += f" at {place}" * bool(place) + f": {what}"
        if len(outputs) > 1:
            rule += f"; none of {len(outputs)} acceptable outputs matches"
        shown = ReportedMismatch(found.path, rule, found.expected, found.observed)
    else:
        return None
    values = f"expected {show(shown.expected)}, observed {show(shown.observed)}"
    reason = f"wrong output at {shown.path or 'the top'} ({shown.rule}): {values}"
    result = result_of(case, "fail", rules, reason)
    result.mismatch, result.cause = shown, cause
    return result


def result_of(case: Case, status: Status, rules: Rules, reason: str | None = None) -> Result:
    result = Result(case.id, rules.implementation, status, rules.suite, case.origin.file, case.tags)
    result.reason = reason
    if status != "pass" and case.expected is not UNSET:
        result.expected = builtins(case.expected)
    return result
