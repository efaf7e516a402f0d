"""Making the entries of known gaps follow their vectors from one version of a suite to the next."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from ..base.patterns import Patterns, matches
from ..reporter.gaps.file import Gap
from .diff.changes import SuiteDiff
from .diff.summary import AffectedGap


class GapMoves:
    """`ids` has, for each of the suites, those of its new version."""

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
