"""The match rules that a suite can state."""

import math
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct, UnsetType, field, structs

from ..base.errors import VecrunError, suggest
from ..base.jsontext import builtins
from ..base.plugins import Plugin
from ..base.pointers import pointer_steps
from ..base.table import Table

Bound = Annotated[float, Meta(ge=0)]
Step = str | None
ANY_DEPTH: Step = None
"""The step `**` of a rule's pointer, which stands for any number of steps, or none."""


class Tolerance(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    absolute: Bound = 0.0
    relative: Bound = 0.0
    rationale: str = ""

    def __post_init__(self) -> None:
        if not math.isfinite(self.absolute + self.relative):
            raise ValueError("a tolerance must be finite")


class RuleSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A rule as it is written in the config."""

    at: str
    kind: str | None = field(default=None, name="as")
    tolerance: str | None = None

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
            if spec.tolerance not in tolerances:
                message = f'{place}: there is no tolerance "{spec.tolerance}"'
                raise VecrunError(message, suggest(spec.tolerance, tolerances))
            bounds = structs.replace(tolerances[spec.tolerance], rationale="")
            if bounds.relative >= 1 and not is_stored:
                raise VecrunError(
                    f'{place}: the tolerance "{spec.tolerance}" has relative = '
                    f"{bounds.relative:g}, so 0 would pass for any number",
                    "`relative` is a fraction below 1, such as 1e-9, or 0.05 for 5%",
                )
            rules.append(Rule(spec.at, tolerance=spec.tolerance, bounds=bounds))
        elif spec.kind and spec.kind in comparators:
            row = comparators[spec.kind]
            rules.append(Rule(spec.at, spec.kind, plugin=row if isinstance(row, Plugin) else None))
        else:
            message = f'{place}: `as` cannot be "{spec.kind}"'
            raise VecrunError(message, suggest(spec.kind or "", comparators))
    return rules


def rules_for(operation: str | UnsetType | None, rules: list[Rule]) -> list[Rule]:
    """An operation's own rules take the place of the suite's."""
    own = [rule for rule in rules if operation and rule.operation == operation]
    return own or [rule for rule in rules if rule.operation is None]
