"""The changes to some suites: their totals, the known gaps that they affect, and moving those."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct, structs

from ...base.patterns import Patterns, matches
from ...reporter.gaps.book import GapIndex
from ...reporter.gaps.file import Gap
from .changes import KINDS, Change, SuiteDiff


class AffectedGap(Struct, frozen=True):
    gap: str
    vector: str
    effect: str


class Diff:
    def __init__(self, suites: Sequence[SuiteDiff], gaps: Sequence[Gap]) -> None:
        self.suites = suites
        self.gaps = _affected(list(gaps), suites) if gaps else []
        changes = [change for suite in suites for change in suite.changes]
        self.summary: dict[str, int] = dict.fromkeys(KINDS, 0)
        for kinds, number in Counter([change.kinds for change in changes]).items():
            for kind in kinds:
                self.summary[kind] += number
        rules = [rule for suite in suites for rule in suite.rules]
        self.requirements = [each for suite in suites for each in suite.requirements]
        if self.requirements:
            self.summary["requirements_changed"] = len(self.requirements)
        self.summary |= {
            "rules_changed": len(rules),
            "loosened": sum(bool(c.loosened) for c in (*changes, *rules, *self.requirements)),
            "unchanged": sum(suite.unchanged for suite in suites),
        }
        self.descriptions_changed = sum(suite.descriptions_changed for suite in suites)

    @property
    def kind_of_change(self) -> str:
        """In words, what has changed in files whose bytes differ."""
        what = "meaning" if self else "bytes only (such as layout, order, tags or descriptions)"
        return f"a change of {what}"

    def __bool__(self) -> bool:
        return any(self.suites)


def _affected(gaps: list[Gap], suites: Sequence[SuiteDiff]) -> list[AffectedGap]:
    index, order = GapIndex(gaps), {gap.id: number for number, gap in enumerate(gaps)}
    found = [affected for suite in suites for affected in _effects(index, suite)]
    return sorted(found, key=lambda affected: order[affected.gap])


def _effects(index: GapIndex, suite: SuiteDiff) -> Iterator[AffectedGap]:
    for vector in suite.respelled:
        effect = "its expectation is spelled anew, so its pin no longer holds"
        pinning = (gap for gap in index.listing(vector) if vector in gap.pins)
        yield from (AffectedGap(gap.id, vector, effect) for gap in pinning)
    for change in suite.changes:
        old, new = change.old.id, change.new.id
        before, after = ({gap.id: gap for gap in index.listing(vector)} for vector in (old, new))
        for name, gap in (before | after).items():
            if effect := _effect(change, name in before, name in after, old in gap.pins):
                yield AffectedGap(name, old if name in before else new, effect)


def _effect(change: Change, was_listed: bool, is_listed: bool, pinned: bool) -> str | None:
    if change.kinds == ("removed",):
        return "the vector was removed"
    if change.kinds == ("added",):
        return "the gap covers this new vector"
    if not was_listed:
        return f"this id now names what was {change.old.id}"
    if not is_listed or (pinned and "renamed" in change.kinds):
        return f"the vector is now {change.new.id}"
    if change.kinds == ("renamed",):
        return None
    return "the vector changed" + (", so its pin no longer holds" if pinned else "")


class GapMoves:
    """Makes the entries of known gaps follow their vectors from one version to the next.

    `ids` has, for each of the suites, those of its new version.
    """

    def __init__(self, suites: Sequence[SuiteDiff], ids: Mapping[str, Sequence[str]]) -> None:
        self._ids = ids
        changes = [change for suite in suites for change in suite.changes]
        self._renamed = {c.old.id: c.new.id for c in changes if "renamed" in c.kinds}
        self._removed = {c.old.id for c in changes if "removed" in c.kinds}
        self._arrived = {
            *self._renamed.values(),
            *(c.new.id for c in changes if "added" in c.kinds),
        }
        self._changed = {c.old.id for c in changes if c.kinds != ("renamed",)}
        self._entries_moved: set[tuple[str, str]] = set()
        self.lines: list[str] = []
        """What was done, for people."""

    def applied_to(self, gaps: Sequence[Gap]) -> list[Gap]:
        moved = map(self._moved, gaps)
        return [gap for gap in moved if gap.vectors or gap.pins or gap.patterns]

    def settles(self, affected: AffectedGap) -> bool:
        """Whether moving the entry has done all that the change of its vector asks."""
        is_moved = (affected.gap, affected.vector) in self._entries_moved
        return is_moved and affected.vector not in self._changed

    def _moved(self, gap: Gap) -> Gap:
        places = {old: self._place_of(old, gap) for old in (*gap.vectors, *gap.pins)}
        vectors = [new for old in gap.vectors if (new := places[old])]
        pins = {new: pin for old, pin in gap.pins.items() if (new := places[old])}
        patterns, outgrown = Patterns(gap.patterns), set[str]()
        for old, new in self._renamed.items() if gap.patterns else ():
            if old not in places and patterns.match(old) and not patterns.match(new):
                vectors.append(self._place_of(old, gap) or new)
                outgrown.update(patterns.matching(old))
        kept = [p for p in gap.patterns if p not in outgrown or self._may_still_match(p)]
        return structs.replace(gap, vectors=[*dict.fromkeys(vectors)], pins=pins, patterns=kept)

    def _may_still_match(self, pattern: str) -> bool:
        suites = [suite for suite in self._ids if pattern.startswith(f"{suite}/")]
        return not suites or any(matches(pattern, i) for suite in suites for i in self._ids[suite])

    def _place_of(self, old: str, gap: Gap) -> str | None:
        """None drops an entry whose id has passed to another vector, which it must not excuse."""
        if old in self._renamed:
            self.lines.append(f'gap "{gap.id}": moved {old} -> {self._renamed[old]}')
            self._entries_moved.add((gap.id, old))
            return self._renamed[old]
        if old in self._removed and old in self._arrived:
            self.lines.append(f'gap "{gap.id}": dropped {old}, which is now another vector')
            return None
        return old
