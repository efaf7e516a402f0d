"""What a change to a suite's match rules means."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, structs

from ...reporter.judge.comparators import comparator_of
from ...reporter.judge.comparators.interface import Comparator
from ...reporter.judge.matching import precision_of
from ...vectors.rules import ANY_DEPTH, NO_EFFECT, Rule, Step, rules_for

_Key = tuple[str, str | None, bool, bool]
_Operation = Annotated[str, Meta(description="The operation whose own rule it is")]


class ChangedRule(Struct, frozen=True):
    suite: str
    at: str
    old: str | None
    new: str | None
    loosened: bool
    operation: _Operation | UnsetType = UNSET


def rule_changes(
    suite: str, old: list[Rule], new: list[Rule], operations: Iterable[str]
) -> list[ChangedRule]:
    """The changes to the suite's rules, and to those that each of `operations` is judged by."""
    changes = _changes(suite, rules_for(UNSET, old), rules_for(UNSET, new))
    with_own_rules = {rule.operation for rule in (*old, *new)}
    for name in (name for name in operations if name in with_own_rules):
        own = _changes(suite, rules_for(name, old), rules_for(name, new))
        changes += (structs.replace(change, operation=name) for change in own)
    return changes


def _changes(suite: str, old: list[Rule], new: list[Rule]) -> list[ChangedRule]:
    before, after = _in_order(old), _in_order(new)
    changes: list[ChangedRule] = []
    for key, either in (before | after).items():
        was, now = before.get(key), after.get(key)
        if _described(was) != _described(now):
            loosened = now.loosens(was) if now else not either.lenient
            changes.append(ChangedRule(suite, key[0], _described(was), _described(now), loosened))
    return [*changes, *_changes_of_order(suite, before, after)]


def _in_order(rules: list[Rule]) -> dict[_Key, Comparator]:
    """The rules in their order. Of several of one kind at one pointer, only the last counts."""
    found: dict[_Key, Comparator] = {}
    for rule in rules:
        found.pop(key := (rule.at, rule.kind, bool(rule.plugin), rule.is_literal), None)
        found[key] = comparator_of(rule)
    return {} if list(found) == [(NO_EFFECT.at, NO_EFFECT.kind, False, False)] else found


def _changes_of_order(
    suite: str, before: dict[_Key, Comparator], after: dict[_Key, Comparator]
) -> Iterator[ChangedRule]:
    """The pairs of rules that swapped places, where that changes which of them wins."""
    position = {key: number for number, key in enumerate(before)}
    kept = [key for key in after if key in before]
    if kept == sorted(kept, key=position.__getitem__):
        return
    # Two different pointers can lead to the same place only if both have a wildcard.
    rivals: dict[object, list[_Key]] = {}
    for key in kept:
        rule = after[key].rule
        has_wildcard = not {"*", ANY_DEPTH}.isdisjoint(rule.steps)
        rivals.setdefault(precision_of(rule) if has_wildcard else rule.at, []).append(key)
    for keys in rivals.values():
        for first, second in itertools.combinations(keys, 2):
            loser, winner = after[first], after[second]
            if position[first] > position[second] and _compete(loser, winner):
                looser = winner.loosens(loser if type(loser) is type(winner) else None)
                yield ChangedRule(
                    suite, second[0], _over(loser, winner), _over(winner, loser), looser
                )


def _compete(one: Comparator, other: Comparator) -> bool:
    """Whether some value falls to both rules, and they may judge it differently."""
    if not _overlap(one.rule.steps, other.rule.steps):
        return False
    if one.checks_nothing or other.checks_nothing:  # Such a rule wins wherever it stands.
        return False
    share_a_type = not (one.acts_on and other.acts_on) or {*one.acts_on} & {*other.acts_on}
    return bool(share_a_type) and (type(one), _described(one)) != (type(other), _described(other))


def _overlap(one: Sequence[Step], other: Sequence[Step]) -> bool:
    """Whether some place fits both pointers."""
    for left, right in ((one, other), (other, one)):
        if left and left[0] is ANY_DEPTH:
            return _overlap(left[1:], right) or (bool(right) and _overlap(left, right[1:]))
    if not (one and other):
        return not (one or other)
    return (one[0] == other[0] or "*" in (one[0], other[0])) and _overlap(one[1:], other[1:])


def _over(winner: Comparator, loser: Comparator) -> str:
    return f"{winner} wins over {loser}"


def _described(comparator: Comparator | None) -> str | None:
    """What the rule does. A tolerance's name is left out, so that renaming it is no change."""
    return comparator and (comparator.settings or comparator.name)
