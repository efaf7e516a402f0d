"""What a change to an expectation, or to the match rules, means."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct

from ..base.errors import listing
from ..base.jsontext import builtins
from ..reporter.judge.comparators import comparator_of
from ..reporter.judge.matching import Matcher
from ..vectors.model import INVALID, VALID, Case, Expected
from ..vectors.rules import Rule


class Difference(Struct, frozen=True, gc=False):
    """One place that differs. A side that has nothing there is left out."""

    path: str
    old: Any = UNSET
    new: Any = UNSET


def checked_outputs(expected: Expected) -> list[Any]:
    return expected.outputs if VALID in expected.verdicts else []


def accepts(expected: Expected, verdict: str) -> bool:
    return verdict in expected.verdicts or (verdict != VALID and INVALID in expected.verdicts)


def as_written(expected: Expected) -> dict[str, Any]:
    """The shortest spelling that still says something."""
    written: dict[str, Any] = builtins(expected)
    if not isinstance(expected.verdict, str):
        written["verdict"] = list(expected.verdict)
    elif expected.verdict == VALID and expected.outputs:
        del written["verdict"]
    return written


class Expectations:
    """Compares expectations under a suite's rules. A move within a tolerance is still a change."""

    def __init__(self, rules: list[Rule]) -> None:
        exact = [rule for rule in rules if comparator_of(rule).is_equivalence]
        self._matcher = Matcher(exact)
        self._literal = not exact

    def differ(self, old: Case, new: Case) -> bool:
        before, after = old.expected, new.expected
        if before and after and self._literal and before.verdict == VALID:
            output = before.output
            if type(output) in (str, int) and type(after.output) is type(output):
                if output != after.output:
                    return True
                if after.verdict == VALID and (old.requires, old.skip) == (new.requires, new.skip):
                    return False
        return any(self.differences(old, new))

    def differences(self, old: Case, new: Case) -> Iterator[Difference]:
        before, after = old.expected, new.expected
        if before and after:
            if set(before.verdicts) != set(after.verdicts):
                yield Difference("/expected/verdict", before.verdict, after.verdict)
            yield from self._of_outputs(checked_outputs(before), checked_outputs(after))
        elif before or after:
            yield Difference(
                "/expected", before and as_written(before), after and as_written(after)
            )
        if set(old.requires) != set(new.requires):
            yield Difference("/requires", old.requires, new.requires)
        if bool(old.skip) != bool(new.skip):
            yield Difference("/skip", old.skip, new.skip)

    def _of_outputs(self, old: list[Any], new: list[Any]) -> Iterator[Difference]:
        if len(old) == len(new) == 1:
            for found in self._matcher.place().mismatches(old[0], new[0]):
                yield Difference(f"/expected/output{found.path}", found.expected, found.observed)
        elif self._beyond(old, new) or self._beyond(new, old):
            if max(len(old), len(new)) > 1:
                yield Difference("/expected/output_any_of", old or UNSET, new or UNSET)
            else:
                yield Difference("/expected/output", *(s[0] if s else UNSET for s in (old, new)))

    def _beyond(self, outputs: list[Any], known: list[Any]) -> int:
        """How many of `outputs` are not among `known`."""
        return sum(not known or bool(self._matcher.mismatch(known, each)) for each in outputs)

    def loosening(self, old: Case, new: Case) -> str | None:
        """How the vector now demands less, if it does."""
        before, after = old.expected, new.expected
        if new.skip and not old.skip:
            return "it is now skipped"
        if new.requires and (features := sorted(set(new.requires) - set(old.requires))):
            return f"it is now skipped without {listing(features)}"
        if not (before and after):
            return "nothing is expected any more" if before else None
        if before.verdict != after.verdict and (why := _wider_verdicts(before, after)):
            return why
        if after.output is not UNSET or VALID not in after.verdicts:
            return None
        was, now = checked_outputs(before), after.outputs
        if was and not now:
            return "its output is no longer checked"
        if was and self._beyond(now, was) > self._beyond(was, now):
            return "more outputs are acceptable"
        return None


def _wider_verdicts(before: Expected, after: Expected) -> str | None:
    gained = {word for word in after.verdicts if not accepts(before, word)}
    lost = {word for word in before.verdicts if not accepts(after, word)}
    if VALID in gained:
        return "it need no longer be rejected"
    if INVALID in gained and not lost:
        return "any rejection now passes"
    return f"it also accepts {listing(sorted(gained))}" if len(gained) > len(lost) else None
