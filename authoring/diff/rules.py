"""What a change to a suite's match rules means."""

import itertools
from collections.abc import Iterator

from msgspec import Struct

from ...base.pointers import pointer_steps
from ...reporter.judge.comparators import comparator_of
from ...reporter.judge.comparators.interface import Comparator
from ...reporter.judge.matching import precision_of
from ...vectors.rules import Rule

_Key = tuple[str, str | None, bool]


class RuleChange(Struct, frozen=True):
    at: str
    old: str | None
    new: str | None
    loosened: bool


def rule_changes(old: list[Rule], new: list[Rule]) -> list[RuleChange]:
    before, after = _in_order(old), _in_order(new)
    changes: list[RuleChange] = []
    for key, either in (before | after).items():
        was, now = before.get(key), after.get(key)
        if _described(was) != _described(now):
            loosened = now.loosens(was) if now else not either.lenient
            changes.append(RuleChange(key[0], _described(was), _described(now), loosened))
    return [*changes, *_changes_of_order(before, after)]


def _in_order(rules: list[Rule]) -> dict[_Key, Comparator]:
    """The rules in their order. Of several of one kind at one pointer, only the last counts."""
    found: dict[_Key, Comparator] = {}
    for rule in rules:
        found.pop(key := (rule.at, rule.kind, bool(rule.plugin)), None)
        found[key] = comparator_of(rule)
    return found


def _changes_of_order(
    before: dict[_Key, Comparator], after: dict[_Key, Comparator]
) -> Iterator[RuleChange]:
    """The pairs of rules that swapped places, where that changes which of them wins."""
    position = {key: number for number, key in enumerate(before)}
    kept = [key for key in after if key in before]
    if kept == sorted(kept, key=position.__getitem__):
        return
    # Two different pointers can lead to the same place only if both have a wildcard.
    rivals: dict[str | int, list[_Key]] = {}
    for key in kept:
        rivals.setdefault(precision_of(after[key].rule) or key[0], []).append(key)
    for keys in rivals.values():
        for first, second in itertools.combinations(keys, 2):
            loser, winner = after[first], after[second]
            if position[first] > position[second] and _compete(loser, winner):
                looser = winner.loosens(loser if type(loser) is type(winner) else None)
                yield RuleChange(second[0], _over(loser, winner), _over(winner, loser), looser)


def _compete(one: Comparator, other: Comparator) -> bool:
    """Whether some value falls to both rules, and they may judge it differently."""
    steps = itertools.zip_longest(pointer_steps(one.rule.at), pointer_steps(other.rule.at))
    if any(None in pair or (pair[0] != pair[1] and "*" not in pair) for pair in steps):
        return False
    if one.checks_nothing or other.checks_nothing:  # Such a rule wins wherever it stands.
        return False
    share_a_type = not (one.acts_on and other.acts_on) or {*one.acts_on} & {*other.acts_on}
    return bool(share_a_type) and (type(one), _described(one)) != (type(other), _described(other))


def _over(winner: Comparator, loser: Comparator) -> str:
    return f"{winner} wins over {loser}"


def _described(comparator: Comparator | None) -> str | None:
    """What the rule does. A tolerance's name is left out, so that renaming it is no change."""
    return comparator and (comparator.settings or comparator.name)
