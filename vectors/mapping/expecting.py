"""A mapping's `expect` rules: what a record expects, or why it is skipped."""

from collections.abc import Callable
from typing import Any, Literal

from msgspec import UNSET, UnsetType

from ...base.errors import VecrunError, listing
from ...base.jsontext import show
from ...base.values import NUMBERS, as_list, is_array, is_object
from ..model import INVALID, VALID, Expected
from ..spec import ExpectRule
from ..verdicts import doubt_uncompared_output
from .compiler import Compiler, Getter, Scope
from .expressions import Expression
from .syntax import alternatives, parse

Outcome = tuple[Expected | UnsetType, str | UnsetType]
Decider = Callable[[Scope], Outcome]


def compile_rules(
    rules: list[ExpectRule], compiler: Compiler, first_bit: int
) -> tuple[Decider, list[list[Expression]]]:
    """With no rules nothing is expected, which suits a run against a reference.

    The second value has the expressions of each rule's condition, and then of its other keys.
    Each of these parts has a bit, by which a record tells the watch that it has met that part.
    """
    compiled: list[tuple[Callable[[Scope], bool] | None, Decider]] = []
    parts: list[list[Expression]] = []
    bits = [(first_bit << 2 * n, first_bit << 2 * n + 1) for n in range(len(rules))]
    # A rejection has no output, so a rejected record loses nothing by the rules that accept.
    accepting = sum(sum(both) for rule, both in zip(rules, bits, strict=True) if _accepts(rule))
    for number, rule in enumerate(rules):
        first = len(compiler.expressions)
        holds = compiler.condition("when", rule.when) if rule.when else None
        after_condition = len(compiler.expressions)
        met = sum(condition for condition, _ in bits[: number + 1]) | bits[number][1]
        met = sum(map(sum, bits)) if rule.skip else met
        compiled.append((holds, _compile(rule, compiler, met, met | accepting)))
        parts += [
            compiler.expressions[first:after_condition],
            compiler.expressions[after_condition:],
        ]
    _refuse_unreachable(rules, compiler.place)
    watch = compiler.language.watch
    if compiled and compiled[0][0] is None:
        return compiled[0][1], parts

    def decide(scope: Scope) -> Outcome:
        for holds, apply in compiled:
            if holds is None or holds(scope):
                return apply(scope)
        if rules:
            tried = listing(f'"{rule.when}"' for rule in rules)
            raise VecrunError(f"no rule of `expect` takes it (tried {tried})")
        watch.rules_met |= first_bit
        return UNSET, UNSET

    return decide, parts or [[]]


def _accepts(rule: ExpectRule) -> bool:
    if rule.verdict_from:
        return bool(rule.output or rule.output_any_of)
    return VALID in as_list(rule.verdict or VALID)


def _refuse_unreachable(rules: list[ExpectRule], place: str) -> None:
    """A rule cannot be reached where each way for it to hold makes an earlier rule hold."""
    taken: list[frozenset[str]] = []
    for number, rule in enumerate(rules):
        ways = alternatives(parse(rule.when)) if rule.when else [frozenset[str]()]
        if all(any(earlier <= way for earlier in taken) for way in ways):
            why = f"expect[{number}] cannot be reached: an earlier rule takes all that it would"
            raise VecrunError(f"{place}: {why}", "move it up, or remove it")
        taken += ways


def _compile(rule: ExpectRule, compiler: Compiler, if_accepted: int, if_rejected: int) -> Decider:
    stated = tuple(rule.verdict) if isinstance(rule.verdict, list) else rule.verdict or VALID
    refusal = rule.error and compiler.message("error", rule.error)
    verdict_from = rule.verdict_from and compiler.required("verdict_from", rule.verdict_from)
    output = compiler.value("output", rule.output) if rule.output else None
    any_of = rule.output_any_of and compiler.required("output_any_of", rule.output_any_of)
    watch = compiler.language.watch
    met = if_accepted if VALID in as_list(stated) else if_rejected

    def apply(scope: Scope) -> Outcome:
        if refusal:
            raise VecrunError(refusal(scope))
        watch.rules_met |= met
        verdict = _verdict(verdict_from(scope), rule) if verdict_from else stated
        if rule.skip:
            return Expected(verdict), rule.skip
        # A record that is rejected often has no output to read.
        if verdict_from and VALID not in as_list(verdict):
            watch.rules_met |= if_rejected
            if verdict != INVALID and _states_something(output or any_of, scope):
                doubt_uncompared_output(watch.account, watch.place, as_list(verdict))
            return Expected(verdict), UNSET
        if not any_of:
            return Expected(verdict, output(scope) if output else UNSET), UNSET
        if not (is_array(outputs := any_of(scope)) and outputs):
            what = f'output_any_of = "{rule.output_any_of}" gives {show(outputs, 60)}'
            raise VecrunError(f"{what}, not a list of outputs")
        return Expected(verdict, UNSET, outputs), UNSET

    return apply


def _states_something(output: Getter | Literal[""] | None, scope: Scope) -> bool:
    try:
        value = output(scope) if output else None
    except VecrunError:
        return False
    values = value.values() if is_object(value) else [value]
    return any(each not in (None, "", [], {}) for each in values)


def _verdict(value: Any, rule: ExpectRule) -> str | tuple[str, ...]:
    if isinstance(value, bool):
        return VALID if value else INVALID
    words = value if is_array(value) else [value]
    if not words or not all((isinstance(w, str) and w) or type(w) in NUMBERS for w in words):
        what = f'verdict_from = "{rule.verdict_from}" gives {show(value, 60)}'
        hint = "a verdict is a word, a list of words, or a boolean; `when` leaves other records out"
        raise VecrunError(f"{what}, not a verdict", hint)
    return tuple(map(str, words)) if is_array(value) else str(value)
