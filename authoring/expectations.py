"""What a change to an expectation, or to the match rules, means."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import UNSET, Struct, UnsetType

from ..base.errors import listing
from ..base.jsontext import builtins
from ..reconstruct.suite import Suite
from ..reporter.judge.comparators import comparator_of
from ..reporter.judge.comparators.interface import Comparator, Mismatch, Place
from ..reporter.judge.matching import Alternatives, Matcher, rules_of
from ..reporter.judge.vocabulary import Vocabulary
from ..vectors.model import INVALID, VALID, Case, Expected, demanded_by
from ..vectors.rules import Rule, rules_for


class Difference(Struct, frozen=True, gc=False):
    """One place that differs. A side that has nothing there is left out."""

    path: str
    old: Any = UNSET
    new: Any = UNSET


def checked_outputs(expected: Expected) -> list[Any]:
    return expected.outputs if VALID in expected.verdicts else []


def _stated_outputs(expected: Expected) -> list[Any]:
    """The outputs that were meant to be checked: all but those beside `invalid` alone."""
    return [] if set(expected.verdicts) == {INVALID} else expected.outputs


def as_written(expected: Expected) -> dict[str, Any]:
    """The expectation as a suite would write it, without a needless `"verdict": "valid"`."""
    written: dict[str, Any] = builtins(expected)
    if not isinstance(expected.verdict, str):
        written["verdict"] = list(expected.verdict)
    elif expected.verdict == VALID and expected.outputs:
        del written["verdict"]
    return written


class _Matchers(NamedTuple):
    judging: Matcher
    meaning: Matcher
    """Only the rules under which two outputs that match mean the same."""
    stating: Matcher
    """Those, and the rules by which an expected output leaves something unsaid."""


class _WholeValue(Comparator):
    """Stands in for a plug-in, which may tell apart any two values, whatever other rules say."""

    holds_below = False

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        return Place(place.at, (), []).mismatches(expected, observed)


def _without_plugins(rule: Rule) -> Comparator:
    return _WholeValue(rule) if rule.plugin else comparator_of(rule)


def _count_missing(outputs: list[Any], known: list[Any], matcher: Matcher) -> int:
    """How many of `outputs` are not among `known`."""
    alternatives = Alternatives(known, matcher)
    return sum(not alternatives.accept(output) for output in outputs)


def _of_outputs(old: list[Any], new: list[Any], matcher: Matcher) -> Iterator[Difference]:
    if len(old) == len(new) == 1:
        for found in matcher.place().mismatches(old[0], new[0]):
            yield Difference(f"/expected/output{found.path}", found.expected, found.observed)
    elif _count_missing(old, new, matcher) or _count_missing(new, old, matcher):
        if max(len(old), len(new)) > 1:
            yield Difference("/expected/output_any_of", old or UNSET, new or UNSET)
        else:
            yield Difference("/expected/output", *(s[0] if s else UNSET for s in (old, new)))


def _states_less(new: Any, old: Any, matchers: _Matchers) -> bool:
    """Whether the outputs differ at some place of which the new one says nothing."""
    differing, stated = (
        {found.at for found in matcher.place().mismatches(new, old)}
        for matcher in (matchers.meaning, matchers.stating)
    )
    return bool(differing - stated)


class Expectations:
    """Compares expectations under a suite's rules. A move within a tolerance is still a change."""

    def __init__(self, suite: Suite, earlier: Suite | None = None) -> None:
        """`earlier` is the version that the old cases are from, if that is another."""
        self._vocabularies = [Vocabulary(each) for each in (suite, earlier) if each]
        self.rules = rules_of(suite)
        self._matchers = functools.cache(self._make_matchers)
        self._literal = not self.rules

    def _make_matchers(self, operation: str | UnsetType) -> _Matchers:
        pairs = [(rule, comparator_of(rule)) for rule in rules_for(operation, self.rules)]
        meaning = [rule for rule, each in pairs if each.is_equivalence or rule.plugin]
        stating = [rule for rule, each in pairs if each.leaves_unsaid or rule in meaning]
        return _Matchers(
            Matcher([rule for rule, _ in pairs]),
            Matcher(meaning, _without_plugins),
            Matcher(stating, _without_plugins),
        )

    def matcher(self, case: Case) -> Matcher:
        """The rules by which a run judges this case."""
        return self._matchers(case.operation).judging

    def _accepts(self, verdict: str) -> bool:
        return any(vocabulary.accepts(verdict) for vocabulary in self._vocabularies)

    def _meeting(self, expected: Expected, verdicts: set[str]) -> set[str]:
        """Those of `verdicts` that meet the expectation. Any code is taken to be declared."""
        named = verdicts.intersection(expected.verdicts)
        if INVALID not in expected.verdicts:
            return named
        return named | {verdict for verdict in verdicts - named if not self._accepts(verdict)}

    def verdicts_that_meet(self, expectations: list[Expected]) -> set[str]:
        """The verdicts that meet all the expectations, among the verdicts that those name."""
        distinct = {expected.verdicts: expected for expected in expectations}.values()
        verdicts = {verdict for expected in distinct for verdict in expected.verdicts}
        # Expectations without `invalid` go first, because they leave the fewest verdicts to try.
        for expected in sorted(distinct, key=lambda each: INVALID in each.verdicts):
            verdicts = self._meeting(expected, verdicts)
        return verdicts

    def differ(self, old: Case, new: Case) -> bool:
        before, after = old.expected, new.expected
        if before and after and self._literal and before.verdict == VALID:
            output = before.output
            if type(output) in (str, int) and type(after.output) is type(output):
                if output != after.output:
                    return True
                if after.verdict == VALID and demanded_by(old)[1:] == demanded_by(new)[1:]:
                    return False
        return any(self.differences(old, new))

    def differences(self, old: Case, new: Case) -> Iterator[Difference]:
        before, after = old.expected, new.expected
        if before and after:
            if set(before.verdicts) != set(after.verdicts):
                yield Difference("/expected/verdict", before.verdict, after.verdict)
            matcher = self._matchers(new.operation).meaning
            yield from _of_outputs(_stated_outputs(before), _stated_outputs(after), matcher)
        elif before or after:
            yield Difference(
                "/expected", before and as_written(before), after and as_written(after)
            )
        if set(old.requires) != set(new.requires):
            yield Difference("/requires", old.requires, new.requires)
        if bool(old.skip) != bool(new.skip):
            yield Difference("/skip", old.skip, new.skip)
        if old.then != new.then:
            yield Difference("/then", *(builtins(c.then) if c.then else UNSET for c in (old, new)))

    def loosening(self, old: Case, new: Case) -> str | None:
        """How the vector now demands less, if it does."""
        before, after = old.expected, new.expected
        if new.skip and not old.skip:
            return "it is now skipped"
        if new.requires and (features := sorted(set(new.requires) - set(old.requires))):
            return f"it is now skipped without {listing(features)}"
        if old.then and not new.then:
            return "its output is no longer read back"
        if old.then and new.then and old.then.control > new.then.control:
            return "any consumer now counts"
        if not (before and after):
            return "nothing is expected any more" if before else None
        if before.verdict != after.verdict and (why := self._wider_verdicts(before, after)):
            return why
        was, now = checked_outputs(before), checked_outputs(after)
        if was and not now and any(map(self._accepts, after.verdicts)):
            return "its output is no longer checked"
        return self._wider_outputs(was, now, self._matchers(new.operation)) if was else None

    def _wider_outputs(self, was: list[Any], now: list[Any], matchers: _Matchers) -> str | None:
        meaning = matchers.meaning
        if len(now) > 1 and _count_missing(now, was, meaning) > _count_missing(was, now, meaning):
            return "more outputs are acceptable"
        pairs = zip(now, was, strict=True) if self.rules and len(was) == len(now) else ()
        if any(_states_less(new, old, matchers) for new, old in pairs):
            return "less of its output is checked"
        return None

    def _wider_verdicts(self, before: Expected, after: Expected) -> str | None:
        old, new = set(before.verdicts), set(after.verdicts)
        gained, lost = new - self._meeting(before, new), old - self._meeting(after, old)
        if any(map(self._accepts, gained)) and not any(map(self._accepts, old)):
            return "it need no longer be rejected"
        if INVALID in gained and not lost:
            return "any rejection now passes"
        return f"it also accepts {listing(sorted(gained))}" if len(gained) > len(lost) else None
