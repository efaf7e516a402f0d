"""Finding the gaps that list a vector, and the entries that have gone stale."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import UNSET, Struct

from ...base.jsontext import canonical, show
from ...base.patterns import Patterns, SuiteNames
from ...vectors.model import Case
from ..results import Result
from .file import PARTICULARS, Gap

_UNPINNED = ("message", *PARTICULARS)


class StaleGap(Struct, frozen=True, omit_defaults=True):
    gap: str
    vector: str
    """An id or, where it matches nothing, the entry as it is written."""
    cause: Literal["passes", "changed", "matches_nothing"]
    implementation: str | None = None


def pin_of(case: Case, observed: dict[str, Any], cause: str | None = None) -> str:
    """The digest of a vector and its failure. It is stored: see docs/gaps-reference.md."""
    seen = {name: value for name, value in observed.items() if name not in _UNPINNED}
    expected = None if case.expected is UNSET else case.expected.meaning()
    content = case.question() | {"expected": expected, "observed": seen}
    if case.then:
        content["then"] = case.meaning()["then"]
    # A consumer's output gets digits of its own, which a gap leaves out if that output is random.
    output = [seen.pop("output")] if case.then and "output" in seen else None
    pin = hashlib.sha256(canonical(content)).hexdigest()[:32]
    if output:
        return f"{pin}-{hashlib.sha256(canonical(output)).hexdigest()[:8]}"
    if not cause or not (observed.get("error") == "exception" or "type" in observed):
        return pin
    # Of a message such as "KeyError: 'a'", the cause keeps only the class, which tells too little.
    if cause.endswith(f": {observed.get('type')}"):
        cause += "".join(re.findall(r"'\w+'", observed["message"].partition("\n")[0])[:1])
    return f"{pin}-{hashlib.sha256(canonical(cause)).hexdigest()[:8]}"


class GapIndex:
    """Gaps, found by the id of a vector that they list."""

    def __init__(self, gaps: list[Gap]) -> None:
        self.gaps = gaps
        self._by_id: dict[str, list[Gap]] = {}
        self._by_pattern: dict[str, list[int]] = {}
        for number, gap in enumerate(gaps):
            for vector in {*gap.vectors, *gap.pins}:
                self._by_id.setdefault(vector, []).append(gap)
            for pattern in gap.patterns:
                self._by_pattern.setdefault(pattern, []).append(number)
        self._patterns = Patterns(self._by_pattern)

    def listing(self, vector: str) -> list[Gap]:
        """The gaps that name the vector, and then those with a pattern for it, in file order."""
        named = self._by_id.get(vector, [])
        if not (self._by_pattern and (patterns := self._patterns.matching(vector))):
            return named
        numbers = sorted({number for pattern in patterns for number in self._by_pattern[pattern]})
        return list({gap.id: gap for gap in (*named, *(self.gaps[n] for n in numbers))}.values())


class GapBook(GapIndex):
    """The gaps that apply to one implementation."""

    def __init__(
        self,
        gaps: Iterable[Gap],
        implementation: str,
        version: str | None,
        platform: str | None = None,
    ) -> None:
        super().__init__([g for g in gaps if g.applies_to(implementation, version, platform)])
        self._implementation = implementation

    def why_not_excused(self, failure: Result) -> str | None:
        """Why the gap that lists a failure does not excuse it. None if no gap lists it."""
        if not failure.pin or not (listed := self.listing(failure.id)):
            return None
        gap = listed[-1]
        if failure.rounds and not gap.flaky:
            return f'gap "{gap.id}" lists it, but only a gap with flaky = true lets it also pass'
        if failure.rounds and not gap.excuses(failure):
            return f'gap "{gap.id}" lists it, but has expired, or does not describe each failure'
        if gap.excuses(failure):
            return f'gap "{gap.id}" expired on {gap.expires}'
        if gap.names_instability:
            return f'gap "{gap.id}" lists it, but only for passing in some rounds of --repeat'
        if names := gap.other_particulars(failure):
            stated = " and ".join(f"the {name} {show(gap.observed[name])}" for name in names)
            return f'gap "{gap.id}" lists it, but only for {stated}'
        return f'gap "{gap.id}" lists it, but not with this input, expectation or answer'

    def stale(self, vector: str, result: Result | None) -> list[StaleGap]:
        """The entries that one result makes stale. None stands for a pass."""
        listed, name = self.listing(vector), self._implementation
        if result is None or result.status == "pass":
            return [StaleGap(gap.id, vector, "passes", name) for gap in listed if not gap.flaky]
        if result.status != "fail" or not result.pin or result.rounds:
            return []
        return [
            StaleGap(gap.id, vector, "changed", name)
            for gap in listed
            if vector in gap.pins
            and not gap.names_instability
            and (not gap.pin_fits(result) or gap.other_particulars(result))
        ]


class MatchedEntries(GapIndex):
    """Which entries of the gaps name a vector that exists, whether it was selected or not."""

    def __init__(self, gaps: list[Gap]) -> None:
        super().__init__(gaps)
        self.in_suite: dict[str, set[str]] = {}
        """By suite, the ids and the patterns that name one of its vectors."""

    def see(self, suite: str, cases: list[Case]) -> None:
        entries = self.in_suite.setdefault(suite, set())
        for case in cases if self.gaps else ():
            if case.id in self._by_id:
                entries.add(case.id)
            if self._by_pattern:
                entries.update(map(_as_pattern, self._patterns.matching(case.id)))

    def unmatched(self, book: GapBook, read: set[str], unread: Iterable[str]) -> list[StaleGap]:
        """The entries that match no vector. One that could match in an `unread` suite is spared."""
        others = SuiteNames(unread)
        matched = {entry for suite in read for entry in self.in_suite.get(suite, ())}
        return [
            StaleGap(gap.id, entry, "matches_nothing")
            for gap in book.gaps
            for entries, spelled, may_be_in_others in (
                ([*gap.vectors, *gap.pins], str, others.hold),
                (gap.patterns, _as_pattern, others.can_match),
            )
            for entry in entries
            if spelled(entry) not in matched and not may_be_in_others(entry)
        ]


def _as_pattern(pattern: str) -> str:
    """An id may hold a star too, so a pattern is marked in a way that no id starts with."""
    return f"/{pattern}"
