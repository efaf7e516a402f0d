"""The account of a mapped suite: each field is read and each name is found, or it is a doubt."""

import functools
from collections.abc import Callable, Container, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...base.account import Account
from ...base.slips import slip_among
from ...base.values import Steps, is_array, is_object, objects_within
from ..model import Origin
from ..readers.interface import Picked, Reader, Reading, Records, anchors_of
from .mapper import Mapping
from .reads import RECORD, WHOLE, Asker, Reads, union
from .unread import REMARKS, Around, Unread, UnreadFields, file_views, label, parsed_content

_MOST_LINES_FOUND = 100  # Finding a line takes a pass over the records, and one over their file.
_Place = Callable[[], str]
_MOST_NAMES_KEPT = 200
_OWNERS = {"case": "record", "group": "group", "groups": "group", "capture": "match"}


class FieldAccount:
    """`siblings` gives the mappings of the config's other suites that take a file."""

    def __init__(
        self, mapping: Mapping, reading: Reading, siblings: Callable[[Path], list[Mapping]]
    ) -> None:
        self._mapping, self._reading, self._siblings = mapping, reading, siblings
        self._unread = UnreadFields(mapping.spec.reader.is_markup)
        self._names = _AbsentNames(mapping.names_asked())
        self._names.look_at("options", [mapping.spec.options])
        self._group_reads = mapping.group_reads | WHOLE  # Its plain fields need not be read.
        self._told: set[Steps] = set()
        self._pending: dict[Steps, tuple[Unread, str]] = {}
        """What a later record can still show to be harmless, with its place."""
        self._side_by_side: set[Steps] = set()
        self._files_loaded: set[tuple[str, int]] = set()
        self._latest_loads: dict[str, Any] = {}
        """By call, a file that has been parsed and looked at, and so can show nothing more."""
        self._picked: Callable[[], Container[int]] = set[int]
        """The records of the latest document, by identity."""

    def look_at(
        self, file: Path, reader: Reader, records: Records, rules: Sequence[int | None]
    ) -> None:
        """`rules` has, for each record, the rules that it met."""
        scope = records.scope
        self._names.look_at("case", records.values)
        for variable in ("group", "groups", "pair"):
            self._names.look_at(variable, [scope[variable]] if variable in scope else [])
        if "group" in scope and any(rules):
            anchor = records.anchors[0]
            for found in self._unread.within([scope["group"]], self._group_reads, ("group",)):
                self._tell(found, partial(records.origin.place_in_reports, anchor), records.origin)
        every = set(rules)
        if None in every:
            self._look_at_dropped(records, rules)
        for met in sorted(filter(None, every)):
            chosen = range(len(rules))
            if len(every) > 1:
                chosen = [index for index in chosen if rules[index] == met]
            if any(self._is_new(f) for f in self._lost(records, chosen, met, ())):
                self._look_closer(file, reader, records, chosen, met)

    def _look_at_dropped(self, records: Records, rules: Sequence[int | None]) -> None:
        """A record that `where` drops needs no reading, but a misspelt name may be the cause."""
        named = self._mapping.reads(0).member("case") | WHOLE

        def misspelt(chosen: Sequence[int]) -> Iterator[Unread]:
            return self._unread.within([records.values[index] for index in chosen], named)

        dropped = [index for index, met in enumerate(rules) if met is None]
        for found in filter(self._is_new, misspelt(dropped)):
            place = partial(_first_place, records, dropped, misspelt, found.path)
            self._tell(found, place, records.origin)

    def _is_new(self, found: Unread) -> bool:
        if found.is_passed_on:
            return found.path not in self._side_by_side
        return not (found.path in self._told or found.is_computed)

    def _lost(
        self, records: Records, chosen: Sequence[int], met: int, elsewhere: Sequence[Reads]
    ) -> Iterator[Unread]:
        """`elsewhere` is what other suites read of these records."""
        values = records.values
        values = values if len(chosen) == len(values) else [values[index] for index in chosen]

        def unread_under(rules: int) -> Iterator[Unread]:
            reads = union([self._mapping.reads(rules), *elsewhere])
            for found in self._unread.within(values, reads.member("case")):
                if not all(map(self._is_picked_itself, found.values)):
                    yield found
            if (pair := records.scope.get("pair")) is not None:
                if reads.member("pair").use:
                    yield from self._unread.within([pair], reads.member("pair"), ("pair",))
                else:
                    yield Unread(("pair",), [pair["bytes"].strip()])

        if not (found := list(unread_under(met))):
            return
        if (every := self._mapping.with_sibling_rules(met)) != met:
            # An empty value, such as a blank cell, states nothing to a rule that is not met.
            found = [each for each in found if any(map(_states_something, each.values))]
            found += unread_under(every)
        yield from found

    def _is_picked_itself(self, value: Any) -> bool:
        """A path such as `.//test` also picks the records that lie within other records."""
        if not (is_array(value) and value and is_object(value[0])):
            return False
        return all(id(item) in self._picked() for item in value)

    def _look_closer(
        self, file: Path, reader: Reader, records: Records, chosen: Sequence[int], met: int
    ) -> None:
        by_takers: dict[tuple[Reads, ...], Sequence[int]] = {(): chosen}
        if siblings := self._siblings(file):
            grouped: dict[tuple[Reads, ...], list[int]] = {}
            for index in chosen:
                scope = records.scope | records.variables_of(index)
                taken = ((other, other.rules_for(reader, scope)) for other in siblings)
                key = tuple(other.reads(rules) for other, rules in taken if rules)
                grouped.setdefault(key, []).append(index)
            by_takers = dict(grouped)
        for elsewhere, some in by_takers.items():
            lost = partial(self._lost, records, met=met, elsewhere=elsewhere)
            for found in lost(some):
                place = partial(_first_place, records, some, lost, found.path)
                self._tell(found, place, records.origin)

    def look_at_made(self, call: str, value: Any, is_dropped: bool = False) -> None:
        """`value` is what a call such as `load(...)` gave for the record that is being mapped."""
        if self._latest_loads.get(call) is value is not None:
            return
        self._names.look_at(call, [value])
        # A pattern's groups are the mapping's own, so one that nothing reads is no lost check.
        if is_dropped or call.startswith("capture("):
            return
        if call.startswith("load(") and parsed_content(value):
            self._latest_loads[call] = value
        if call.startswith("load"):
            if (call, id(value)) in self._files_loaded:  # A loaded file is held to the end.
                return
            self._files_loaded.add((call, id(value)))
        watch, reads = self._reading.language.watch, self._mapping.tracer.made[call]
        for found in UnreadFields(False).within([value], reads, _start_of(call)):
            self._tell(found, watch.place, watch.origin)

    def look_around(self, file: Path, picked: Picked) -> None:
        """Account for what a document holds beside its records."""
        mapping = self._mapping
        self._names.look_at("file", [picked.document])
        self._picked = functools.cache(
            lambda: {id(record) for own, _ in mapping.readers for record in picked.by(own)[1]}
        )
        if lost := self._unreached(picked, [mapping]):
            lost = self._unreached(picked, [mapping, *self._siblings(file)])
        named = mapping.reads().member("file") | mapping.named_by_pickers | WHOLE
        lost += self._unread.within([picked.document], named, ("file",))
        for found in lost:
            place = partial(picked.origin.place_in_reports, anchors_of(found.values)[0])
            self._tell(found, place, picked.origin)

    def _unreached(self, picked: Picked, mappings: list[Mapping]) -> list[Unread]:
        @functools.cache
        def known() -> dict[int, Reads]:
            found: dict[int, Reads] = {}
            for mapping in mappings:
                for groups, records in (picked.by(reader) for reader, _ in mapping.readers):
                    found |= {id(g): mapping.group_reads for g in groups if id(g) not in found}
                    # Through an alias of YAML, a part of a record can also stand beside it.
                    parts = objects_within(records) if picked.has_aliases else ()
                    found |= dict.fromkeys(map(id, (*records, *parts)), RECORD)
            return found

        likenesses = picked.is_like_records, self._is_like_a_record, self._is_a_check
        around = Around(self._unread, known, *likenesses)
        reads = union(mapping.document_reads for mapping in mappings)
        return around.unreached(picked.document, reads, ("file",))[0]

    def _is_like_a_record(self, names: set[str], has_no_others: bool) -> bool:
        """A record that has lost its dash in YAML, for example, becomes a part of its group."""
        fields, checked = self._reading.fields.difference(REMARKS), self._reading.checked_fields
        if has_no_others and fields and fields == frozenset(names.difference(REMARKS)):
            return True
        return bool(names & fields & checked and names & fields - checked)

    def _is_a_check(self, name: str, owner: Reads) -> bool:
        reading = self._reading
        is_asked_for_flags = not reading.checked_names.isdisjoint(owner.names)
        # A slip of a name that is read has a doubt of its own.
        is_apart = not (owner.computed or slip_among(name, owner.names))
        return name in reading.checked_fields or (is_asked_for_flags and is_apart)

    def _tell(self, found: Unread, place: _Place, origin: Origin) -> None:
        # Two names that one object has side by side are two different fields.
        if found.is_passed_on and any(found.near in owner for owner in found.values):
            self._side_by_side.add(found.path)
        is_certain = not (found.is_passed_on or found.owner.computed)
        if found.path in (self._told if is_certain else self._pending):
            return
        where = place() if len(self._pending) < _MOST_LINES_FOUND else origin.file
        if is_certain:
            self._told.add(found.path)
        self._pending[found.path] = found._replace(values=[]), where

    def conclude(self) -> None:
        account = self._reading.account
        for path, (found, place) in self._pending.items():
            name = label(path)
            reads = f'the mapping reads "{found.near}"'
            if found.is_passed_on and path not in self._side_by_side:
                account.doubt("value", name, place, f'{reads}, but what stands here is "{name}"')
            elif not (found.is_passed_on or found.is_computed):
                why = f'nothing reads "{name}" here'
                why += ", so any tests in it are not run" if path[0] == "file" else ""
                account.doubt("field", name, place, f"{why}; {reads}" if found.near else why)
        self._names.tell(account)
        self._doubt_misspelt_options()
        self._picked = set[int]

    def _doubt_misspelt_options(self) -> None:
        """An option need not be read, but a table of them can be keyed by what the records hold."""
        for path, reads in self._mapping.reads().member("options").parts():
            table: Any = self._mapping.spec.options
            for step in path:
                table = table.get(str(step)) if is_object(table) else None
            names = list(table) if is_object(table) else []
            for asked in sorted({name for some, _ in reads.computed for name in some} - {*names}):
                if near := slip_among(asked, names):
                    why = f'the mapping looks for "{asked}", but the options have "{near}"'
                    self._reading.account.doubt("value", label(("options", *path, asked)), "", why)


def _states_something(value: Any) -> bool:
    if is_object(value) or is_array(value):
        return bool(value)
    return value is not None and value is not False and value not in ("", b"")


def _first_place(
    records: Records,
    chosen: Sequence[int],
    lost: Callable[[Sequence[int]], Iterator[Unread]],
    path: Steps,
) -> str:
    while len(chosen) > 1:
        first, rest = chosen[: len(chosen) // 2], chosen[len(chosen) // 2 :]
        chosen = first if any(found.path == path for found in lost(first)) else rest
    return records.origin.place_in_reports(records.anchors[chosen[0]])


class _AbsentNames:
    """The names that a mapping reads and that nothing in its suite has."""

    def __init__(self, asked: dict[str, Reads]) -> None:
        """`asked` has, for each variable, all that expressions name of it."""
        self._asked = asked
        self._missing = {asker for reads in asked.values() for asker in reads.all_askers}
        """The places in expressions whose name has not been seen yet."""
        self._below: dict[int, frozenset[Asker]] = {}
        self._beside: dict[int, set[str]] = {}
        """By the identity of an object's `Reads`, some of its names, which give hints."""
        self._seen: set[str] = set()

    def look_at(self, variable: str, values: list[Any]) -> None:
        if self._missing and values and (reads := self._asked.get(variable)):
            self._seen.add(variable)
            self._strike_off(values, reads)

    def _strike_off(self, values: list[Any], reads: Reads) -> None:
        self._missing -= reads.askers
        if id(reads) not in self._below:
            self._below[id(reads)] = reads.all_askers
        if self._missing.isdisjoint(self._below[id(reads)]):
            return
        objects = [value for value in values if is_object(value)]
        lists = [value for value in values if is_array(value)]
        if len(beside := self._beside.setdefault(id(reads), set())) < _MOST_NAMES_KEPT:
            beside.update(*objects[:_MOST_NAMES_KEPT])
        for step, inner in reads.named.items():
            if isinstance(step, int):
                found = [each[step] for each in lists if -len(each) <= step < len(each)]
            elif objects and file_views(objects[0]) and step in objects[0]:
                # To ask a file for its `json` would parse it, which an invalid input cannot bear.
                found = [None, *(c for file in objects for c in parsed_content(file))]
            else:
                found = [each[step] for each in objects if step in each]
            if found:
                self._strike_off(found, inner)
        if reads.items:
            self._strike_off([item for each in lists for item in each], reads.items)
        for _, inner in reads.others:
            self._strike_off([value for each in objects for value in each.values()], inner)

    def tell(self, account: Account) -> None:
        for variable in sorted(self._asked, key=lambda variable: variable != "case"):
            reads, start = self._asked[variable], _start_of(variable)
            if variable in self._seen:
                absent = list(self._absent(reads, start))
            else:
                is_lacking = variable in ("pair", "group", "file") and self._missing & reads.askers
                absent = [(start, None)] if is_lacking else []
            for path, near in absent:
                owner = (
                    _OWNERS.get(variable.partition("(")[0], "file") if path != start else "record"
                )
                has = "the suite's `options` lack" if variable == "options" else f"no {owner} has"
                why = f'the mapping reads "{label(path)}", which {has}'
                account.doubt("name", label(path), "", f'{why}; there is "{near}"' if near else why)

    def _absent(self, reads: Reads, path: Steps) -> Iterator[tuple[Steps, str | None]]:
        for step, inner in reads.named.items():
            if isinstance(step, int):
                yield from self._absent(inner, path)
            elif id(inner) in self._below or self._missing.isdisjoint(inner.askers):
                yield from self._absent(inner, (*path, step))
            else:
                self._missing -= inner.all_askers
                yield (*path, step), slip_among(step, sorted(self._beside.get(id(reads), ())))
        yield from self._absent(reads.items, path) if reads.items else ()
        for _, inner in reads.others:
            yield from self._absent(inner, (*path, "*"))


def _start_of(variable: str) -> Steps:
    """How an id starts. A record's fields stand alone, and a call is shown without arguments."""
    name, is_a_call, _ = variable.partition("(")
    return () if variable == "case" else (f"{name}()" if is_a_call else name,)
