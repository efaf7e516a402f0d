"""A suite's whole mapping, compiled, and what it reads of each record and of the file around it."""

from functools import cached_property
from typing import Any

from ...base.errors import VecrunError
from ...base.plugins import Plugin
from ..readers.interface import Reader
from ..spec import MAPPING_KEYS, SuiteSpec
from .compiler import Compiler, Scope
from .expressions import Expression
from .functions import FUNCTIONS
from .language import Language
from .mapper import Mapper
from .reads import NOTHING, TESTED, Reads, Tracer, union
from .syntax import nodes

_IN_RULES = ("when", "verdict_from", "output", "output_any_of", "error")


class Mapping:
    """Each `expect` rule has bits of its own, so one number says which rules a record has met."""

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
        self.compilers = [compiler, *(mapper.compiler for mapper in self.mappers)]
        self.expressions = [each for compiler in self.compilers for each in compiler.expressions]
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
