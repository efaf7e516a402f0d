"""How today's judgement of a recorded run differs from that of the release which recorded it."""

from typing import Any

from ...base.errors import counted, listing
from ...base.text import cut
from ...reporter.report import Report
from ...reporter.results import Result

_Key = tuple[str, str]


def _judgements(report: Report) -> dict[_Key, tuple[Any, ...]]:
    """By implementation and vector, what was decided of each that did not pass."""
    return {(r.implementation, r.id): _decided(r) for r in report.results if r.status != "pass"}


def _decided(result: Result) -> tuple[Any, ...]:
    return result.status, result.gap, result.pin, result.mismatch and result.mismatch.path


def describe_corrections(recorded: Report, today: Report, version: str) -> list[str]:
    before, after = _judgements(recorded), _judgements(today)
    changed: dict[tuple[str, str, str], list[str]] = {}
    for key in before | after:
        was, now = before.get(key, ("pass",)), after.get(key, ("pass",))
        if was != now:
            changed.setdefault((key[0], was[0], now[0]), []).append(cut(key[1]))
    changes = [
        f'{counted(len(vectors), "vector")} of "{cut(name)}" differently '
        f"({'was' if was != now else 'for another reason, but still'} {was}"
        f"{f', now {now}' if was != now else ''}): {listing(vectors)}"
        for (name, was, now), vectors in changed.items()
    ]
    if recorded.exit_code != today.exit_code:
        changes.append(
            f"the run differently: it exited {recorded.exit_code}, now {today.exit_code}"
        )
    opening = f"a rule that was corrected since vecrun {version}"
    sentences = [f"{opening} judges {change}" for change in changes]
    if recorded.crosscheck and today.crosscheck:
        was, now = recorded.crosscheck["checks"], today.crosscheck["checks"]
        if was != now:
            sentences.append(
                f"{opening} counts the checks differently: {was.exact} exact and "
                f"{was.numerical} numerical then, {now.exact} and {now.numerical} now"
            )
    return sentences
