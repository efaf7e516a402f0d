"""The names that a mapping reads and that nothing in its suite has."""

from collections.abc import Iterator
from typing import Any

from ...base.account import Account
from ...base.slips import slip_among
from ...base.values import Steps, is_array, is_object
from .reads import Asker, Reads
from .unread import file_views, label, parsed_content

_MOST_NAMES_KEPT = 200
_OWNERS = {"case": "record", "group": "group", "groups": "group"}


class AbsentNames:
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
            reads, start = self._asked[variable], start_of(variable)
            if variable in self._seen:
                absent = list(self._absent(reads, start))
            else:
                is_lacking = variable in ("pair", "group", "file") and self._missing & reads.askers
                absent = [(start, None)] if is_lacking else []
            for path, near in absent:
                owner = _OWNERS.get(variable, "file") if path != start else "record"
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


def start_of(variable: str) -> Steps:
    """How an id starts. A record's fields stand alone, and a call is shown without arguments."""
    name, is_a_call, _ = variable.partition("(")
    return () if variable == "case" else (f"{name}()" if is_a_call else name,)
