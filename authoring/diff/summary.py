"""The changes to some suites, with their totals and the known gaps that they affect."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ...base.patterns import matches_any
from ...reporter.gaps.file import Gap
from .changes import KINDS, Change, SuiteDiff


class AffectedGap(Struct, frozen=True):
    gap: str
    vector: str
    effect: str


class Diff:
    def __init__(self, suites: Sequence[SuiteDiff], gaps: Sequence[Gap]) -> None:
        self.suites = suites
        self.gaps = [found for gap in gaps for suite in suites for found in _effects(gap, suite)]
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

    def __bool__(self) -> bool:
        return any(self.suites)


def _effects(gap: Gap, suite: SuiteDiff) -> list[AffectedGap]:
    named = {*gap.vectors, *gap.pins}

    def lists(vector: str) -> bool:
        return vector in named or (bool(gap.patterns) and matches_any(gap.patterns, vector))

    found = [
        AffectedGap(gap.id, vector, "its expectation is spelled anew, so its pin no longer holds")
        for vector in suite.respelled
        if vector in gap.pins
    ]
    for change in suite.changes:
        old, new = change.old.id, change.new.id
        was = lists(old)
        now = was if old == new else lists(new)
        if (was or now) and (effect := _effect(change, was, now, old in gap.pins)):
            found.append(AffectedGap(gap.id, old if was else new, effect))
    return found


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
