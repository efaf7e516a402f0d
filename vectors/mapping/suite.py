"""The one mapping that turns any reader's records into cases."""

from collections.abc import Iterator

from ...base.errors import VecrunError, counted, listing
from ...base.jsontext import show
from ...base.snapshot import Snapshot
from ...base.values import ABSENT, as_list, is_array, is_object
from ..model import BATCH, Case
from ..readers.interface import Records, UnreadableFile
from ..sources.local import SuiteFiles
from ..spec import SuiteSpec
from ..toolkit import Toolkit
from .compiler import Compiler, Getter, Scope, words
from .expecting import compile_rules
from .expressions import Expression
from .typos import TypoWatch

_Unseen = dict[Expression, VecrunError | None]


class MappedSuite:
    def __init__(self, name: str, spec: SuiteSpec, files: SuiteFiles, toolkit: Toolkit) -> None:
        self._name, self._spec, self._files = name, spec, files
        compiler = Compiler(name, spec.reader, toolkit.functions)
        self._checks = [
            (compiler.condition("check", check.that), compiler.message("check", check.otherwise))
            for check in spec.check or ()
        ]
        self._where = compiler.condition("where", spec.where) if spec.where else None
        self._let = [(v, compiler.define(v, text)) for v, text in (spec.let or {}).items()]
        self._id_parts = [compiler.compile("id", text) for text in as_list(spec.id)]
        self._input: Getter = self._no_input
        if spec.input is not None:
            self._input = compiler.value("input", spec.input, keep_bytes=True)
        self._tags = [compiler.compile("tags", text) for text in as_list(spec.tags)]
        self._requires = [compiler.compile("requires", text) for text in as_list(spec.requires)]
        self._decide = compile_rules(spec.expect or [], compiler)
        self._compiler = compiler
        named = (field for e in compiler.expressions for field in e.fields)
        fields = frozenset(name for variable, name in named if variable == "case")
        needs_file = any("file" in e.variables for e in compiler.expressions)
        self._reading = toolkit.reading(spec, files.companions)
        self._reading.fields, self._reading.needs_file = fields, needs_file
        self.notes = self._reading.notes

    def _no_input(self, _scope: Scope) -> None:
        """Raised at the first record, so that the message can show the fields to choose from."""
        hint = f'under [suites.{self._name}] in the config, write input = {{ x = "case.x" }}'
        raise VecrunError('the mapping has no "input"', hint)

    def batches(self) -> Iterator[list[Case]]:
        taken: dict[str, int] = {}
        unseen: _Unseen = dict.fromkeys(self._compiler.optional_paths)
        cases: list[Case] = []
        dropped = 0
        for records, scope in self._groups():
            for index, record in enumerate(records.values):
                scope["case"], scope["index"] = record, records.first_index + index
                if records.keys:
                    scope["key"] = records.keys[index]
                try:
                    if self._where and not self._where(scope):
                        dropped += 1
                        continue
                    cases.append(self._case(scope, records, index, taken))
                    if unseen:
                        _strike_off_paths(unseen, scope, records, index)
                except VecrunError as error:
                    raise _about_record(error, scope, records, index) from None
                if len(cases) == BATCH:
                    yield cases
                    cases = []
        if error := next(filter(None, unseen.values()), None):
            raise error
        if dropped and not taken:
            every = f'where = "{self._spec.where}" dropped every record ({dropped})'
            raise VecrunError(f'suite "{self._name}" has no vectors: {every}')
        if dropped:
            self.notes[f'suite "{self._name}": `where` dropped {counted(dropped, "record")}'] = None
        yield cases

    def _groups(self) -> Iterator[tuple[Records, Scope]]:
        reader = self._spec.reader
        typos = TypoWatch(self._compiler)
        for snapshot in self._files.snapshots:
            path = snapshot.relative.removesuffix(snapshot.path.suffix)
            common = {"path": path, "group_index": 0, "options": self._spec.options}
            empty = True
            for number, records in enumerate(reader.records(snapshot, self._reading)):
                scope = common | records.scope
                if number == 0:
                    self._check_file(snapshot, scope)
                typos.look_at(records)
                empty = empty and not records.values
                yield records, scope
            if empty:
                self.notes[f"{snapshot.label}: has no records"] = None
        self.notes.update(dict.fromkeys(typos.notes(self._name)))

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
    if isinstance(error, UnreadableFile) and error.label == records.origin.label:
        return error  # The record is the file, and the error names its own place in it.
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
