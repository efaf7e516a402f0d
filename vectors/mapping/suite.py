"""A suite of someone else's files: their records, and the cases that the mapping makes of them."""

import itertools
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from ...base.errors import LocatedError, VecrunError, counted, listing
from ...base.jsontext import show
from ...base.values import ABSENT, children, is_array, is_object
from ..model import BATCH, Case, Origin
from ..readers.interface import Reader, Reading, Records
from ..sources.local import SuiteFiles
from ..spec import MAPPING_KEYS, SuiteSpec
from .absent import AbsentFields
from .compiler import Compiler, Scope
from .expressions import Expression
from .mapper import Mapper
from .watch import Watch

_Unseen = dict[Expression, VecrunError | None]


class MappedSuite:
    def __init__(self, spec: SuiteSpec, files: SuiteFiles, reading: Reading) -> None:
        self._spec, self._files, self._reading = spec, files, reading
        self._account, self._watch = reading.account, reading.language.watch
        self._place = f'suite "{self._account.suite}"'
        compiler = Compiler(self._place, spec.reader, reading.language)
        self._checks = [
            (compiler.condition("check", check.that), compiler.message("check", check.otherwise))
            for check in spec.check or ()
        ]
        after_checks = len(compiler.expressions)
        self._where = compiler.condition("where", spec.where) if spec.where else None
        mappers = {name: Mapper(spec, name, reading) for name in spec.operations or [None]}
        self._compilers = [compiler, *(mapper.compiler for mapper in mappers.values())]
        self._expressions = [each for compiler in self._compilers for each in compiler.expressions]
        readers = spec.readers
        # Where the suite has `cases` of its own, it has those records even if no operation does.
        has_own = getattr(spec.reader, "cases", None)
        self._mappers_of: dict[int, tuple[Reader, list[Mapper]]] = (
            {id(spec.reader): (spec.reader, [])} if has_own else {}
        )
        for name, mapper in mappers.items():
            reader = readers.get(name, spec.reader)
            self._mappers_of.setdefault(id(reader), (reader, []))[1].append(mapper)
        self._describe_to_readers(self._expressions[after_checks:], mappers.values())
        if any(
            getattr(spec, key) and key not in spec.own_keys for key in (*MAPPING_KEYS, "operations")
        ):
            for compiler in self._compilers:
                compiler.doubt_replaced_functions()

    def _describe_to_readers(self, mapping: list[Expression], mappers: Collection[Mapper]) -> None:
        reading, expressions = self._reading, self._expressions
        reading.fields = _fields(expressions, "case")
        reading.untrimmed_fields = _fields(
            [e for e in expressions if "trim" not in e.functions], "case"
        )
        reading.checked_fields = _fields([e for mapper in mappers for e in mapper.checking], "case")
        checking = [e for mapper in mappers for e in (*mapper.checking, *mapper.checking_lets)]
        reading.checked_names = frozenset(name for each in checking for name in each.names)
        texts = " ".join(each.text for each in expressions)
        read_whole = re.findall(r'\bcase\."?+([\w-]++)"?+(?!\[0\])', texts)
        reading.first_only_fields = reading.fields.intersection(
            re.findall(r'\bcase\."?([\w-]+)"?\[0\]', texts)
        ).difference(read_whole)
        reading.group_fields = _fields(expressions, "group")
        around = (each.names_below(("file", "group", "groups")) for each in mapping)
        reading.names_read = frozenset(itertools.chain.from_iterable(around))
        reading.needs_file = any("file" in each.may_read for each in expressions)
        picking = (str(getattr(self._spec.reader, key, "")) for key in ("groups", "cases"))
        self._looks_up_answers = (
            any("lookup" in each.functions for each in checking)
            and not self._spec.operations
            and not any(re.search(r"\[[^]]", text.strip("[]")) for text in picking)
        )
        """Whether every record is taken, and has what it expects in another list."""
        if len(readers := [reader for reader, _ in self._mappers_of.values()]) > 1:
            reading.allows_no_records, of_other_suites = True, reading.other_readers
            reading.other_readers = lambda file: readers + of_other_suites(file)

    def batches(self) -> Iterator[list[Case]]:
        ids: dict[str, int] = {}
        unseen: _Unseen = {path: None for each in self._compilers for path in each.optional_paths}
        untaken = _Untaken(self._watch, has_several_readers=len(self._mappers_of) > 1)
        absent = AbsentFields(self._expressions)
        cases: list[Case] = []
        dropped, watch, joins = 0, self._watch, self._reading.language.joins
        for records, scope, mappers in self._groups():
            beside = joins.beside
            absent.look_at(records)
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
                    is_taken = False
                    for mapper in mappers:
                        if mapper.takes is None or mapper.takes(scope):
                            is_taken = True
                            mapper.add_cases(scope, ids, cases)
                            if unseen:
                                _strike_off_paths(unseen, mapper, scope, records, index)
                    if self._spec.operations:
                        untaken.see(record, is_taken)
                except VecrunError as error:
                    raise _about_record(watch.explain(error), scope, records, index) from None
                if len(cases) >= BATCH:
                    yield cases
                    cases, joins.beside = [], beside  # Another pass may have run meanwhile.
        untaken.tell()
        absent.tell(self._account)
        watch.conclude(self._values)
        if self._looks_up_answers and not dropped:
            for name, value in joins.never_found():
                why = f'no record looks up the item whose "{name}" is {show(value, 60)}'
                self._account.doubt("unpaired", f"lookup by {name}", "", why)
        if self._spec.names_other_files:
            self._files.named.account_for_the_rest()
        if error := next(filter(None, unseen.values()), None):
            raise error
        self._account_for_the_whole(dropped, ids)
        yield cases

    def _account_for_the_whole(self, dropped: int, ids: Collection[str]) -> None:
        if dropped and not ids:
            every = f'where = "{self._spec.where}" dropped every record ({dropped})'
            raise VecrunError(f"{self._place} has no vectors: {every}")
        if dropped:
            self._account.note(f"{self._place}: `where` dropped {counted(dropped, 'record')}")
        for name in self._spec.operations or ():
            if not any(each.startswith(f"{self._account.suite}/{name}/") for each in ids):
                self._account.note(f'{self._place}: the operation "{name}" has no vectors')

    def _groups(self) -> Iterator[tuple[Records, Scope, list[Mapper]]]:
        """Each run of records, with the variables that they share and the mappers that see them."""
        for snapshot in self._files.snapshots:
            path = snapshot.relative.removesuffix(snapshot.path.suffix)
            common = {"path": path, "group_index": 0, "options": self._spec.options}
            is_checked, is_empty = False, True
            for reader, mappers in self._mappers_of.values():
                self._reading.language.joins.beside = snapshot.path
                for records in reader.records(snapshot, self._reading):
                    scope = common | records.scope
                    if not is_checked:
                        is_checked = True
                        self._check_file(records.origin, scope)
                    is_empty = is_empty and not records.values
                    yield records, scope, mappers
            if is_empty:
                self._account.doubt("empty", snapshot.relative, snapshot.file, "it has no records")
        self._reading.latest = None

    def _values(self) -> Iterator[Any]:
        for records, scope, _ in self._groups():
            yield records.values
            if records.first_index == 0 and "group" in scope:
                yield {name: v for name, v in children(scope["group"]) if v is not records.values}

    def _check_file(self, origin: Origin, scope: Scope) -> None:
        self._watch.origin, self._watch.anchor = origin, None
        try:
            for holds, otherwise in self._checks:
                if not holds(scope):
                    raise VecrunError(otherwise(scope))
        except VecrunError as error:
            raise error.at(origin.label) from None


class _Untaken:
    """The records that no operation takes. With several readers, a record can be seen again."""

    def __init__(self, watch: Watch, has_several_readers: bool) -> None:
        self._watch, self._has_several_readers = watch, has_several_readers
        self._taken: dict[int, Any] = {}
        self._others: dict[int, tuple[Any, Origin, Any]] = {}
        """Both hold the records, which keeps their ids from being reused."""

    def see(self, record: Any, is_taken: bool) -> None:
        if not is_taken:
            self._others[id(record)] = record, self._watch.origin, self._watch.anchor
        elif self._has_several_readers:
            self._taken[id(record)] = record

    def tell(self) -> None:
        for key, (_, origin, anchor) in self._others.items():
            if key not in self._taken:
                place = partial(origin.place_in_reports, anchor)
                why = "no operation takes this record; the suite's own `where` can drop it"
                self._watch.account.doubt("operation", origin.file, place, why)


def _fields(expressions: list[Expression], variable: str) -> frozenset[str]:
    return frozenset(name for each in expressions for v, name in each.fields if v == variable)


def _record_place(watch: Watch, scope: Scope) -> str:
    group = f" of group {scope['group_index']}" if "group" in scope else ""
    return f"{watch.place()}, record {scope['index']}{group}"


def _strike_off_paths(
    unseen: _Unseen, mapper: Mapper, scope: Scope, records: Records, index: int
) -> None:
    """Strike off the field paths that this record has; keep an error ready for the others."""
    for expression in (path for path in mapper.compiler.optional_paths if path in unseen):
        if expression.evaluate(scope) is not ABSENT:
            del unseen[expression]
        elif unseen[expression] is None:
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
    known = anchor if with_line or (type(anchor) is int and anchor >= 0) else None
    place = f"{records.origin.place(known)}, record {scope['index']}"
    if is_object(record):
        has = f"the record has: {listing(record, 40) or 'no fields'}"
    elif is_array(record):
        has = f"the record is the list {show(record, 60)}, whose first item is case[0]"
    else:
        has = f"the record is {show(record, 60)}; `where` drops records that are no cases"
    if is_object(group := scope.get("group")):
        place += f" of group {scope['group_index']}"
        has += f"; its group has: {listing(group, 40) or 'no fields'}"
    return VecrunError(f"{place}: {error.message}", f"{error.hint}; {has}" if error.hint else has)
