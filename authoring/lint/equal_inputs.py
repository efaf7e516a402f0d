"""What to say of vectors that have the same input."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from ...base.errors import listing
from ...base.jsontext import show
from ...base.values import ABSENT, paired_children
from ...reporter.judge.matching import Alternatives, Matcher
from ...vectors.model import VALID, Case, Expected
from ..content import content_keys
from ..expectations import Expectations, as_written
from .findings import NAMED, Finding


def judge_equal_inputs(cases: list[Case], expectations: Expectations) -> Finding:
    ids, matcher = [case.id for case in cases], expectations.matcher(cases[0])
    distinct = list(dict(zip(content_keys(cases), cases, strict=True)).values())
    if not any(expectations.differ(distinct[0], case) for case in distinct[1:]):
        message = f"{listing(ids, NAMED)} have the same input and expectation"
        return Finding("duplicate", message, ids)
    for features, expected in _asked_together(distinct):
        if not _can_all_be_met(expected, expectations, matcher):
            asked = [case for case in cases if case.expected and features.issuperset(case.requires)]
            return _contradiction(asked, expectations)
    message = (
        f"{listing(ids, NAMED)} have the same input; their expectations differ, but can be met"
    )
    return Finding("overlap", message, ids)


def _asked_together(cases: list[Case]) -> Iterator[tuple[frozenset[str], list[Expected]]]:
    """Each set of required features, with all that is expected of an implementation that has it.

    Vectors that require different features may be meant for different implementations.
    """
    groups: dict[frozenset[str], list[Expected]] = {}
    for case in cases:
        groups.setdefault(frozenset(case.requires), []).extend(
            [case.expected] if case.expected else []
        )
    for features in groups:
        if 2 ** len(features) < len(groups):
            sizes = range(len(features) + 1)
            subsets = [frozenset(s) for n in sizes for s in itertools.combinations(features, n)]
        else:
            subsets = [other for other in groups if other <= features]
        if expected := [each for subset in subsets for each in groups.get(subset, ())]:
            yield features, expected


def _contradiction(cases: list[Case], expectations: Expectations) -> Finding:
    first, *rest = cases
    others = [case for case in rest if expectations.differ(first, case)]
    named = (
        f"{case.id} ({case.place}) expects {show(as_written(case.expected))}"
        for case in (first, *others)
        if case.expected
    )
    message = f"the same input, and no answer passes them all: {listing(named, NAMED)}"
    return Finding("contradiction", message, [case.id for case in cases])


def _can_all_be_met(expected: list[Expected], expectations: Expectations, matcher: Matcher) -> bool:
    agreed = expectations.verdicts_that_meet(expected)
    if agreed != {VALID}:
        return bool(agreed)
    outputs = [each.outputs for each in expected if each.outputs]
    demands = [Alternatives(acceptable, matcher) for acceptable in outputs]
    # Under a rule such as `subset`, an answer may have to hold what each of them states.
    joined = functools.reduce(_joined, (acceptable[0] for acceptable in outputs), ABSENT)
    for candidate in itertools.chain(*outputs, [joined] if outputs else []):
        unmet = next((n for n, demand in enumerate(demands) if not demand.accept(candidate)), None)
        if unmet is None:
            return True
        # The demand that refused this candidate will probably refuse the next, so ask it early.
        demands.insert(0, demands.pop(unmet))
    return not demands


def _joined(one: Any, other: Any) -> Any:
    """The first value, with what it leaves out or leaves null taken from the second."""
    if type(one) is type(other) in (dict, list):
        parts = {step: _joined(a, b) for step, a, b in paired_children(one, other)}
        return parts if type(one) is dict else list(parts.values())
    return other if one is ABSENT or (one is None and other is not ABSENT) else one
