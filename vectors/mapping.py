"""The one mapping that turns any reader's records into cases."""

from collections.abc import Callable, Iterator
from typing import Any

from msgspec import UNSET, UnsetType

from .errors import VecrunError, counted, listing
from .expressions import Expression, as_json
from .finding import SuiteFiles
from .jsontext import show
from .limits import Limits
from .model import INVALID, VALID, Case, Expected
from .native import BATCH
from .readers import READERS, Reading, Records
from .sources import Source
from .spec import ExpectRule, SuiteSpec
from .values import ABSENT, NUMBERS, as_list, is_array, is_object

_VARIABLES = ("case", "group", "file", "path", "index", "group_index", "options")
_READER_VARIABLES = ("pair", "key", "group_key", "groups")
Scope = dict[str, Any]
Getter = Callable[[Scope], Any]
Outcome = tuple[Expected | UnsetType, str | UnsetType]


class MappedSuite:
    def __init__(self, name: str, spec: SuiteSpec, files: SuiteFiles, limits: Limits) -> None:
        self._name, self._spec, self._files = name, spec, files
        self._expressions: list[Expression] = []
        self._variables = [*_VARIABLES, *_READER_VARIABLES]
        self._unseen: dict[Expression, VecrunError | None] = {}
        self._let: list[tuple[str, Expression]] = []
        for variable, text in (spec.let or {}).items():
            self._let.append((variable, self._compile("let", text)))
            self._variables.append(variable)
        if spec.input is None:
            hint = 'say which fields the implementation gets, as in input = { x = "case.x" }'
            raise VecrunError(f'suite "{name}": the key "input" is missing', hint)
        self._where = self._condition("where", spec.where)
        self._checks = [(self._condition("check", c.that), c.otherwise) for c in spec.check or ()]
        self._id_parts = [self._optional("id", text) for text in as_list(spec.id)]
        self._input = self._input_getter(spec.input)
        self._tags = [self._compile("tags", text) for text in as_list(spec.tags)]
        self._requires = [self._compile("requires", text) for text in as_list(spec.requires)]
        self._rules = [(self._condition("when", r.when), self._rule(r)) for r in spec.expect or ()]
        self.notes: dict[str, None] = {}
        fields = frozenset(field for e in self._expressions for field in e.case_fields)
        needs_file = any("file" in e.variables for e in self._expressions)
        self._reading = Reading(spec, limits, self.notes, files.companions, fields, needs_file)

    def _compile(self, key: str, text: Any) -> Expression:
        try:
            if not isinstance(text, str):
                hint = 'a constant is a JMESPath literal: "`3`", or "\'text\'"'
                raise VecrunError(f"{text!r} is not an expression", hint)
            expression = Expression(text, self._variables, folded=self._spec.format == "csv")
        except VecrunError as error:
            raise error.at(f'suite "{self._name}", {key}') from None
        self._expressions.append(expression)
        return expression

    def _json_getter(self, expression: Expression) -> Getter:
        evaluate = expression.evaluate
        if expression.steps and self._spec.format != "files" and expression.steps[0] in _VARIABLES:
            return evaluate
        return lambda scope: as_json(evaluate(scope))

    def _optional(self, key: str, text: Any) -> Expression:
        """An expression that some records may lack, but not all."""
        expression = self._compile(key, text)
        if expression.steps:
            self._unseen[expression] = None
        return expression

    def _required(self, key: str, text: str, keep_bytes: bool = False) -> Getter:
        expression = self._compile(key, text)
        evaluate = expression.evaluate if keep_bytes else self._json_getter(expression)
        convert = keep_bytes and evaluate is not self._json_getter(expression)

        def get(scope: Scope) -> Any:
            value = evaluate(scope)
            if value is ABSENT:
                unpaired = "pair" in expression.variables and "pair" not in scope
                why = f" (there is no file {self._spec.pair})" if unpaired else ""
                raise VecrunError(f'{key} = "{text}" is absent{why}')
            return as_json(value) if convert and not isinstance(value, bytes) else value

        return get

    def _input_getter(self, written: str | dict[str, Any]) -> Getter:
        if isinstance(written, str):
            return self._required("input", written, keep_bytes=True)
        members = [
            (name, self._input_getter(t) if is_object(t) else self._member_getter(t))
            for name, t in written.items()
        ]

        def get(scope: Scope) -> dict[str, Any]:
            found: dict[str, Any] = {}
            for name, member in members:
                if (value := member(scope)) is not ABSENT:
                    found[name] = value
            return found

        return get

    def _member_getter(self, text: Any) -> Getter:
        return self._json_getter(self._optional("input", text))

    def _condition(self, key: str, text: str | None) -> Callable[[Scope], bool] | None:
        if text is None:
            return None
        evaluate = self._compile(key, text).evaluate

        def holds(scope: Scope) -> bool:
            value = evaluate(scope)
            if value is True or value is False or value is None or value is ABSENT:
                return value is True
            raise VecrunError(
                f'{key} = "{text}" gives {show(as_json(value), 60)}, not true, false or null',
                "compare it, as in \"case.ok == 'TRUE'\", or ask \"has(case, 'error')\"",
            )

        return holds

    def _rule(self, rule: ExpectRule) -> Callable[[Scope], Outcome]:
        stated = rule.verdict or VALID
        verdict = stated if isinstance(stated, str) else tuple(stated)
        verdict_from = rule.verdict_from and self._required("verdict_from", rule.verdict_from)
        output = rule.output and self._required("output", rule.output)
        any_of = rule.output_any_of and self._required("output_any_of", rule.output_any_of)

        def apply(scope: Scope) -> Outcome:
            if rule.error:
                raise VecrunError(self._fill(rule.error, scope))
            words = _verdicts(verdict_from(scope), rule.verdict_from) if verdict_from else verdict
            if rule.skip:
                return Expected(words), rule.skip
            if verdict_from and VALID not in as_list(words):
                return Expected(words), UNSET  # a rejected record often has no output to read
            if not any_of:
                return Expected(words, output(scope) if output else UNSET), UNSET
            if not (is_array(outputs := any_of(scope)) and outputs):
                what = f'output_any_of = "{rule.output_any_of}" gives {show(outputs, 60)}'
                raise VecrunError(f"{what}, not a list of outputs")
            return Expected(words, UNSET, outputs), UNSET

        return apply

    def _fill(self, message: str, scope: Scope) -> str:
        """A preset's message, with each `{expression}` replaced by its value."""
        import re

        def value(found: re.Match[str]) -> str:
            return show(as_json(Expression(found[1], self._variables).evaluate(scope)))

        return re.sub(r"\{([^{}]+)\}", value, message)

    def batches(self) -> Iterator[list[Case]]:
        taken: dict[str, int] = {}
        unseen = dict(self._unseen)
        cases: list[Case] = []
        dropped = 0
        for source in self._files.sources:
            for number, records in enumerate(
                READERS[self._spec.format].records(source, self._reading)
            ):
                scope = self._scope(source, records, check=number == 0)
                for index, record in enumerate(records.values):
                    scope["case"], scope["index"] = record, records.first_index + index
                    if records.keys:
                        scope["key"] = records.keys[index]
                    try:
                        if self._where and not self._where(scope):
                            dropped += 1
                            continue
                        cases.append(self._case(scope, records, index, taken))
                    except VecrunError as error:
                        raise _about(error, scope, records, index) from None
                    if unseen:
                        _note_seen(unseen, scope, records, index)
                    if len(cases) == BATCH:
                        yield cases
                        cases = []
        if error := next(filter(None, unseen.values()), None):
            raise error
        if dropped:
            self.notes[f'suite "{self._name}": `where` dropped {counted(dropped, "record")}'] = None
        yield cases

    def _scope(self, source: Source, records: Records, check: bool) -> Scope:
        path = source.relative.removesuffix(source.path.suffix)
        scope = {"path": path, "group_index": 0, "options": self._spec.options} | records.scope
        try:
            for holds, otherwise in self._checks if check else ():
                if holds and not holds(scope):
                    raise VecrunError(self._fill(otherwise, scope))
        except VecrunError as error:
            raise error.at(source.label) from None
        return scope

    def _case(self, scope: Scope, records: Records, index: int, taken: dict[str, int]) -> Case:
        for variable, expression in self._let:
            value = expression.evaluate(scope)
            scope[variable] = None if value is ABSENT else value
        expected: Expected | UnsetType = UNSET
        skip: str | UnsetType = UNSET
        for holds, apply in self._rules:
            if holds is None or holds(scope):
                expected, skip = apply(scope)
                break
        else:
            if self._rules:
                tried = listing(f'"{rule.when}"' for rule in self._spec.expect or ())
                raise VecrunError(f"no rule of `expect` takes it (tried {tried})")
        return Case(
            self._id(scope, taken),
            self._input(scope),
            expected,
            records.origin,
            records.anchors[index],
            _words(self._tags, scope) if self._tags else (),
            _words(self._requires, scope) if self._requires else (),
            skip,
        )

    def _id(self, scope: Scope, taken: dict[str, int]) -> str:
        if own := self._id_parts and "/".join(_words(self._id_parts, scope)):
            name = first = f"{self._name}/{own}"
        else:
            name = first = f"{self._name}/{scope['path']}/{scope['group_index']}/{scope['index']}"
        while name in taken:
            taken[first] += 1
            name = f"{first}#{taken[first]}"
        taken[name] = 1
        return name


def _words(expressions: list[Expression], scope: Scope) -> tuple[str, ...]:
    """The texts that expressions give, with lists flattened and absent values left out."""
    words: list[str] = []
    for expression in expressions:
        value = expression.evaluate(scope)
        if type(value) is str and value:
            words.append(value)
            continue
        for word in value if is_array(value) else [value]:
            if is_object(word) or is_array(word) or isinstance(word, bytes):
                raise VecrunError(f'"{expression.text}" gives {show(as_json(word), 60)}, not text')
            if word is not None and word is not ABSENT and word != "":
                words.append(word if isinstance(word, str) else show(word))
    return tuple(words)


def _verdicts(value: Any, text: str | None) -> str | tuple[str, ...]:
    if isinstance(value, bool):
        return VALID if value else INVALID
    words = value if is_array(value) else [value]
    if not words or not all((isinstance(w, str) and w) or type(w) in NUMBERS for w in words):
        raise VecrunError(f'verdict_from = "{text}" gives {show(value, 60)}, not a verdict')
    return tuple(map(str, words)) if is_array(value) else str(value)


def _note_seen(
    unseen: dict[Expression, VecrunError | None], scope: Scope, records: Records, index: int
) -> None:
    """Strike off the field paths that this record has; keep an error ready for the others."""
    for expression, error in list(unseen.items()):
        if expression.evaluate(scope) is not ABSENT:
            del unseen[expression]
        elif error is None:
            missing = VecrunError(f'neither this record nor any other has "{expression.text}"')
            unseen[expression] = _about(missing, scope, records, index)


def _about(error: VecrunError, scope: Scope, records: Records, index: int) -> VecrunError:
    record = scope["case"]
    place = f"{records.origin.place(records.anchors[index])}, record {scope['index']}"
    if is_object(record):
        has = f"the record has: {listing(record, 40) or 'no fields'}"
    else:
        has = f"the record is {show(record, 60)}; `where` drops records that are no cases"
    if is_object(group := scope.get("group")):
        place += f" of group {scope['group_index']}"
        has += f"; its group has: {listing(group, 40)}"
    return VecrunError(f"{place}: {error.message}", f"{error.hint}; {has}" if error.hint else has)
