"""One result from those that a vector had in the rounds of `--repeat`."""

import datetime
from collections.abc import Sequence
from typing import Any

from msgspec import structs

from ...base.errors import listing
from ...vectors.model import Case
from ..gaps.book import GapBook, pin_of
from ..gaps.file import UNSTABLE, Gap
from ..results import Result, Round

_CAUSE = f"{UNSTABLE}: its status differs between the rounds"


def over_rounds(
    case: Case, results: Sequence[Result | None], book: GapBook, today: datetime.date
) -> Result | None:
    """`results` has one for each round, in order. None stands for a pass."""
    others = [result for result in results if result and result.status != "pass"]
    # A round without a pin was not judged, so it shows neither steadiness nor the lack of it.
    if unjudged := [r for r in others if r.status == "fail" and not r.pin]:
        return unjudged[-1]
    if len({result.status if result else "pass" for result in results}) == 1:
        return results[-1]
    result = _unstable(case, results, others)
    gaps = [g for g in book.listing(case.id) if g.flaky and not g.expired(today)]
    if gap := _excusing(gaps, result, others):
        result.status, result.gap, result.reason = "known_interop_gap", gap.id, gap.reason
    else:
        result.remark = book.why_not_excused(result)
    return result


def _unstable(case: Case, results: Sequence[Result | None], others: list[Result]) -> Result:
    """A vector that never passed gets no pin, because a flaky gap would hide a steady failure."""
    pins = {result.pin for result in others}
    common_pin = pins.pop() if len(pins) == 1 else None
    has_passed = len(others) < len(results)
    shown = next((result for result in others if result.status == "fail"), others[0])
    message = _describe(results)
    return structs.replace(
        shown,
        status="fail",
        gap=None,
        reason=f"{UNSTABLE}: {message}",
        observed={"error": UNSTABLE, "message": message},
        mismatch=None,
        canonical_hex=None,
        was=None,
        pin=(common_pin or pin_of(case, {"error": UNSTABLE})) if has_passed else None,
        unannounced=False,
        cause=_CAUSE,
        rounds=[Round(r.status, r.observed, r.pin) if r else Round("pass") for r in results],
        detail=shown.reason if shown.mismatch and not shown.gap else shown.detail,
        remark=None,
    )


def _describe(results: Sequence[Result | None]) -> str:
    numbers: dict[str, list[str]] = {}
    for number, result in enumerate(results, 1):
        outcome = f"{result.status} ({result.cause})" if result and result.cause else "pass"
        numbers.setdefault(outcome, []).append(str(number))
    outcomes = (
        f"{outcome} in round{'s' * (len(some) > 1)} {listing(some, 5)}"
        for outcome, some in list(numbers.items())[:5]
    )
    return f"{'; '.join(outcomes)}; round 1 is in reverse order, and the last in the suite's"


def _excusing(flaky_gaps: list[Gap], unstable: Result, others: list[Result]) -> Gap | None:
    """A gap that names the error `unstable`, or else gaps that describe every failing round."""
    if not unstable.pin:
        return None
    found = [next((g for g in flaky_gaps if r.pin and g.excuses(r)), None) for r in others]
    return found[0] if all(found) else next((g for g in flaky_gaps if g.excuses(unstable)), None)


def pinned_observation(failure: Result) -> dict[str, Any]:
    """What a failure's pin describes. Where every failing round is alike, it is such a round."""
    rounds = (each.observed for each in failure.rounds or () if each.pin == failure.pin)
    return next(rounds, failure.observed) or {}
