"""What is left of a document once its records are picked, and whether a record lies in that."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple, cast

from ...base.errors import VecrunError
from ...base.pointers import pointer
from ...base.slips import is_slip
from ...base.values import Steps, children, is_array, is_object, objects_within
from ..model import BATCH
from .interface import Reading
from .parsed import Document, Group
from .repeats import Repeated, account_within_record, note_repeated

_SAMPLED = min(200, BATCH)
"""This many of a group's records say what a record looks like. A first batch has them all."""


class Stray(NamedTuple):
    """Something that looks like a record, but was not picked."""

    value: Any
    at: Steps


class Remainder:
    def __init__(
        self, document: Document, groups: list[Group], reading: Reading, cases: str
    ) -> None:
        self._list_name = "".join(re.findall(r"\w+", cases)[-1:])
        self._document, self._groups, self._reading = document, groups, reading
        self._lists = {id(group.records) for group in groups}

    @cached_property
    def _picked(self) -> set[int]:
        records = (record for group in self._groups for record in group.records)
        return {id(record) for record in records if is_object(record) or is_array(record)}

    @cached_property
    def _shape(self) -> tuple[frozenset[str], set[frozenset[str]]]:
        """The fields that the mapping reads and most records have, and some records' own fields."""
        records = (r for group in self._groups for r in group.records[:_SAMPLED] if is_object(r))
        shapes = [frozenset(record) for record in itertools.islice(records, 2000)]
        counts = Counter(name for shape in shapes for name in shape)
        usual = {name for name, count in counts.items() if count >= 0.9 * len(shapes)}
        return frozenset(usual & self._reading.fields or usual), set(shapes) - {frozenset()}

    def _has_the_fields_of_a_record(self, value: dict[str, Any]) -> bool:
        usual, shapes = self._shape
        # One name in common, such as `name`, is chance. It then takes all the names of a record.
        return (
            (len(usual) > 1 and usual <= value.keys())
            or frozenset(value) in shapes
            or self._reads_alike(value)
        )

    def _reads_alike(self, value: dict[str, Any]) -> bool:
        """Whether the mapping would find both an input and something expected in it."""
        read = self._reading.fields.intersection(value)
        checked = read & self._reading.checked_fields
        return bool(checked and read - checked) and not self._shape[0].isdisjoint(read)

    def _is_a_list_like_the_records(self, name: str | int, value: Any) -> bool:
        """Records that are no objects have no fields to be known by, so the list's name decides."""
        if not (value and is_array(value) and isinstance(name, str)) or is_object(value[0]):
            return False
        return (name == self._list_name or is_slip(name, self._list_name)) and any(
            type(group.records[0]) is type(value[0]) for group in self._groups if group.records
        )

    @cached_property
    def _needed(self) -> frozenset[str]:
        """The usual fields that the mapping reads, if they give both an input and a check."""
        needed, checked = self._shape[0] & self._reading.fields, self._reading.checked_fields
        return needed if needed & checked and needed - checked else frozenset()

    def within_records(self, picked: Iterable[Any]) -> Iterator[Stray]:
        """Records that lie in a member of another record, which the mapping does not read."""
        fields, needed = self._reading.fields, self._needed
        if not needed:
            return
        records: list[Any] = [record for record in picked if type(record) is dict]
        for name in set[str]().union(*records) - fields:
            values = [r[name] for r in records if name in r and type(r[name]) in (dict, list)]
            for inner in objects_within(values):
                if needed <= inner.keys() and id(inner) not in self._picked:
                    yield Stray(inner, ("**", name))

    def _walk(self, value: Any, at: Steps, strays: list[Stray]) -> bool:
        """Collect the strays in a value, and say whether a picked record lies within it."""
        if id(value) in self._lists:
            return bool(value)
        before, holds_records = len(strays), False
        for step, child in children(value):
            if is_object(child) or is_array(child):
                is_picked = id(child) in self._lists or id(child) in self._picked
                holds = is_picked or self._walk(child, (*at, step), strays)
                if not holds and self._is_a_list_like_the_records(step, child):
                    strays.append(Stray(cast("list[Any]", child)[0], (*at, step, 0)))
                holds_records |= holds
        if (
            is_object(value)
            and at
            and not holds_records
            and self._has_the_fields_of_a_record(value)
        ):
            strays[before:] = [Stray(value, at)]
        elif is_object(value) and self._needed and self._needed <= value.keys():
            # A group with an input and an output of its own is often a record that lost its dash.
            is_read = not self._reading.names_read.isdisjoint(self._needed)
            strays += [] if is_read else [Stray(value, at)]
        return holds_records

    def look_alikes(self) -> list[Stray]:
        strays: list[Stray] = []
        value = self._document.value
        if not any(group.records and group.records[0] is value for group in self._groups):
            self._walk(value, (), strays)
        picked = itertools.chain.from_iterable(group.records for group in self._groups)
        return [*strays, *self.within_records(picked)]

    def account_for_look_alikes(
        self, strays: list[Stray], reasons: dict[int, str], file: str
    ) -> None:
        """`reasons` has, by the id of each, why the config leaves it out."""
        account, origin = self._reading.account, self._document.origin
        names_read = self._reading.names_read
        for value, at in strays:
            place = partial(origin.place_in_reports, None if type(value) is int else value)
            if why := reasons.get(id(value)):
                if account.lists_records:
                    account.leave_out(f"{place()}, at {pointer(at)}", why)
            elif names_read.isdisjoint(at):  # The mapping may read it otherwise, as defaults.
                where = pointer("*" if isinstance(step, int) else step for step in at)
                what = pointer(at) or "the document"
                why = f"{what} looks like a record, but `cases` passes over it"
                account.doubt("records", f"{file}:{where}", place, why)

    def account_for_repeats(self) -> None:
        origin = self._document.origin
        for repeated in self._document.repeated:
            owner = repeated.repeat.owner
            if id(owner) in self._objects_in_records:
                account_within_record(repeated, id(owner) in self._picked, origin, self._reading)
            elif not self._each_member_is_picked(repeated):
                self._refuse_lost_records(repeated)
                note_repeated(repeated, origin, self._reading)

    @cached_property
    def _objects_in_records(self) -> set[int]:
        return {id(each) for group in self._groups for each in objects_within(group.records)}

    def _each_member_is_picked(self, repeated: Repeated) -> bool:
        return all(id(value) in self._items for _, value in repeated.repeat.written)

    @cached_property
    def _items(self) -> set[int]:
        """The groups, and the records that are the members of an object."""
        return {
            id(item) for g in self._groups for item in (*g.chain, *(g.records if g.keys else ()))
        }

    def _refuse_lost_records(self, repeated: Repeated) -> None:
        for name, values in repeated.lost().items():
            kept = repeated.repeat.owner[name]
            leads_to_records = (
                id(kept) in self._lists or id(kept) in self._picked or self._walk(kept, (), [])
            )
            within = (each for value in values for each in objects_within(value))
            if (leads_to_records and any(values)) or any(
                map(self._has_the_fields_of_a_record, within)
            ):
                place = self._document.origin.place(repeated.anchor)
                message = f'{place}: the member "{name}" is repeated, which loses records'
                raise VecrunError(message, "give each its own name, or join the two")
