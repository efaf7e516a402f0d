"""Keys and match rules that no vector uses."""

from collections.abc import Callable, Iterator
from typing import Any

from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...base.patterns import Patterns
from ...base.values import children
from ...reconstruct.derive import NativeSuite
from ...reconstruct.suite import Suite
from ...reporter.judge.comparators import comparator_of
from ...reporter.judge.comparators.interface import RuleTree, arriving_at
from ...reporter.judge.matching import Matcher
from ...vectors.keys import Key
from ...vectors.model import Case
from ...vectors.rules import NO_EFFECT, Rule
from ..content import native_loader, recipe
from .findings import Finding


def unused_keys(suite: Suite, reopen: Callable[[], Suite]) -> list[str]:
    """The names of the unused keys of a suite that has been read. `reopen` opens it afresh."""
    if not (loader := native_loader(suite)):
        return []
    idle = [key for key in loader.keys.values() if key.name not in loader.used_keys]
    if not idle:
        return []
    yielded = {
        vector["id"]
        for file in loader.files
        if file.profile
        for key in file.keys.values()
        for vector in file.profile.key_vectors(key)
    }
    profiled = any(file.profile for file in loader.files)
    owners: dict[str, list[str]] = {}
    for key in idle:
        for spelling in _spellings(key, profiled):
            owners.setdefault(f"*{spelling.decode()}*", []).append(key.name)
    patterns, spelled = Patterns(owners), set[str]()
    for entry in loader.entries:
        if entry.vector.id not in yielded:
            written = dumps([recipe(entry), entry.vector.expected or None]).lower()
            spelled.update(patterns.matching(written.decode()))
    used = {name for pattern in spelled for name in owners[pattern]}
    names = [key.name for key in idle if key.name not in used]
    return _not_needed(names, reopen) if profiled else names


def _spellings(key: Key, profiled: bool) -> Iterator[bytes]:
    """The texts by which a vector can use a key without `$key`, such as its hex."""
    if profiled:  # A profile can look the key up by a name that the vector gives.
        yield dumps(key.name).lower()
    yield from (data.hex().encode() for data in (key.public_key, key.seed) if data)
    yield from (dumps(text).lower() for text in key.members.values() if isinstance(text, str))


def _not_needed(names: list[str], reopen: Callable[[], Suite]) -> list[str]:
    """Those keys that the suite loads without. Only a trial shows what a profile needs."""
    if not names or _loads_without(names, native_loader(reopen())):
        return names
    if len(names) == 1:
        return []
    half = len(names) // 2
    return _not_needed(names[:half], reopen) + _not_needed(names[half:], reopen)


def _loads_without(names: list[str], loader: NativeSuite | None) -> bool:
    assert loader
    for name in names:
        del loader.keys[name]
    try:
        for _ in loader.batches():
            pass
    except VecrunError:
        return False
    return True


class RuleUse:
    """Which match rules have had no expected value to act on so far."""

    def __init__(self, rules: list[Rule]) -> None:
        self.unused: dict[int, Rule] = {}
        self._trees: dict[object, RuleTree[tuple[type, ...]]] = {None: RuleTree()}
        """By operation, the types of value that each rule acts on."""
        for number, rule in enumerate(rules):
            tree = self._trees.setdefault(rule.operation, RuleTree())
            if not rule.operation or (rule.at, rule.kind) != (NO_EFFECT.at, NO_EFFECT.kind):
                tree.add(rule.steps, number, comparator_of(rule).acts_on)
                self.unused[number] = rule

    def see(self, output: Any, case: Case, matcher: Matcher) -> None:
        """`matcher` has the case's rules. It tells which texts hold values of their own."""
        top = self._trees.get(case.operation, self._trees[None])
        waiting = [(output, matcher.place(), [top], dict[int, tuple[type, ...]]())]
        while waiting:
            value, place, trees, above = waiting.pop()
            trees = arriving_at(trees)
            reached = above | dict(entry for tree in trees for entry in tree.here)
            for number, types in reached.items():
                if not types or type(value) in types:
                    self.unused.pop(number, None)
            idle = {number: types for number, types in reached.items() if number in self.unused}
            comparator = place.comparator_for(value, value)
            if inside := comparator and comparator.inside(value, place):
                waiting.append((*inside, trees, idle))
            for step, child in children(value):
                below = [each for tree in trees for each in tree.after(str(step))]
                if below or idle:
                    waiting.append((child, place.below(step), below, idle))

    def findings(self) -> Iterator[Finding]:
        for rule in self.unused.values():
            owner = f' of the operation "{rule.operation}"' if rule.operation else ""
            why = f"no expected output has any {comparator_of(rule).noun} there"
            message = f'the match rule at "{rule.at}"{owner} matches nothing: {why}'
            yield Finding("unused-rule", message)
