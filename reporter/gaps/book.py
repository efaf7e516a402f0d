"""Known gaps: the file, what a gap excuses, and when it is stale."""

import datetime
import hashlib
from collections.abc import Iterable
from typing import Any, Literal

from msgspec import UNSET, Struct, field

from ...base.errors import VecrunError, suggest
from ...base.jsontext import canonical
from ...base.patterns import can_match_below, matches, matches_any
from ...base.shapes import convert, read_toml
from ...base.snapshot import Snapshot
from ...base.values import as_list, same
from ...vectors.model import Case, Word

_OBSERVABLE = ("verdict", "output", "error", "message")
_EXCUSABLE_ERRORS = ("crash", "timeout", "exception", "protocol")


class Gap(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    id: Word
    reason: Word
    observed: dict[str, Any]
    link: str | None = None
    expires: datetime.date | None = None
    implementation: Word | list[Word] | None = None
    versions: Word | list[Word] | None = None
    vectors: list[str] = field(default_factory=list[str])
    patterns: list[str] = field(default_factory=list[str])
    pins: dict[str, str] = field(default_factory=dict[str, str])

    def applies_to(self, implementation: str, version: str | None) -> bool:
        if self.implementation is not None and implementation not in as_list(self.implementation):
            return False
        return self.versions is None or bool(
            version and matches_any(as_list(self.versions), version)
        )

    def expired(self, today: datetime.date) -> bool:
        return self.expires is not None and today > self.expires

    def excuses(self, vector: str, observed: dict[str, Any], pin: str, wrong_output: bool) -> bool:
        """Whether it describes this divergence of a vector that it lists."""
        if not all(
            name in observed and same(v, observed[name]) for name, v in self.observed.items()
        ):
            return False
        if vector in self.pins:
            return self.pins[vector] == pin
        return not wrong_output or "output" in self.observed


class StaleGap(Struct, frozen=True, omit_defaults=True):
    gap: str
    vector: str
    """An id or, where it matches nothing, the entry as it is written."""
    cause: Literal["passes", "changed", "matches_nothing"]
    implementation: str | None = None


class _GapsFile(Struct, forbid_unknown_fields=True):
    gap: list[dict[str, Any]] = field(default_factory=list[dict[str, Any]])


def load_gaps(snapshot: Snapshot) -> list[Gap]:
    gaps: dict[str, Gap] = {}
    for number, table in enumerate(convert(read_toml(snapshot), _GapsFile, snapshot.label).gap, 1):
        place = (
            f'{snapshot.label}, gap "{table["id"]}"'
            if "id" in table
            else f"{snapshot.label}, gap {number}"
        )
        gap = convert(table, Gap, place)
        try:
            if gap.id in gaps:
                raise VecrunError("this id is repeated")
            _check(gap)
        except VecrunError as error:
            raise error.at(place) from None
        gaps[gap.id] = gap
    return list(gaps.values())


def _check(gap: Gap) -> None:
    if not gap.reason.strip():
        raise VecrunError("the reason is blank")
    if not (gap.vectors or gap.patterns or gap.pins):
        raise VecrunError("it lists no vector", "give it `vectors`, `patterns` or `pins`")
    for name in gap.observed:
        if name not in _OBSERVABLE:
            raise VecrunError(f'unknown key "{name}" in observed', suggest(name, _OBSERVABLE))
    stated = [gap.observed[name] for name in ("verdict", "error") if name in gap.observed]
    if len(stated) != 1 or not isinstance(stated[0], str):
        hint = 'write observed = { verdict = "valid" }, or observed = { error = "crash" }'
        raise VecrunError("observed must name one of `verdict` and `error`", hint)
    if "error" in gap.observed and stated[0] not in _EXCUSABLE_ERRORS:
        raise VecrunError(
            f'no gap excuses the error "{stated[0]}"', suggest(stated[0], _EXCUSABLE_ERRORS)
        )
    try:
        canonical(gap.observed)
    except TypeError:
        raise VecrunError("observed holds a date or a time", "quote it") from None


def pin_of(case: Case, observed: dict[str, Any]) -> str:
    """A stored format: docs/gaps.md defines these bytes."""
    seen = {name: value for name, value in observed.items() if name != "message"}
    expected = None if case.expected is UNSET else case.expected.meaning()
    content = case.question() | {"expected": expected, "observed": seen}
    return hashlib.sha256(canonical(content)).hexdigest()[:32]


class GapBook:
    """The gaps that apply to one implementation, found by a vector's id."""

    def __init__(self, gaps: Iterable[Gap], implementation: str, version: str | None) -> None:
        self._implementation = implementation
        self.gaps = [gap for gap in gaps if gap.applies_to(implementation, version)]
        self._patterned = [gap for gap in self.gaps if gap.patterns]
        self._by_id: dict[str, list[Gap]] = {}
        for gap in self.gaps:
            for vector in {*gap.vectors, *gap.pins}:
                self._by_id.setdefault(vector, []).append(gap)
        self._unmatched = {(g.id, v): False for g in self.gaps for v in (*g.vectors, *g.pins)}
        self._unmatched |= {(g.id, pattern): True for g in self.gaps for pattern in g.patterns}
        """Each entry that no vector has matched yet, and whether it is a pattern."""

    def listing(self, vector: str) -> list[Gap]:
        named = self._by_id.get(vector, [])
        if not self._patterned:
            return named
        return named + [
            g for g in self._patterned if matches_any(g.patterns, vector) and g not in named
        ]

    def see(self, cases: list[Case]) -> None:
        """Take note of vectors that exist, selected or not."""
        for case in cases if self._unmatched else ():
            for gap in self.listing(case.id):
                self._unmatched.pop((gap.id, case.id), None)
                for pattern in gap.patterns:
                    if matches(pattern, case.id):
                        self._unmatched.pop((gap.id, pattern), None)

    def unmatched(self, unread_suites: Iterable[str]) -> list[StaleGap]:
        """The entries that match nothing, and could not in a suite that this run left unread."""
        prefixes = [f"{suite}/" for suite in unread_suites]
        return [
            StaleGap(gap, entry, "matches_nothing")
            for (gap, entry), is_pattern in self._unmatched.items()
            if not any(
                can_match_below(entry, p) if is_pattern else entry.startswith(p) for p in prefixes
            )
        ]

    def stale(self, vector: str, status: str, pin: str | None) -> list[StaleGap]:
        """What one result makes stale."""
        return [
            StaleGap(
                gap.id, vector, "passes" if status == "pass" else "changed", self._implementation
            )
            for gap in self.listing(vector)
            if status == "pass" or (status == "fail" and pin and gap.pins.get(vector, pin) != pin)
        ]
