"""The one mapping that turns any reader's records into cases."""

import itertools
from collections.abc import Iterator
from typing import Any

from ...base.errors import LocatedError, VecrunError, counted, listing
from ...base.jsontext import show
from ...base.snapshot import Snapshot
from ...base.values import ABSENT, as_list, children, is_array, is_object
from ..model import BATCH, Case
from ..readers.interface import Reading, Records
from ..sources.local import SuiteFiles
from ..spec import MAPPING_KEYS, SuiteSpec
from .absent import AbsentFields
from .compiler import Compiler, Getter, Scope, words
from .expecting import compile_rules
from .expressions import Expression
from .watch import Watch

_Unseen = dict[Expression, VecrunError | None]


class MappedSuite:
    def __init__(self, spec: SuiteSpec, files: SuiteFiles, reading: Reading) -> None:
        self._spec, self._files, self._reading = spec, files, reading
        self._account, self._watch = reading.account, reading.language.watch
        self._name = self._account.suite
        compiler = Compiler(self._name, spec.reader, reading.language)
        self._checks = [
            (compiler.condition("check", check.that), compiler.message("check", check.otherwise))
            for check in spec.check or ()
        ]
        after_checks = len(compiler.expressions)
        self._where = compiler.condition("where", spec.where) if spec.where else None
        self._let = [(v, compiler.define(v, text)) for v, text in (spec.let or {}).items()]
        self._id_parts = [compiler.compile("id", text) for text in as_list(spec.id)]
        self._input: Getter = self._no_input
        if spec.input is not None:
            self._input = compiler.value("input", spec.input, keep_bytes=True)
        self._tags = [compiler.compile("tags", text) for text in as_list(spec.tags)]
        self._requires = [compiler.compile("requires", text) for text in as_list(spec.requires)]
        before_rules = len(compiler.expressions)
        self._decide = compile_rules(spec.expect or [], compiler)
        self._compiler = compiler
        if any(getattr(spec, key) and key not in spec.own_keys for key in MAPPING_KEYS):
            compiler.doubt_replaced_functions()
        reading.fields = _fields(compiler.expressions, "case")
        reading.checked_fields = _fields(compiler.expressions[before_rules:], "case")
        reading.group_fields = _fields(compiler.expressions, "group")
        around = (
            each.names_below(("file", "group", "groups"))
            for each in compiler.expressions[after_checks:]
        )
        reading.names_read = frozenset(itertools.chain.from_iterable(around))
        reading.needs_file = any("file" in each.variables for each in compiler.expressions)

    def _no_input(self, _scope: Scope) -> None:
        """Raised at the first record, so that the message can show the fields to choose from."""
        hint = f'under [suites.{self._name}] in the config, write input = {{ x = "case.x" }}'
        raise VecrunError('the mapping has no "input"', hint)

    def batches(self) -> Iterator[list[Case]]:
        taken: dict[str, int] = {}
        unseen: _Unseen = dict.fromkeys(self._compiler.optional_paths)
        cases: list[Case] = []
        dropped, watch = 0, self._watch
        for records, scope in self._groups():
            for index, record in enumerate(records.values):
                scope["case"], scope["index"] = record, records.first_index + index
                watch.origin, watch.anchor = records.origin, records.anchors[index]
                if records.keys:
                    scope["key"] = records.keys[index]
                try:
                    if self._where and not self._where(scope):
                        dropped += 1
                        if self._account.lists_records:
                            self._account.leave_out(_record_place(watch, scope), "`where` drops it")
                        continue
                    cases.append(self._case(scope, records, index, taken))
                    if unseen:
                        _strike_off_paths(unseen, scope, records, index)
                except VecrunError as error:
                    raise _about_record(error, scope, records, index) from None
                if len(cases) == BATCH:
                    yield cases
                    cases = []
        watch.conclude(self._values)
        if error := next(filter(None, unseen.values()), None):
            raise error
        if dropped and not taken:
            every = f'where = "{self._spec.where}" dropped every record ({dropped})'
            raise VecrunError(f'suite "{self._name}" has no vectors: {every}')
        if dropped:
            self._account.note(
                f'suite "{self._name}": `where` dropped {counted(dropped, "record")}'
            )
        yield cases

    def _groups(self) -> Iterator[tuple[Records, Scope]]:
        reader = self._spec.reader
        absent = AbsentFields(self._compiler.expressions)
        for snapshot in self._files.snapshots:
            path = snapshot.relative.removesuffix(snapshot.path.suffix)
            common = {"path": path, "group_index": 0, "options": self._spec.options}
            empty = True
            for number, records in enumerate(reader.records(snapshot, self._reading)):
                scope = common | records.scope
                if number == 0:
                    self._watch.origin, self._watch.anchor = records.origin, None
                    self._check_file(snapshot, scope)
                absent.look_at(records)
                empty = empty and not records.values
                yield records, scope
            if empty:
                self._account.doubt("empty", snapshot.relative, snapshot.file, "it has no records")
        absent.tell(self._account)

    def _values(self) -> Iterator[Any]:
        for records, scope in self._groups():
            yield records.values
            if records.first_index == 0 and "group" in scope:
                yield {name: v for name, v in children(scope["group"]) if v is not records.values}

    def _check_file(self, snapshot: Snapshot, scope: Scope) -> None:
        try:
            for holds, otherwise in self._checks:
                if not holds(scope):
                    raise VecrunError(otherwise(scope))
        except VecrunError as error:
            raise error.at(snapshot.label) from None

    def _case(self, scope: Scope, records: Records, index: int, taken: dict[str, int]) -> Case:
        for variable, expression in self._let:
            value = expression.evaluate(scope)
            scope[variable] = None if value is ABSENT else value
        expected, skip = self._decide(scope)
        try:
            asked = self._input(scope)
        except VecrunError:
            if not skip or self._spec.input is None:
                raise
            asked = None  # A record is often switched off because it is unfinished.
        return Case(
            id=self._id(scope, taken),
            input=asked,
            expected=expected,
            origin=records.origin,
            anchor=records.anchors[index],
            tags=words(self._tags, scope) if self._tags else (),
            requires=words(self._requires, scope) if self._requires else (),
            skip=skip,
        )

    def _id(self, scope: Scope, taken: dict[str, int]) -> str:
        if own := self._id_parts and "/".join(words(self._id_parts, scope)):
            name = first = f"{self._name}/{own}"
        else:
            name = first = f"{self._name}/{scope['path']}/{scope['group_index']}/{scope['index']}"
        while name in taken:
            taken[first] += 1
            name = f"{first}#{taken[first]}"
        taken[name] = 1
        return name


def _fields(expressions: list[Expression], variable: str) -> frozenset[str]:
    return frozenset(name for each in expressions for v, name in each.fields if v == variable)


def _record_place(watch: Watch, scope: Scope) -> str:
    group = f" of group {scope['group_index']}" if "group" in scope else ""
    return f"{watch.place()}, record {scope['index']}{group}"


def _strike_off_paths(unseen: _Unseen, scope: Scope, records: Records, index: int) -> None:
    """Strike off the field paths that this record has; keep an error ready for the others."""
    for expression, error in list(unseen.items()):
        if expression.evaluate(scope) is not ABSENT:
            del unseen[expression]
        elif error is None:
            missing = VecrunError(f'neither this record nor any other has "{expression.text}"')
            unseen[expression] = _about_record(missing, scope, records, index, with_line=False)


def _about_record(
    error: VecrunError, scope: Scope, records: Records, index: int, with_line: bool = True
) -> VecrunError:
    """The error with its record's place and fields.

    Finding a line costs a pass over the file, so `with_line` is off where it may never be raised.
    """
    if isinstance(error, LocatedError) and error.label == records.origin.label:
        return error
    record, anchor = scope["case"], records.anchors[index]
    known = anchor if with_line or type(anchor) is int else None
    place = f"{records.origin.place(known)}, record {scope['index']}"
    if is_object(record):
        has = f"the record has: {listing(record, 40) or 'no fields'}"
    elif is_array(record):
        has = f"the record is the list {show(record, 60)}, whose first item is case[0]"
    else:
        has = f"the record is {show(record, 60)}; `where` drops records that are no cases"
    if is_object(group := scope.get("group")):
        place += f" of group {scope['group_index']}"
        has += f"; its group has: {listing(group, 40)}"
    return VecrunError(f"{place}: {error.message}", f"{error.hint}; {has}" if error.hint else has)
