"""The match rules that a suite can state, and finding those that can have no effect."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, UnsetType, field, structs

from ..base.account import Account
from ..base.errors import VecrunError, suggest
from ..base.jsontext import builtins
from ..base.plugins import Plugin
from ..base.pointers import pointer_steps
from ..base.slips import slip_among
from ..base.table import Table
from ..base.values import children, is_array, is_object
from .model import Case

Bound = Annotated[float, Meta(ge=0)]
Step = str | None
ANY_DEPTH: Step = None
"""The step `**` of a rule's pointer, which stands for any number of steps, or none."""
_MOST_NAMES = 10_000  # Past this, the names are data, and no evidence of a slip.


class Tolerance(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    absolute: Bound = 0.0
    """The allowed difference."""
    relative: Bound = 0.0
    """The allowed difference as a share of the expected value. It must be below 1."""
    rationale: str = ""
    """Free text that says why these bounds are right."""

    def __post_init__(self) -> None:
        if not math.isfinite(self.absolute + self.relative):
            raise ValueError("a tolerance must be finite")


class RuleSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A rule as it is written in the config."""

    at: str
    """A JSON Pointer to where the rule applies, with all that is below it. `*` stands for any one
    step, `**` for any number of steps or none, and `""` for the whole output."""
    kind: str | None = field(default=None, name="as")
    """A way of comparing, which is built in or a plug-in."""
    tolerance: str | Tolerance | None = None
    """The name of a tolerance for the numbers there, or its keys as a table."""

    def __post_init__(self) -> None:
        if (self.kind is None) == (self.tolerance is None):
            raise ValueError("a rule takes either `as` or `tolerance`")
        if self.at and not self.at.startswith("/"):
            raise ValueError(f'`at` is a JSON Pointer: write "/{self.at}", or "" for the whole')


NO_EFFECT = RuleSpec("", "ordered")
"""It stands for an operation's `match = []`, which must still replace the suite's rules."""


class Rule(NamedTuple):
    """A rule with its names looked up."""

    at: str
    kind: str | None = None
    tolerance: str | None = None
    bounds: Tolerance | None = None
    plugin: Plugin | None = None
    """The comparator that `kind` names, unless that is a built-in one."""
    operation: str | None = None
    """The operation whose own `match` has this rule."""
    is_literal: bool = False
    """Whether `**` in `at` is the name of a member."""

    @property
    def steps(self) -> list[Step]:
        steps = pointer_steps(self.at)
        return [ANY_DEPTH if step == "**" and not self.is_literal else step for step in steps]

    def meaning(self) -> dict[str, Any]:
        """The form that goes into a task's id, which no release may change."""
        stated: dict[str, Any] = {
            "as": self.kind,
            "tolerance": self.tolerance,
            "bounds": builtins(self.bounds),
        }
        stated["operation"] = self.operation
        stated["plugin"] = True if self.plugin else None
        return {"at": self.at} | {name: v for name, v in stated.items() if v is not None}


def resolve_rules(
    specs: list[RuleSpec],
    tolerances: Mapping[str, Tolerance],
    comparators: Table[Any],
    place: str,
    is_stored: bool = False,
) -> list[Rule]:
    """`is_stored` is for the rules of a bundle, which must open whatever its release allowed."""
    rules: list[Rule] = []
    for spec in specs:
        if spec.tolerance is not None:
            name, bounds = _named_bounds(spec.tolerance, tolerances, place)
            if bounds.relative >= 1 and not is_stored:
                raise VecrunError(
                    f'{place}: the tolerance "{name}" has relative = '
                    f"{bounds.relative:g}, so 0 would pass for any number",
                    "`relative` is a fraction below 1, such as 1e-9, or 0.05 for 5%",
                )
            rules.append(Rule(spec.at, tolerance=name, bounds=bounds))
        elif spec.kind and spec.kind in comparators:
            row = comparators[spec.kind]
            rules.append(Rule(spec.at, spec.kind, plugin=row if isinstance(row, Plugin) else None))
        else:
            message = f'{place}: `as` cannot be "{spec.kind}"'
            raise VecrunError(message, suggest(spec.kind or "", comparators))
    return rules


def _named_bounds(
    stated: str | Tolerance, tolerances: Mapping[str, Tolerance], place: str
) -> tuple[str, Tolerance]:
    if isinstance(stated, Tolerance):
        name, bounds = f"{stated.absolute:g} + {stated.relative:g}x".removesuffix(" + 0x"), stated
    elif stated in tolerances:
        name, bounds = stated, tolerances[stated]
    else:
        raise VecrunError(f'{place}: there is no tolerance "{stated}"', suggest(stated, tolerances))
    return name, structs.replace(bounds, rationale="")


def rules_for(operation: str | UnsetType | None, rules: list[Rule]) -> list[Rule]:
    """An operation's own rules take the place of the suite's."""
    own = [rule for rule in rules if operation and rule.operation == operation]
    return own or [rule for rule in rules if rule.operation is None]


class RuleReach:
    """A misspelt rule that was to tighten the comparison lets a wrong answer pass."""

    def __init__(self, rules: list[Rule]) -> None:
        # What `ignore` names is often in the answer alone.
        self._idle = {
            rule: set[str]() for rule in rules if rule.kind != "ignore" and "/" in rule.at
        }
        """Each rule that has reached nothing so far, with the names that stood in its way."""
        self._unused_operations = {rule.operation for rule in rules if rule.operation}
        self._operations: set[str] = set()
        self._rules = rules

    def look_at(self, cases: list[Case]) -> None:
        if self._unused_operations:
            self._operations.update(case.operation for case in cases if case.operation)
        for rule, names in list(self._idle.items()):
            steps = rule.steps
            outputs = [each for case in cases if case.expected for each in case.expected.outputs]
            if _reaches(outputs, steps, names) or len(names) > _MOST_NAMES:
                del self._idle[rule]

    def tell(self, account: Account) -> None:
        for rule in _ignored_among(self._rules):
            why = f'the match rule at "{rule.at}" has no effect, as `ignore` covers that place'
            account.doubt("check", rule.at, "", why)
        for rule, names in self._idle.items():
            for step in filter(None, rule.steps):
                in_items = f"*/{step}" if f"*/{step}" in names else None
                if near := in_items or slip_among(step, sorted(names)):
                    why = (
                        f'the match rule at "{rule.at}" reaches nothing, but outputs have "{near}"'
                    )
                    account.doubt("check", rule.at, "", why)
        for name in sorted(self._unused_operations - self._operations):
            if near := slip_among(name, sorted(self._operations)):
                why = f'the operation "{name}" has match rules, but the vectors have "{near}"'
                account.doubt("check", name, "", why)


def _ignored_among(rules: list[Rule]) -> Iterator[Rule]:
    """The rules that single out a part of what a wider `ignore` rule lets pass."""
    ignored = {(rule.operation, *rule.steps) for rule in rules if rule.kind == "ignore"}
    starts = {steps[:size] for steps in ignored for size in range(1, len(steps) + 1)}
    for rule in (rule for rule in rules if ignored and rule.kind != "ignore"):
        ways: set[tuple[Step, ...]] = {(rule.operation,)}
        covering = ways & ignored
        for step in itertools.takewhile(lambda step: step is not ANY_DEPTH, rule.steps):
            ways = {(*way, each) for way in ways for each in (step, "*")} & starts
            covering |= ways & ignored
        if covering - {(rule.operation, *rule.steps)}:
            yield rule


def _reaches(places: list[Any], steps: list[Step], in_the_way: set[str]) -> bool:
    for step in steps:
        below = [child for place in places for _, child in children(place)]
        if step is ANY_DEPTH:
            while below:
                places = [*places, *below]
                below = [child for place in below for _, child in children(place)]
            continue
        if step != "*":
            below = [v for place in places for name, v in children(place) if str(name) == step]
        if not below:
            in_the_way.update(name for place in places if is_object(place) for name in place)
            items = (item for place in places if is_array(place) for item in place)
            if any(is_object(item) and step in item for item in items):
                in_the_way.add(f"*/{step}")
            return False
        places = below
    return True
