"""A mapping's `expect` rules: what a record expects, or why it is skipped."""

from collections.abc import Callable
from typing import Any

from msgspec import UNSET, UnsetType

from ...base.errors import VecrunError, listing
from ...base.jsontext import show
from ...base.values import NUMBERS, as_list, is_array
from ..model import INVALID, VALID, Expected
from ..spec import ExpectRule
from .compiler import Compiler, Scope

Outcome = tuple[Expected | UnsetType, str | UnsetType]
Decider = Callable[[Scope], Outcome]


def compile_rules(rules: list[ExpectRule], compiler: Compiler) -> Decider:
    """With no rules nothing is expected, which suits a run against a reference."""
    compiled = [
        (compiler.condition("when", rule.when) if rule.when else None, _compile(rule, compiler))
        for rule in rules
    ]

    def decide(scope: Scope) -> Outcome:
        for holds, apply in compiled:
            if holds is None or holds(scope):
                return apply(scope)
        if rules:
            tried = listing(f'"{rule.when}"' for rule in rules)
            raise VecrunError(f"no rule of `expect` takes it (tried {tried})")
        return UNSET, UNSET

    return decide


def _compile(rule: ExpectRule, compiler: Compiler) -> Decider:
    stated = tuple(rule.verdict) if isinstance(rule.verdict, list) else rule.verdict or VALID
    refusal = rule.error and compiler.message("error", rule.error)
    verdict_from = rule.verdict_from and compiler.required("verdict_from", rule.verdict_from)
    output = compiler.value("output", rule.output) if rule.output else None
    any_of = rule.output_any_of and compiler.required("output_any_of", rule.output_any_of)

    def apply(scope: Scope) -> Outcome:
        if refusal:
            raise VecrunError(refusal(scope))
        verdict = _verdict(verdict_from(scope), rule) if verdict_from else stated
        # A record that is skipped or rejected often has no output to read.
        if rule.skip or (verdict_from and VALID not in as_list(verdict)):
            return Expected(verdict), rule.skip or UNSET
        if not any_of:
            return Expected(verdict, output(scope) if output else UNSET), UNSET
        if not (is_array(outputs := any_of(scope)) and outputs):
            what = f'output_any_of = "{rule.output_any_of}" gives {show(outputs, 60)}'
            raise VecrunError(f"{what}, not a list of outputs")
        return Expected(verdict, UNSET, outputs), UNSET

    return apply


def _verdict(value: Any, rule: ExpectRule) -> str | tuple[str, ...]:
    if isinstance(value, bool):
        return VALID if value else INVALID
    words = value if is_array(value) else [value]
    if not words or not all((isinstance(w, str) and w) or type(w) in NUMBERS for w in words):
        what = f'verdict_from = "{rule.verdict_from}" gives {show(value, 60)}'
        hint = "a verdict is a word, a list of words, or a boolean; `when` leaves other records out"
        raise VecrunError(f"{what}, not a verdict", hint)
    return tuple(map(str, words)) if is_array(value) else str(value)
