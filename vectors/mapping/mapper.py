"""A suite's mapping, compiled: how a record becomes cases, and what is read to make them."""

from functools import cached_property
from typing import Any

from msgspec import UNSET, UnsetType

from ...base.errors import VecrunError
from ...base.jsontext import show
from ...base.plugins import Plugin
from ...base.values import ABSENT, as_json, as_list, is_array, is_object
from ..model import Case
from ..readers.interface import Reader
from ..spec import MAPPING_KEYS, Operation, SuiteSpec
from .compiler import Compiler, Scope, compile_rules, words
from .expressions import Expression, Language
from .functions import FUNCTIONS
from .reads import NOTHING, TESTED, WHOLE, Reads, Tracer, of_items, union
from .syntax import nodes

_TAKEN_WHOLE = ("input", "given", "output", "output_any_of")
_IN_RULES = ("when", "verdict_from", "output", "output_any_of", "error")


class Mapper:
    """Makes the cases of one operation, or of a suite that has no operations."""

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
        is_own = {"input": own.input is not None, "output": bool(own.expect)}
        self.optional_paths = {
            (name if is_own.get(path.key) else None, path.key, path.text): path
            for path in compiler.optional_paths
        }
        """The paths that some record must have, each under the operation that states it, if any."""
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
        own = self._whole_id(scope) if self._whole_id else None
        if type(own) is not str or not own or (name := self._prefix + own) in ids:
            name = self._unused_id(scope, ids, items)
        ids[name] = 1
        case = Case(  # A case is made faster by position than by keyword.
            name,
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

    def _unused_id(self, scope: Scope, ids: dict[str, int], items: str) -> str:
        own = "/".join(words(self._id_parts, scope))
        own = own or f"{scope['path']}/{scope['group_index']}/{scope['index']}{items}"
        name = first = self._prefix + own
        while name in ids:
            ids[first] += 1
            name = f"{first}#{ids[first]}"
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


class Mapping:
    """The whole mapping. Each `expect` rule has its own bits, so a number says which are met."""

    def __init__(self, suite: str, spec: SuiteSpec, language: Language, is_a_part: bool) -> None:
        """`is_a_part` says that the suite has only some of the files that its preset is for."""
        self.spec, self._language, self.tracer = spec, language, Tracer()
        compiler = Compiler(f'suite "{suite}"', spec.reader, language)
        self.checks = [
            (compiler.condition("check", check.that), compiler.message("check", check.otherwise))
            for check in spec.check or ()
        ]
        self.where = compiler.condition("where", spec.where) if spec.where else None
        self.mappers: list[Mapper] = []
        readers = spec.readers
        # Where the suite has `cases` of its own, it has those records even if no operation does.
        has_own = getattr(spec.reader, "cases", None)
        by_reader: dict[int, tuple[Reader, list[Mapper]]] = (
            {id(spec.reader): (spec.reader, [])} if has_own else {}
        )
        for name in spec.operations or [None]:
            first_bit = 1 << sum(len(mapper.rules) for mapper in self.mappers)
            self.mappers.append(Mapper(suite, spec, name, language, first_bit))
            reader = readers.get(name, spec.reader)
            by_reader.setdefault(id(reader), (reader, []))[1].append(self.mappers[-1])
        self.readers = list(by_reader.values())
        """Each reader, with the mappers that see its records."""
        compilers = [compiler, *(mapper.compiler for mapper in self.mappers)]
        self.expressions = [each for compiler in compilers for each in compiler.expressions]
        self._is_a_part = is_a_part
        self._by_rules: dict[int, Reads] = {}
        for expression in filter(self._is_the_presets, self.expressions):
            self._refuse_replaced_functions(suite, expression)
            for node in nodes(expression.tree) if is_a_part else ():
                node["may_be_absent"] = True

    def _is_the_presets(self, expression: Expression) -> bool:
        key = "expect" if expression.key in _IN_RULES else expression.key
        return key in MAPPING_KEYS and self.spec.own_keys.isdisjoint((key, "operations"))

    def _refuse_replaced_functions(self, suite: str, expression: Expression) -> None:
        for name in (name for name in expression.functions if name in FUNCTIONS):
            if isinstance(self._language.functions[name], Plugin):
                why = f"its preset calls {name}(), which a function of the config replaces"
                raise VecrunError(f'suite "{suite}": {why}', "rename it under [functions]")

    def _tested(self, key: str) -> Reads:
        chosen = (each for each in self.expressions if each.key == key)
        return union(self.tracer.trace(each.tree, TESTED) for each in chosen)

    def reads(self, rules: int = -1) -> Reads:
        """What is read of the variables of a record that has met these rules. By default, all."""
        if rules not in self._by_rules:
            own = (mapper.reads(rules, self.tracer) for mapper in self.mappers)
            self._by_rules[rules] = union([self._tested("where"), self._picking[1], *own])
        return self._by_rules[rules]

    def with_sibling_rules(self, rules: int) -> int:
        """These rules, and all the others of the same operations."""
        return sum(mapper.bits for mapper in self.mappers if mapper.bits & rules)

    @cached_property
    def group_reads(self) -> Reads:
        scope = union([self._tested("where"), *(m.reads(-1, self.tracer) for m in self.mappers)])
        return scope.member("group") | scope.member("groups").any_item()

    @cached_property
    def _picking(self) -> tuple[Reads, Reads]:
        """What `groups` and `cases` read of the document, and what their filters read of `case`."""
        pickers = (r.reads(self.group_reads, self.tracer, self._language) for r, _ in self.readers)
        both = list(pickers)
        return union(file for file, _ in both), Reads(named={"case": union(c for _, c in both)})

    @cached_property
    def named_by_pickers(self) -> Reads:
        """What `groups` and `cases` themselves name of the document."""
        return union(r.reads(NOTHING, self.tracer, self._language)[0] for r, _ in self.readers)

    @cached_property
    def document_reads(self) -> Reads:
        """A `check` is left out, because to count a list's records is not to run them."""
        return self._picking[0] | self.reads().member("file")

    def names_asked(self) -> dict[str, Reads]:
        """By variable, or by the text of a call such as `load(...)`, all that is named of it."""
        picked = (
            NOTHING if self._is_a_part and "cases" not in self.spec.own_keys else self._picking[0]
        )
        own = (mapper.reads(-1, self.tracer) for mapper in self.mappers)
        scope = union(
            [self._tested("where"), self._tested("check"), Reads(named={"file": picked}), *own]
        )
        return {str(name): reads for name, reads in scope.named.items()} | self.tracer.made

    def rules_for(self, reader: Reader, scope: Scope) -> int:
        """The rules of the operations that take a record which `reader` has picked."""
        mappers = [mapper for own, some in self.readers if own == reader for mapper in some]
        variables: dict[str, Any] = scope | {"options": self.spec.options}
        try:
            if self.where and not self.where(variables):
                return 0
            return sum(m.bits for m in mappers if m.takes is None or m.takes(variables))
        except VecrunError:
            return 0
