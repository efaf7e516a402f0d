"""Finding the gaps that list a vector, and the entries that have gone stale."""

import hashlib
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import UNSET, Struct

from ...base.jsontext import canonical
from ...base.patterns import can_match_below, matches, matches_any
from ...vectors.model import Case
from ..results import Result
from .file import Gap


class StaleGap(Struct, frozen=True, omit_defaults=True):
    gap: str
    vector: str
    """An id or, where it matches nothing, the entry as it is written."""
    cause: Literal["passes", "changed", "matches_nothing"]
    implementation: str | None = None


def pin_of(case: Case, observed: dict[str, Any]) -> str:
    """A stored format: docs/gaps.md defines these bytes."""
    seen = {name: value for name, value in observed.items() if name != "message"}
    expected = None if case.expected is UNSET else case.expected.meaning()
    content = case.question() | {"expected": expected, "observed": seen}
    return hashlib.sha256(canonical(content)).hexdigest()[:32]


class _Index:
    """Gaps, found by the id of a vector that they list."""

    def __init__(self, gaps: list[Gap]) -> None:
        self.gaps = gaps
        self._patterned = [gap for gap in gaps if gap.patterns]
        self._by_id: dict[str, list[Gap]] = {}
        for gap in gaps:
            for vector in {*gap.vectors, *gap.pins}:
                self._by_id.setdefault(vector, []).append(gap)

    def listing(self, vector: str) -> list[Gap]:
        named = self._by_id.get(vector, [])
        if not self._patterned:
            return named
        return named + [
            g for g in self._patterned if matches_any(g.patterns, vector) and g not in named
        ]


class GapBook(_Index):
    """The gaps that apply to one implementation."""

    def __init__(self, gaps: Iterable[Gap], implementation: str, version: str | None) -> None:
        super().__init__([gap for gap in gaps if gap.applies_to(implementation, version)])
        self._implementation = implementation

    def why_not_excused(self, failure: Result) -> str | None:
        """What to say of a failure that some gap lists."""
        if not failure.pin or not (listed := self.listing(failure.id)):
            return None
        if (gap := listed[-1]).excuses(failure):
            return f'gap "{gap.id}" expired on {gap.expires}'
        return f'gap "{gap.id}" lists it, but not with this input, expectation or answer'

    def stale(self, vector: str, result: Result | None) -> list[StaleGap]:
        """The entries that one result makes stale. None stands for a pass."""
        listed, name = self.listing(vector), self._implementation
        if result is None or result.status == "pass":
            return [StaleGap(gap.id, vector, "passes", name) for gap in listed]
        pin = result.pin if result.status == "fail" else None
        changed = [gap for gap in listed if pin and gap.pins.get(vector, pin) != pin]
        return [StaleGap(gap.id, vector, "changed", name) for gap in changed]


class MatchedEntries(_Index):
    """Which entries of the gaps name a vector that exists, whether it was selected or not."""

    def __init__(self, gaps: list[Gap]) -> None:
        super().__init__(gaps)
        self._suites_of: dict[tuple[str, str], set[str]] = {}

    def see(self, suite: str, cases: list[Case]) -> None:
        for case in cases if self.gaps else ():
            for gap in self.listing(case.id):
                for entry in (case.id, *(p for p in gap.patterns if matches(p, case.id))):
                    self._suites_of.setdefault((gap.id, entry), set()).add(suite)

    def unmatched(self, book: GapBook, read: set[str], unread: Iterable[str]) -> list[StaleGap]:
        """The book's entries that match nothing in the suites `read`, and cannot in `unread`."""
        prefixes = [f"{suite}/" for suite in unread]
        return [
            StaleGap(gap.id, entry, "matches_nothing")
            for gap in book.gaps
            for entries, can_match in (
                ([*gap.vectors, *gap.pins], str.startswith),
                (gap.patterns, can_match_below),
            )
            for entry in entries
            if read.isdisjoint(self._suites_of.get((gap.id, entry), ()))
            and not any(can_match(entry, prefix) for prefix in prefixes)
        ]
