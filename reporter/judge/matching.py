"""Whether an output is the expected one, under a suite's match rules."""

import re
from collections.abc import Iterator
from decimal import Context, Decimal
from typing import Any, NamedTuple

from ...base.jsontext import canonical
from ...base.pointers import pointer, pointer_steps
from ...base.values import ABSENT, NUMBERS, Steps, is_array, is_object, item, same_leaf
from ...vectors.rules import Rule, Tolerance
from ..report import Mismatch
from .comparators.toml_test import is_leaf, same_toml_leaf

_HEX = re.compile(r"[0-9a-fA-F]*")
_WIDE = Context(prec=80, Emax=10**9, Emin=-(10**9), traps=[])
Pending = list[tuple[list[str], Rule]]


class _Mode(NamedTuple):
    """The rules in force at a place."""

    numbers: Rule | None = None
    hex: bool = False
    ignore: bool = False
    unordered: bool = False
    toml: bool = False


class Matcher:
    def __init__(self, rules: list[Rule]) -> None:
        steps = [(pointer_steps(rule.at), rule) for rule in rules]
        # At one place the rule with fewer wildcards wins, and then the later one.
        self._rules = sorted(steps, key=lambda entry: -entry[0].count("*"))
        self.exact_checks = self.numerical_checks = 0

    def mismatch(self, outputs: list[Any], observed: Any) -> Mismatch | None:
        """None if any of `outputs` matches; otherwise where the first of them does not."""
        found = [next(self.mismatches(output, observed), None) for output in outputs]
        return found[0] if found and all(found) else None

    def mismatches(self, expected: Any, observed: Any, at: Steps = ()) -> Iterator[Mismatch]:
        """Every place where the two differ. `at` is where they stand in the whole output."""
        pending, mode = _enter(self._rules, _Mode())
        for step in at:
            pending, mode = _enter(_below(pending, step), mode)
        return self._compare(expected, observed, at, pending, mode)

    def _compare(
        self, expected: Any, observed: Any, at: Steps, pending: Pending, mode: _Mode
    ) -> Iterator[Mismatch]:
        if mode.ignore:
            return
        if mode.toml and is_leaf(expected):
            if not same_toml_leaf(expected, observed):
                yield Mismatch(pointer(at), "toml-test", expected, observed)
        elif is_object(expected) and is_object(observed):
            for name in expected | observed:
                pair = expected.get(name, ABSENT), observed.get(name, ABSENT)
                yield from self._compare(*pair, (*at, name), *_enter(_below(pending, name), mode))
        elif is_array(expected) and is_array(observed):
            yield from self._compare_arrays(expected, observed, at, pending, mode)
        elif rule := self._broken_rule(expected, observed, mode):
            yield Mismatch(pointer(at), rule, expected, observed)

    def _compare_arrays(
        self, expected: list[Any], observed: list[Any], at: Steps, pending: Pending, mode: _Mode
    ) -> Iterator[Mismatch]:
        if mode.unordered:
            # The items' own arrays stay ordered: [x, y] is not [y, x].
            inner = mode._replace(unordered=False)
            if not self._pair_off(expected, observed, at, pending, inner):
                yield Mismatch(pointer(at), "unordered", expected, observed)
            return
        for index in range(max(len(expected), len(observed))):
            pair = item(expected, index), item(observed, index)
            yield from self._compare(*pair, (*at, index), *_enter(_below(pending, index), mode))

    def _pair_off(
        self, expected: list[Any], observed: list[Any], at: Steps, pending: Pending, mode: _Mode
    ) -> bool:
        """A one-to-one matching. Under a tolerance the first fit need not be the right one."""
        if len(expected) != len(observed):
            return False

        def fits(want: int, got: int) -> bool:
            rules = _enter(_below(pending, want), mode)
            return not any(self._compare(expected[want], observed[got], at, *rules))

        identical: dict[bytes, list[int]] = {}
        for got, value in enumerate(observed):
            identical.setdefault(canonical(value), []).append(got)
        partner: dict[int, int] = {}
        single: list[int] = []
        for want, value in enumerate(expected):
            if twins := identical.get(canonical(value)):
                partner[twins.pop()] = want
            else:
                single.append(want)

        def place(want: int, tried: set[int]) -> bool:
            for got in sorted(range(len(observed)), key=partner.__contains__):
                if got not in tried and fits(want, got):
                    tried.add(got)
                    if got not in partner or place(partner[got], tried):
                        partner[got] = want
                        return True
            return False

        return all(place(want, set()) for want in single)

    def _broken_rule(self, expected: Any, observed: Any, mode: _Mode) -> str | None:
        rule = mode.numbers if type(expected) in NUMBERS and type(observed) in NUMBERS else None
        if rule and rule.bounds:
            self.numerical_checks += 1
            if _within(expected, observed, rule.bounds):
                return None
            bounds = f"absolute {rule.bounds.absolute}, relative {rule.bounds.relative}"
            return f"tolerance {rule.tolerance} ({bounds})"
        self.exact_checks += 1
        if same_leaf(expected, observed, strict=rule is not None):
            return None
        if mode.hex and isinstance(expected, str) and isinstance(observed, str):
            is_hex = _HEX.fullmatch(expected) and _HEX.fullmatch(observed)
            return None if is_hex and expected.lower() == observed.lower() else "hex"
        return "strict-numbers" if rule else "exact"


def _below(pending: Pending, step: str | int) -> Pending:
    return [(steps[1:], rule) for steps, rule in pending if steps[0] in ("*", str(step))]


def _enter(pending: Pending, mode: _Mode) -> tuple[Pending, _Mode]:
    """Put into force the rules that point here, and keep those that point further down."""
    if not pending:
        return pending, mode
    for rule in (rule for steps, rule in pending if not steps):
        if rule.kind in (None, "strict-numbers"):
            mode = mode._replace(numbers=rule)
        else:
            changed: dict[str, Any] = {str(rule.kind).removesuffix("-test"): True}
            mode = mode._replace(**changed)
    return [entry for entry in pending if entry[0]], mode


def _within(expected: Any, observed: Any, bounds: Tolerance) -> bool:
    if type(expected) is type(observed) is float and max(abs(expected), abs(observed)) < 1e150:
        return abs(observed - expected) <= bounds.absolute + bounds.relative * abs(expected)
    want, got = Decimal(expected), Decimal(observed)
    allowed = _WIDE.fma(Decimal(bounds.relative), want.copy_abs(), Decimal(bounds.absolute))
    distance = _WIDE.subtract(got, want).copy_abs()
    return same_leaf(expected, observed) or (distance.is_finite() and distance <= allowed)
