"""The match rules that a suite can state."""

import math
from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta, Struct, field, structs

from ..base.errors import VecrunError, suggest

Bound = Annotated[float, Meta(ge=0)]


class Tolerance(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    absolute: Bound = 0.0
    relative: Bound = 0.0
    rationale: str = ""

    def __post_init__(self) -> None:
        if not math.isfinite(self.absolute + self.relative):
            raise ValueError("a tolerance must be finite")


class RuleSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A rule as it is written."""

    at: str
    kind: Literal["hex", "ignore", "unordered", "strict-numbers", "toml-test"] | None = field(
        default=None, name="as"
    )
    tolerance: str | None = None

    def __post_init__(self) -> None:
        if (self.kind is None) == (self.tolerance is None):
            raise ValueError("a rule takes either `as` or `tolerance`")
        if self.at and not self.at.startswith("/"):
            raise ValueError(f'`at` is a JSON Pointer: write "/{self.at}", or "" for the whole')


class Rule(RuleSpec, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A rule with its tolerance looked up."""

    bounds: Tolerance | None = None


def resolve_rules(
    specs: list[RuleSpec], tolerances: Mapping[str, Tolerance], place: str
) -> list[Rule]:
    rules: list[Rule] = []
    for spec in specs:
        bounds = None
        if spec.tolerance is not None:
            if spec.tolerance not in tolerances:
                message = f'{place}: there is no tolerance "{spec.tolerance}"'
                raise VecrunError(message, suggest(spec.tolerance, tolerances))
            bounds = structs.replace(tolerances[spec.tolerance], rationale="")
        rules.append(Rule(spec.at, spec.kind, spec.tolerance, bounds))
    return rules
