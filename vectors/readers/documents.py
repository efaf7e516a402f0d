"""Formats whose files are whole documents, from which expressions pick the records."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from ...base.errors import VecrunError, listing
from ...base.jsontext import show
from ...base.shapes import Texts, Word
from ...base.snapshot import Snapshot
from ...base.values import ABSENT, as_json, as_list, children, is_array, is_object, objects_within
from ..mapping.expressions import Expression, Language
from ..mapping.reads import NOTHING, RECORD, Reads, Tracer, of_items, of_members, union
from ..mapping.unread import REMARKS
from ..model import Origin
from .interface import Document, Group, Picked, Reader, Reading, Records, Repeated, anchors_of


class DocumentReader(Reader, frozen=True, kw_only=True):
    cases: Word | None = None
    """An expression that picks the records, or for XML a path. By default the document is the list
    of records. Write `"[@]"` if the whole file is one record."""
    groups: Texts | None = None
    """An expression that picks groups of records, to each of which `cases` is applied. For groups
    within groups, give a list with one expression for each level."""

    def document(self, snapshot: Snapshot, reading: Reading) -> Document:
        raise NotImplementedError

    def gives_bytes(self) -> bool:
        """Only a function can put them into the records."""
        return any("(" in text for text in [*as_list(self.groups), self.cases or ""])

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        document = reading.parsed(snapshot, partial(self.document, snapshot, reading))
        groups = self.pick(document, reading.language, reading.allows_no_records)
        self.account_for(document, groups, snapshot, reading)
        yield from self.placed(document, self._runs(document, groups))

    def placed(self, document: Document, runs: Iterable[Records]) -> Iterator[Records]:
        """The same records, each with the file that it is written in."""
        return iter(runs)

    def _runs(self, document: Document, groups: list[Group]) -> Iterator[Records]:
        value, origin = document.value, document.origin
        if not groups:  # The mapping's checks of the file still apply.
            yield Records(origin, [], [], {"file": value})
        for index, (chain, key, records, keys) in enumerate(groups):
            scope = {"file": value, "group_index": index, "group_key": key, "groups": chain[1:]}
            if self.groups:
                scope["group"] = chain[-1]
            yield Records(origin, records, anchors_of(records), scope, keys=keys)

    def pick(self, document: Document, language: Language, may_be_absent: bool) -> list[Group]:
        """`may_be_absent` allows `cases` to give nothing."""
        groups = [Group([document.value], None, [], None)]
        for text in as_list(self.groups):
            picker = _Picker("groups", text, document, language)
            groups = [inner for group in groups for inner in picker.groups(group)]
        picker = _Picker("cases", self.cases, document, language)
        return [
            Group(chain, key, *picker.items(chain[-1], may_be_absent))
            for chain, key, _, _ in groups
        ]

    def reads(self, group: Reads, tracer: Tracer, language: Language) -> tuple[Reads, Reads]:
        wanted = RECORD
        for level, text in enumerate([self.cases or "@", *reversed(as_list(self.groups))]):
            wanted |= group if level else NOTHING
            try:
                tree = Expression(text, None, language).tree
            except VecrunError:
                return NOTHING, NOTHING  # `pick` reports it, with the name of the file.
            wanted = tracer.trace(tree, of_items(wanted) | of_members(wanted))
        filtered = (part for _, part in wanted.parts() if part.is_record)
        return wanted, union(Reads(named=part.named) for part in filtered)

    def covered(self, document: Document, language: Language) -> list[Group]:
        """What it picks, or drops on purpose, in a document that another reader has parsed."""
        return self.pick(document, language.unwatched(), may_be_absent=True)

    def account_for(
        self, document: Document, groups: list[Group], snapshot: Snapshot, reading: Reading
    ) -> None:
        """Tell the account of what the document holds beside the records of these groups."""

        def by(reader: Reader) -> tuple[list[Any], list[Any]]:
            found: list[Group] = []
            if reader is self and not self.is_markup:
                found = groups
            elif isinstance(reader, DocumentReader) and reader.is_markup == self.is_markup:
                with contextlib.suppress(VecrunError):
                    found = reader.covered(document, reading.language)
            return [g for f in found for g in f.chain[1:]], [r for f in found for r in f.records]

        _account_for_repeats(document, groups, reading)
        is_like_records, has_aliases = self.likeness(document, groups), self.may_expand(snapshot)
        picked = Picked(document.value, document.origin, by, is_like_records, has_aliases)
        reading.look_around(snapshot.path, picked)

    def likeness(self, document: Document, groups: list[Group]) -> Callable[[str, Any], bool]:
        """Says of a member's name and value whether it is like the member with the records."""
        first = next((group for group in groups if group.records), None)

        def is_like_records(name: str, value: Any) -> bool:
            if not (first and value):
                return False
            kind: object = first.records[0].__class__
            if is_object(value):
                return bool(first.keys) and kind is dict and all(map(is_object, value.values()))
            is_remark = kind is str and name.lower() in REMARKS
            return is_array(value) and not is_remark and any(type(v) is kind for v in value)

        return is_like_records


class _Picker:
    """The expression of `groups` or `cases`."""

    def __init__(self, key: str, text: str | None, document: Document, language: Language) -> None:
        self._stated, self._origin, self._watch = text is not None, document.origin, language.watch
        self._setting = f'{key} = "{text or "@"}"'
        self._alternatives = [side.strip() for side in (text or "").split("||")[1:]]
        self._written = {id(each.repeat.owner): each.repeat.written for each in document.repeated}
        try:
            self._evaluate = Expression(text or "@", None, language).evaluate
        except VecrunError as error:
            raise error.at(f"{self._origin.label}: {key}") from None

    def groups(self, parent: Group) -> Iterator[Group]:
        found, keys = self.items(parent.chain[-1])
        for index, group in enumerate(found):
            yield Group([*parent.chain, group], keys[index] if keys else parent.key, [], None)

    def items(self, parent: Any, may_be_absent: bool = False) -> tuple[list[Any], list[str] | None]:
        """What it picks, with the names where those are an object's members."""
        self._watch.origin, [self._watch.anchor] = self._origin, anchors_of([parent])
        try:
            found = self._evaluate(parent)
            if not (is_array(found) or is_object(found) or found is ABSENT):
                found = as_json(found)
        except VecrunError as error:
            raise error.at(self._place(parent)) from None
        for name in self._alternatives if is_object(parent) else ():
            if is_array(other := parent.get(name)) and other and other is not found:
                why = f'{self._setting} takes only one list, so any tests in "{name}" are not run'
                self._watch.doubt("field", f"file.{name}", why)
        if is_array(found):
            return found, None
        if may_be_absent and (found is None or found is ABSENT):
            return [], None
        if is_object(found) and (self._stated or all(map(is_object, found.values()))):
            # Where two members have one name, each is an item.
            members = self._written.get(id(found)) or found.items()
            return [value for _, value in members], [name for name, _ in members]
        has = f"its fields: {listing(parent, 30)}" if is_object(parent) else "it is not an object"
        if is_array(parent):
            has = "it is a list: `[]` flattens lists of lists"
        elif not self._stated:
            has += '; if it is one record itself, write cases = "[@]"'
        raise VecrunError(
            f"{self._place(parent)}: {self._setting} gives {show(found, 60)}, not a list",
            f"the expression is evaluated on the document, or on each group; {has}",
        )

    def _place(self, parent: Any) -> str:
        return self._origin.place(anchors_of([parent])[0])


def note_repeated(repeated: Repeated, origin: Origin, reading: Reading) -> None:
    if len(reading.account.notes) < 20:
        message = f'{origin.place(repeated.anchor)}: the member "{repeated.name}" is repeated'
        reading.account.note(f"{message}; its last value is used")


def account_within_record(
    repeated: Repeated, is_record: bool, origin: Origin, reading: Reading
) -> None:
    """In a record a repeat is harmless, unless it loses a check or joins two records."""
    read = reading.checked_names.union(reading.fields if is_record else ())
    lost = [name for name in repeated.lost() if name in read]
    joins_records = lost and len(read.intersection(repeated.repeat.names)) > 1
    if joins_records or reading.checked_names.intersection(lost):
        why = f'the member "{lost[0]}" is repeated, so its earlier value is lost'
        place = partial(origin.place_in_reports, repeated.anchor)
        reading.account.doubt("layout", f"{origin.file}:{lost[0]}", place, why)
    else:
        note_repeated(repeated, origin, reading)


def _account_for_repeats(document: Document, groups: list[Group], reading: Reading) -> None:
    """Work out whether the members that objects have twice lose anything."""
    if not document.repeated:
        return
    origin = document.origin
    records = {id(record) for group in groups for record in group.records}
    in_records = {id(each) for group in groups for each in objects_within(group.records)}
    # Where groups or records are the members of an object, two with one name are both picked.
    members = {id(item) for g in groups for item in (*g.chain, *(g.records if g.keys else ()))}
    picked = {id(group.records) for group in groups} | in_records
    for repeated in document.repeated:
        owner, written = repeated.repeat.owner, repeated.repeat.written
        if id(owner) in in_records:
            account_within_record(repeated, id(owner) in records, origin, reading)
        elif not all(id(value) in members for _, value in written):
            for name, lost in repeated.lost().items():
                is_picked = any(id(part) in picked for part in _parts(owner[name]))
                if (is_picked and any(lost)) or any(_may_be_records(v, reading) for v in lost):
                    place = origin.place(repeated.anchor)
                    message = f'{place}: the member "{name}" is repeated, which loses records'
                    raise VecrunError(message, "give each its own name, or join the two")
            note_repeated(repeated, origin, reading)


def _parts(value: Any) -> Iterator[Any]:
    yield value
    for _, child in children(value):
        yield from _parts(child)


def _may_be_records(value: Any, reading: Reading) -> bool:
    least = min(2, len(reading.fields)) or 1
    return any(len(reading.fields.intersection(each)) >= least for each in objects_within(value))
