"""A mapping's expressions, compiled into functions of a record's scope."""

import re
from collections.abc import Callable
from typing import Any

from ...base.errors import VecrunError
from ...base.jsontext import show
from ...base.values import ABSENT, NUMBERS, as_json, is_array, is_object
from ..readers.interface import Reader
from .expressions import Expression, shortcut
from .language import Language

VARIABLES = (
    *("case", "group", "file", "path", "index", "group_index"),
    *("pair", "key", "group_key", "groups", "options"),
)
_PARSED = ("case", "group", "file", "groups")  # These hold what the reader made.
Scope = dict[str, Any]
Getter = Callable[[Scope], Any]


class Compiler:
    """`place` names the suite, and each method takes an expression's config key, for messages."""

    def __init__(self, place: str, reader: Reader, language: Language) -> None:
        self.place, self._reader, self.language = place, reader, language
        self._variables = list(VARIABLES)
        self.expressions: list[Expression] = []
        self.optional_paths: list[Expression] = []
        """The field paths that some records may lack, but not all."""

    def compile(self, key: str, text: str) -> Expression:
        try:
            expression = Expression(text, self._variables, self.language, key)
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
        expression = self.compile(key, text)
        evaluate = self._as_json(expression, keep_bytes)
        needs_pair = "pair" in expression.reads.named

        def get(scope: Scope) -> Any:
            if needs_pair and "pair" not in scope:
                pairing = self._reader.pairing
                why = f"there is no file {pairing.template}" if pairing else "`pair` is not set"
                raise VecrunError(f'{key} = "{text}" is absent ({why})')
            if (value := evaluate(scope)) is ABSENT:
                raise VecrunError(f'{key} = "{text}" is absent')
            return value

        return shortcut(expression.steps or (), get) if evaluate is expression.evaluate else get

    def _as_json(self, expression: Expression, keep_bytes: bool = False) -> Getter:
        evaluate = expression.evaluate
        is_parsed = expression.steps and expression.steps[0] in _PARSED
        if is_parsed and not self._reader.gives_bytes():
            return evaluate

        def get(scope: Scope) -> Any:
            value = evaluate(scope)
            kept = value is ABSENT or (keep_bytes and isinstance(value, bytes))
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
