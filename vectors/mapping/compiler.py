"""A mapping's expressions and `expect` rules, compiled into functions of a record's scope."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, NoReturn

from msgspec import UNSET, UnsetType

from ...base.errors import VecrunError, listing
from ...base.jsontext import show
from ...base.values import ABSENT, NUMBERS, as_json, as_list, is_array, is_object
from ..model import INVALID, VALID, Expected
from ..readers.interface import Reader
from ..spec import ExpectRule
from ..verdicts import doubt_uncompared_output
from .expressions import Expression, Language
from .syntax import alternatives, parse

VARIABLES = (
    *("case", "group", "file", "path", "index", "group_index"),
    *("pair", "key", "group_key", "groups", "group_start", "options"),
)
_PARSED = ("case", "group", "file", "groups")  # These hold what the reader made.
Scope = dict[str, Any]
Getter = Callable[[Scope], Any]
Outcome = tuple[Expected | UnsetType, str | UnsetType]
Decider = Callable[[Scope], Outcome]


class Compiler:
    """`place` names the suite, and each method takes an expression's config key, for messages."""

    def __init__(
        self, place: str, reader: Reader, language: Language, variables: Iterable[str] = VARIABLES
    ) -> None:
        self.place, self._reader, self.language = place, reader, language
        self._variables = list(variables)
        self.expressions: list[Expression] = []
        self.optional_paths: list[Expression] = []
        """The field paths that some records may lack, but not all."""

    def compile(
        self, key: str, text: str, if_absent: Callable[[], Any] = lambda: ABSENT
    ) -> Expression:
        try:
            expression = Expression(text, self._variables, self.language, key, if_absent)
            if self._reader.field_types:
                self._refuse_other_types(expression)
        except VecrunError as error:
            raise error.at(f"{self.place}, {key}") from None
        self.expressions.append(expression)
        return expression

    def _refuse_other_types(self, expression: Expression) -> None:
        for steps, constant in expression.comparisons():
            if steps[0] not in ("case", "group"):
                continue
            if type(constant) in NUMBERS:
                hint = "quote the number, as in \"case.n == '0'\", or use to_number(case.n)"
                raise VecrunError(f'"{expression.text}" compares text with a number', hint)
            if type(constant) is bool and bool not in self._reader.field_types:
                hint = "every cell is text: quote the word, as in \"case.ok == 'TRUE'\""
                raise VecrunError(f'"{expression.text}" compares text with a boolean', hint)

    def define(self, key: str, variable: str, text: str) -> Expression:
        """A variable of `let` or `each`, which the expressions compiled after it can read."""
        if variable in VARIABLES:
            message = f'{self.place}, {key}: "{variable}" is a variable already'
            raise VecrunError(message, "choose another name")
        expression = self.compile(key, text)
        self._variables.append(variable)
        return expression

    def required(self, key: str, text: str, keep_bytes: bool = False) -> Getter:
        def refuse(why: str = "") -> NoReturn:
            raise VecrunError(f'{key} = "{text}" is absent{why}')

        expression = self.compile(key, text, refuse)
        evaluate = self._as_json(expression, keep_bytes)

        def get(scope: Scope) -> Any:
            if "pair" not in scope:
                pairing = self._reader.pairing
                why = f"there is no file {pairing.template}" if pairing else "`pair` is not set"
                refuse(f" ({why})")
            return evaluate(scope)

        return get if "pair" in expression.reads.named else evaluate

    def _as_json(self, expression: Expression, keep_bytes: bool = False) -> Getter:
        evaluate = expression.evaluate
        is_parsed = expression.steps and expression.steps[0] in _PARSED
        if is_parsed and not self._reader.gives_bytes():
            return evaluate

        def get(scope: Scope) -> Any:
            value = evaluate(scope)
            kept = (
                type(value) is str or value is ABSENT or (keep_bytes and isinstance(value, bytes))
            )
            return value if kept else as_json(value)

        return get

    def value(self, key: str, written: Any, keep_bytes: bool = False) -> Getter:
        """An expression, a constant that is not text, or a list or table of such values."""
        if isinstance(written, str):
            return self.required(key, written, keep_bytes)
        if is_object(written):
            return self._table(key, written)
        if is_array(written):
            items = [self.value(key, item) for item in written]
            return lambda scope: [item(scope) for item in items]
        return lambda _: as_json(written)

    def optional(self, key: str, written: Any) -> Getter:
        """As `value`, but a field path may be absent from some records."""
        if not isinstance(written, str):
            return self.value(key, written)
        expression = self.compile(key, written)
        if expression.steps:
            self.optional_paths.append(expression)
        return self._as_json(expression)

    def _table(self, key: str, written: dict[str, Any]) -> Getter:
        members = [(name, self.optional(key, member)) for name, member in written.items()]

        def get(scope: Scope) -> dict[str, Any]:
            found: dict[str, Any] = {}
            for name, member in members:
                if (value := member(scope)) is not ABSENT:
                    found[name] = value
            return found

        return get

    def condition(self, key: str, text: str) -> Callable[[Scope], bool]:
        evaluate = self.compile(key, text).evaluate

        def holds(scope: Scope) -> bool:
            value = evaluate(scope)
            if value is True or value is False or value is None or value is ABSENT:
                return value is True
            raise VecrunError(
                f'{key} = "{text}" gives {show(as_json(value), 60)}, not true, false or null',
                "compare it, as in \"case.ok == 'TRUE'\", or ask \"has(case, 'error')\"",
            )

        return holds

    def message(self, key: str, template: str) -> Callable[[Scope], str]:
        """A text in which each `{expression}` stands for its value."""
        pieces = re.split(r"\{([^{}]+)\}", template)
        slots = [self._as_json(self.compile(key, text)) for text in pieces[1::2]]

        def fill(scope: Scope) -> str:
            shown = [*(show(slot(scope)) for slot in slots), ""]
            return "".join(text + value for text, value in zip(pieces[::2], shown, strict=True))

        return fill


def words(expressions: list[Expression], scope: Scope) -> tuple[str, ...]:
    """The texts that expressions give, with lists flattened and absent values left out."""
    found: list[str] = []
    for expression in expressions:
        value = expression.evaluate(scope)
        if type(value) is str:
            if value:
                found.append(value)
        elif type(value) is int:
            found.append(str(value))
        elif value is not ABSENT:
            for word in as_json(value if is_array(value) else [value]):
                if is_object(word) or is_array(word):
                    raise VecrunError(f'"{expression.text}" gives {show(word, 60)}, not text')
                if word is not None and word != "":
                    found.append(word if isinstance(word, str) else show(word))
    return tuple(found)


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
        compiled.append((holds, _compile_rule(rule, compiler, met, met | accepting)))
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


def _compile_rule(
    rule: ExpectRule, compiler: Compiler, if_accepted: int, if_rejected: int
) -> Decider:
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

    def apply_usual(scope: Scope) -> Outcome:
        """Most rules need none of the questions that `apply` asks of each record."""
        watch.rules_met |= met
        return Expected(stated, output(scope) if output else UNSET), UNSET

    return apply if refusal or verdict_from or any_of or rule.skip else apply_usual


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
