"""A suite of someone else's files: their records, and the cases that the mapping makes of them."""

import contextlib
import re
from collections.abc import Collection, Iterator
from functools import cache, partial
from pathlib import Path

from ...base.errors import LocatedError, VecrunError, counted, listing
from ...base.jsontext import show
from ...base.values import ABSENT, is_array, is_object
from ..model import BATCH, Case, Origin
from ..readers.interface import Reader, Reading, Records
from ..sources.local import OtherSuites, SuiteFiles
from ..spec import SuiteSpec
from .compiler import Scope
from .expressions import Expression
from .fields import FieldAccount
from .mapper import Mapper, Mapping
from .watch import Watch

_Unseen = dict[tuple[str | None, str, str], VecrunError | None]
_RulesMet = list[int | None]
"""For each record, the rules that it met. It is None if `where` dropped the record."""


class MappedSuite:
    def __init__(
        self, spec: SuiteSpec, files: SuiteFiles, reading: Reading, others: OtherSuites
    ) -> None:
        self._spec, self._files, self._reading = spec, files, reading
        self._account, self._watch = reading.account, reading.language.watch
        self._place = f'suite "{self._account.suite}"'
        self._mapping = Mapping(self._account.suite, spec, reading.language, files.are_a_part)
        self._describe_to_readers()

        @cache
        def mapping_of(name: str) -> list[Mapping]:
            with contextlib.suppress(VecrunError):  # That suite reports its own errors.
                other = others.files.specs[name]
                language = reading.language.unwatched()._replace(field_name=other.reader.field_name)
                return [Mapping(name, other, language, False)] if other.reader.is_mapped else []
            return []

        self._fields = FieldAccount(
            self._mapping,
            reading,
            lambda file: [each for name in others.taking(file) for each in mapping_of(name)],
        )
        reading.look_around = self._fields.look_around

    def _describe_to_readers(self) -> None:
        reading, mapping = self._reading, self._mapping
        expressions, mappers = mapping.expressions, mapping.mappers
        reading.fields = _fields(expressions, "case")
        reading.untrimmed_fields = _fields(
            [e for e in expressions if "trim" not in e.functions], "case"
        )
        checking = [each for mapper in mappers for each in mapper.checking]
        reading.checked_fields = _fields(checking, "case")
        reading.checked_names = frozenset(name for each in checking for name in each.names)
        reading.group_fields = _fields(expressions, "group")
        reading.needs_file = any(each.reads.may_need("file") for each in expressions)
        reading.allows_no_records = len(mapping.readers) > 1
        picking = (str(getattr(self._spec.reader, key, "")) for key in ("groups", "cases"))
        self._looks_up_answers = (
            any("lookup" in each.functions for each in checking)
            and not self._spec.operations
            and not any(re.search(r"\[[^]]", text.strip("[]")) for text in picking)
        )
        """Whether every record is taken, and has what it expects in another list."""

    def batches(self) -> Iterator[list[Case]]:
        ids: dict[str, int] = {}
        where = self._mapping.where
        unseen: _Unseen = {path: None for m in self._mapping.mappers for path in m.optional_paths}
        cases: list[Case] = []
        dropped, watch, joins = 0, self._watch, self._reading.language.joins
        for records, scope, mappers, rules in self._groups():
            beside, made, watch.origin = joins.beside, watch.made, records.origin
            indexes = range(records.first_index, records.first_index + len(records.values))
            rows = zip(indexes, records.values, records.anchors, strict=True)
            for scope["index"], scope["case"], watch.anchor in rows:
                if records.keys:
                    scope["key"] = records.keys[scope["index"] - records.first_index]
                try:
                    if where and not where(scope):
                        dropped += 1
                        rules.append(None)
                        while made:
                            self._fields.look_at_made(*made.pop(), is_dropped=True)
                        if self._account.lists_records:
                            self._account.leave_out(_record_place(watch, scope), "`where` drops it")
                        continue
                    watch.rules_met = 0
                    for mapper in mappers:
                        if mapper.takes is None or mapper.takes(scope):
                            mapper.add_cases(scope, ids, cases)
                            if unseen:
                                _strike_off_paths(unseen, mapper, scope, watch)
                    rules.append(watch.rules_met)
                    while made:
                        self._fields.look_at_made(*made.pop())
                except VecrunError as error:
                    raise _about_record(watch.explain(error), scope, watch) from None
                if len(cases) >= BATCH:
                    yield cases
                    # Another pass may have run meanwhile.
                    cases, joins.beside, watch.origin = [], beside, records.origin
        watch.conclude()
        self._fields.conclude()
        if self._looks_up_answers and not dropped:
            for name, value in joins.never_found():
                why = f'no record looks up the item whose "{name}" is {show(value, 60)}'
                self._account.doubt("check", f"lookup by {name}", "", why)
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

    def _groups(self) -> Iterator[tuple[Records, Scope, list[Mapper], _RulesMet]]:
        """Each run of records, with the variables that they share and the mappers that see them.

        The caller fills in the last value, and the records are then accounted for.
        """
        snapshots, parts_of = self._files.snapshots, self._spec.reader.parts_of
        parts = {part for snapshot in snapshots for part in parts_of(snapshot, self._reading)}
        for snapshot in (snapshot for snapshot in snapshots if snapshot.path not in parts):
            path = snapshot.relative.removesuffix(snapshot.ending)
            common = {"path": path, "group_index": 0, "options": self._spec.options}
            is_checked, is_empty = False, True
            runs: list[tuple[Reader, Records, _RulesMet]] = []
            for reader, mappers in self._mapping.readers:
                self._reading.language.joins.beside = snapshot.path
                so_far = 0
                for records in reader.records(snapshot, self._reading):
                    common["group_start"] = so_far - records.first_index
                    so_far += len(records.values)
                    scope = records.scope = common | records.scope
                    if not is_checked:
                        is_checked = True
                        self._check_file(records.origin, scope)
                    is_empty = is_empty and not records.values
                    runs.append((reader, records, []))
                    yield records, scope, mappers, runs[-1][2]
                    if len(self._mapping.readers) == 1:
                        self._account_for_records(snapshot.path, *runs.pop())
            for run in _with_rules_joined(runs):
                self._account_for_records(snapshot.path, *run)
            if is_empty:
                self._account.doubt("empty", snapshot.relative, snapshot.file, "it has no records")
        self._reading.latest = None

    def _account_for_records(
        self, file: Path, reader: Reader, records: Records, rules: _RulesMet
    ) -> None:
        if self._spec.operations and 0 in rules:
            place = partial(records.origin.place_in_reports, records.anchors[rules.index(0)])
            why = "no operation takes this record; the suite's own `where` can drop it"
            self._account.doubt("empty", f"operations:{records.origin.file}", place, why)
        self._fields.look_at(file, reader, records, rules)

    def _check_file(self, origin: Origin, scope: Scope) -> None:
        self._watch.origin, self._watch.anchor = origin, None
        try:
            for holds, otherwise in self._mapping.checks:
                if not holds(scope):
                    raise VecrunError(otherwise(scope))
        except VecrunError as error:
            raise error.at(origin.label) from None


def _with_rules_joined(
    runs: list[tuple[Reader, Records, _RulesMet]],
) -> Iterator[tuple[Reader, Records, _RulesMet]]:
    """Operations that each have their own `cases` can pick the very same record."""
    joined: dict[int, int] = {}
    for _, records, rules in runs:
        for record, met in zip(records.values, rules, strict=True):
            joined[id(record)] = joined.get(id(record), 0) | (met or 0)
    for reader, records, rules in runs:
        pairs = zip(records.values, rules, strict=True)
        yield reader, records, [None if met is None else joined[id(r)] for r, met in pairs]


def _fields(expressions: list[Expression], variable: str) -> frozenset[str]:
    return frozenset(name for each in expressions for name in each.reads.member(variable).names)


def _record_place(watch: Watch, scope: Scope) -> str:
    group = f" of group {scope['group_index']}" if "group" in scope else ""
    return f"{watch.place()}, record {scope['index']}{group}"


def _strike_off_paths(unseen: _Unseen, mapper: Mapper, scope: Scope, watch: Watch) -> None:
    """Strike off the field paths that this record has; keep an error ready for the others."""
    for path in (path for path in mapper.optional_paths if path in unseen):
        if mapper.optional_paths[path].evaluate(scope) is not ABSENT:
            del unseen[path]
        elif unseen[path] is None:
            operation, _, text = path
            among = f' of the operation "{operation}"' if operation else ""
            missing = VecrunError(f'neither this record nor any other{among} has "{text}"')
            unseen[path] = _about_record(missing, scope, watch, with_line=False)


def _about_record(
    error: VecrunError, scope: Scope, watch: Watch, with_line: bool = True
) -> VecrunError:
    """The error with its record's place and fields.

    Finding a line costs a pass over the file, so `with_line` is off where it may never be raised.
    """
    if isinstance(error, LocatedError) and error.label == watch.origin.label:
        return error
    record, anchor = scope["case"], watch.anchor
    known = anchor if with_line or (type(anchor) is int and anchor >= 0) else None
    place = f"{watch.origin.place(known)}, record {scope['index']}"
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
