"""The changes to some suites, with their totals and the known gaps that they affect."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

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
        self.summary |= {
            "rules_changed": len(rules),
            "loosened": len([item for item in (*changes, *rules) if item.loosened]),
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
