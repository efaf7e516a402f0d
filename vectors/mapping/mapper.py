"""How one record becomes the cases of one operation, or of a suite that has no operations."""

from typing import Any

from msgspec import UNSET, UnsetType

from ...base.errors import VecrunError
from ...base.jsontext import show
from ...base.values import ABSENT, as_json, as_list, is_array, is_object
from ..model import Case
from ..spec import Operation, SuiteSpec
from .compiler import Compiler, Scope, words
from .expecting import compile_rules
from .expressions import Expression
from .language import Language
from .reads import TESTED, WHOLE, Reads, Tracer, of_items, union

_TAKEN_WHOLE = ("input", "given", "output", "output_any_of")


class Mapper:
    def __init__(
        self, suite: str, spec: SuiteSpec, name: str | None, language: Language, first_bit: int
    ) -> None:
        """`name` is the operation's. `first_bit` is the lowest bit of its rules."""
        own = spec.operations[name] if name and spec.operations else Operation()
        self._suite, self._watch = suite, language.watch
        self.operation, self._has_input = name or UNSET, (own.input, spec.input) != (None, None)
        self._prefix = f"{self._suite}/{name}/" if name else f"{self._suite}/"
        place = f'suite "{self._suite}"' + (f', operation "{name}"' if name else "")
        compiler = self.compiler = Compiler(place, spec.reader, language)
        self.takes = compiler.condition("where", own.where) if own.where else None
        each = own.each if own.each is not None else spec.each or {}
        self._each = [(v, compiler.define("each", v, text)) for v, text in each.items()]
        lets = [*(spec.let or {}).items(), *(own.let or {}).items()]
        self._let = [(v, compiler.define("let", v, text)) for v, text in lets]
        after_let = len(compiler.expressions)
        self._id_parts = [compiler.compile("id", text) for text in as_list(own.id or spec.id)]
        is_one_path = len(self._id_parts) == 1 and self._id_parts[0].steps
        self._whole_id = self._id_parts[0].evaluate if is_one_path else None
        asked = spec.input if own.input is None else own.input
        self._input = (
            self._no_input if asked is None else compiler.value("input", asked, keep_bytes=True)
        )
        self._given = compiler.optional("given", spec.given) if spec.given else None
        self._description = [compiler.compile("description", t) for t in as_list(spec.description)]
        self._tags = [compiler.compile("tags", text) for text in as_list(spec.tags)]
        self._requires = [compiler.compile("requires", text) for text in as_list(spec.requires)]
        before_rules = len(compiler.expressions)
        self._for_every_record = compiler.expressions[after_let:]
        rules = own.expect or spec.expect or []
        self._decide, self.rules = compile_rules(rules, compiler, first_bit)
        self._first_bit, self.bits = first_bit, first_bit * ((1 << len(self.rules)) - 1)
        of_rules = compiler.expressions[before_rules:]
        self.checking = of_rules + [expression for _, expression in _needed(self._let, of_rules)]
        """The expressions of its `expect` rules, and of the variables that those use."""
        has_table = any(is_object(r.output) and r.output for r in rules)
        self._has_loose_table = has_table and any(
            r.kind == "subset" for r in own.match or spec.match
        )
        if name:
            self._let = _needed(self._let, compiler.expressions[after_let:])
        self.add_cases = self._add_each if self._each else self._add_case
        """Adds a record's cases. `ids` has the ids so far, with how often each was wanted."""

    def reads(self, rules: int, tracer: Tracer) -> Reads:
        """What it reads of the variables of a record that has met these rules."""
        met = [rule for n, rule in enumerate(self.rules) if rules & self._first_bit << n]
        used = [*self._for_every_record, *(each for rule in met for each in rule)] if met else []
        scope = union(
            tracer.trace(each.tree, WHOLE if each.key in _TAKEN_WHOLE else TESTED)
            for each in dict.fromkeys(used)
        )
        for variable, expression in reversed([*self._each, *self._let] if met else []):
            wanted = scope.member(variable)
            wanted = of_items(wanted | TESTED) if expression.key == "each" else wanted
            scope = scope.without([variable]) | tracer.trace(expression.tree, wanted)
        return scope

    def _no_input(self, _scope: Scope) -> None:
        """This is raised at the first record, so that the message can show the fields to choose."""
        table = ".operations.".join(filter(None, [f"suites.{self._suite}", self.operation or ""]))
        hint = f'under [{table}] in the config, write input = {{ x = "case.x" }}'
        raise VecrunError('the mapping has no "input"', hint)

    def _add_each(
        self, scope: Scope, ids: dict[str, int], cases: list[Case], items: str = "", level: int = 0
    ) -> None:
        if level == len(self._each):
            self._add_case(scope, ids, cases, items)
            return
        variable, expression = self._each[level]
        if not is_array(values := expression.evaluate(scope)):
            gives = show(values if values is ABSENT else as_json(values), 60)
            hint = "to_array(x) makes a list of one, and `x || ['usual']` gives a default"
            raise VecrunError(
                f'each.{variable} = "{expression.text}" gives {gives}, not a list', hint
            )
        if not values:
            self._watch.rules_met |= self.bits
            why = f'each.{variable} = "{expression.text}" is empty, so the record gives no vector'
            self._watch.doubt(
                "empty", f"each.{self._prefix.removeprefix(self._suite)[1:]}{variable}", why
            )
        for number, scope[variable] in enumerate(values):
            self._add_each(scope, ids, cases, f"{items}/{number}", level + 1)

    def _add_case(
        self, scope: Scope, ids: dict[str, int], cases: list[Case], items: str = ""
    ) -> None:
        for variable, expression in self._let:
            value = expression.evaluate(scope)
            scope[variable] = None if value is ABSENT else value
        expected, skip = self._decide(scope)
        if self._has_loose_table and expected and expected.output == {}:
            why = "this record has no field of the `output` table, so any object passes"
            self._watch.doubt("check", "empty table", why)
        try:
            asked = self._input(scope)
        except VecrunError:
            if not skip or not self._has_input:
                raise
            asked = None  # A record is often switched off because it is unfinished.
        case = Case(  # A case is made faster by position than by keyword.
            self._id(scope, ids, items),
            asked,
            expected,
            self._watch.origin,
            self._watch.anchor,
            words(self._tags, scope) if self._tags else (),
            words(self._requires, scope) if self._requires else (),
            skip,
            " ".join(words(self._description, scope)) if self._description else "",
            self.operation,
            _history(self._given(scope)) if self._given and not skip else UNSET,
        )
        cases.append(case)

    def _id(self, scope: Scope, ids: dict[str, int], items: str) -> str:
        own = self._whole_id(scope) if self._whole_id else None
        if type(own) is not str:
            own = "/".join(words(self._id_parts, scope))
        own = own or f"{scope['path']}/{scope['group_index']}/{scope['index']}{items}"
        name = first = self._prefix + own
        while name in ids:
            ids[first] += 1
            name = f"{first}#{ids[first]}"
        ids[name] = 1
        return name


def _needed(
    lets: list[tuple[str, Expression]], users: list[Expression]
) -> list[tuple[str, Expression]]:
    """The suite's variables need not suit the records of an operation that does not use them."""
    wanted = union(expression.reads for expression in users)
    kept: list[tuple[str, Expression]] = []
    for variable, expression in reversed(lets):
        if wanted.may_need(variable):
            kept.insert(0, (variable, expression))
            wanted = wanted.without([variable]) | expression.reads
    return kept


def _history(value: Any) -> list[Any] | UnsetType:
    if not (is_array(value) or value is None or value is ABSENT):
        raise VecrunError(f"`given` gives {show(value, 60)}, not a list of inputs")
    return value or UNSET
