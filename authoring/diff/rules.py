"""What a change to a suite's match rules means."""

from msgspec import Struct

from ...reporter.judge.comparators import comparator_of
from ...reporter.judge.comparators.interface import Comparator
from ...vectors.rules import Rule


class RuleChange(Struct, frozen=True):
    at: str
    old: str | None
    new: str | None
    loosened: bool


def rule_changes(old: list[Rule], new: list[Rule]) -> list[RuleChange]:
    before, after = (
        {(r.at, r.kind, bool(r.plugin)): comparator_of(r) for r in rules} for rules in (old, new)
    )
    changes: list[RuleChange] = []
    for key, either in (before | after).items():
        was, now = before.get(key), after.get(key)
        if _described(was) != _described(now):
            loosened = now.loosens(was) if now else not either.lenient
            changes.append(RuleChange(key[0], _described(was), _described(now), loosened))
    return changes


def _described(comparator: Comparator | None) -> str | None:
    """A tolerance that only changed its name is no change."""
    return comparator and (comparator.settings or comparator.name)
