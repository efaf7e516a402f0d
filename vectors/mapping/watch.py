"""Watching expressions as they run, for the slips that only the records can show."""

import re
from typing import Any, NamedTuple

from ...base.account import Account
from ...base.errors import LocatedError, VecrunError
from ...base.jsontext import show
from ...base.slips import AFFIRMATIONS, DENIALS, is_slip, sieve_for
from ...base.values import is_array, is_object
from ..model import Origin
from .syntax import Node

_SCALARS = (str, bool, int, float)
_TRUTHS = {"true": True, "false": False}


class _Suspicion(NamedTuple):
    subject: str | None
    """What its doubt is about. It is None where the mapping is to be refused instead."""
    place: str
    why: str


class Watch:
    """Expressions tell it of each value that is not of the sort that they take it for."""

    def __init__(self, account: Account, has_only_text: bool) -> None:
        self.account, self._has_only_text = account, has_only_text
        self.rules_met = 0
        """The `expect` rules that the record has met, as bits."""
        self.made: list[tuple[str, Any]] = []
        """What calls such as `load(...)` gave for the record, each with the text of its call."""
        self.constants: set[str] = set()
        self._suspicions: dict[object, _Suspicion] = {}
        """What counts only if no record of the whole suite puts its key into `cleared`."""
        self.cleared: set[object] = set()
        self.origin = Origin("", "")
        self.anchor: Any = None
        """The record that is being looked at."""
        self._latest: tuple[Origin | None, Any, str] = None, None, ""
        """The last doubt, and its record."""
        self._compared: set[str] = set()

    def place(self) -> str:
        return self.origin.place_in_reports(self.anchor)

    def doubt(self, kind: str, subject: str, why: str) -> None:
        self.account.doubt(kind, subject, self.place, why)
        self._latest = self.origin, self.anchor, why

    def _suspect(self, key: object, subject: str | None, why: str) -> None:
        if key not in self._suspicions and key not in self.cleared:
            self._suspicions[key] = _Suspicion(subject, self.place(), why)

    def explain(self, error: VecrunError) -> VecrunError:
        """A doubt about the record that fails is mostly the cause, and would not be shown."""
        origin, anchor, why = self._latest
        if not error.hint and origin is self.origin and anchor is self.anchor:
            error.hint = why
        return error

    def missed(self, owner: Any, name: str) -> None:
        """`owner` has no member of this name."""
        if is_array(owner) and any(is_object(item) and name in item for item in owner[:3]):
            why = f'"{name}" is read from a list, and so is null; the items have it'
            step = name if name.isidentifier() else f'"{name}"'
            self.doubt("value", name, f"{why}: write [0].{step} or [*].{step}")

    def not_a_list(self, value: Any, expression: str) -> None:
        """An index, a filter or a projection met this value, and so gave null."""
        if value is not None and not is_array(value):
            why = f'"{expression}" takes {_shown(value)} for a list, and so gives null'
            self.doubt("value", expression, why)

    def unequal(self, value: Any, constant: Any, field: str) -> None:
        """A value, which `field` names, is not the constant that it was compared with."""
        if type(value) is type(constant) is str and sieve_for(constant)(value):
            return
        if is_array(value) and isinstance(constant, str) and constant in value:
            why = f"{field} is the list {show(value, 60)}, but the mapping compares it with a text"
            self.doubt("value", field, why)
        if type(value) not in _SCALARS or type(constant) not in _SCALARS:
            element = value[0] if is_array(value) and value else value
            if is_object(element) and type(constant) is str and element.get("#text") == constant:
                step = '[0]."#text"' if is_array(value) else '."#text"'
                why = f"{field} is XML, but the mapping compares it with a text: add {step}"
                self.doubt("value", field, why)
            return
        are_never_alike = str not in (type(value), type(constant)) and value != constant
        if are_never_alike or (type(value) is str and len(value) > 80):
            return
        if (key := f"{value!r} {constant!r}") in self._compared:
            return
        self._compared.add(key)
        if type(value) is type(constant):
            if value in self.constants or not is_slip(str(value), str(constant)):
                return
        elif _meaning(value) != _meaning(constant) or value in self.constants:
            return
        why = f"{field} is {show(value)}, but the mapping compares it with {show(constant)}"
        if self._has_only_text and str(value).strip().lower() == str(constant).strip().lower():
            hint = "to take both, compare lower(trim(...)); to tell them apart, name both"
            raise LocatedError(
                VecrunError(why, hint).at(self.origin.place(self.anchor)), self.origin.label
            )
        subject = f"{field}={value if type(value) is str else show(value)}"
        if str in (type(value), type(constant)):
            self.doubt("value", subject, why)
        else:
            # Where some records do have false, the 0 of another is a number.
            self._suspect((field, repr(constant)), subject, why)

    def counted_as_true(self, text: str, expression: str) -> None:
        """A text that says no is a switch, unless other records have texts that are data."""
        word = text[:20].strip().lower()
        if word in DENIALS:
            subject = f"{text} in {expression}"
            why = f'in "{expression}", the text {show(text)} counts as true'
            if says_false(text):
                self.doubt("value", subject, why)
            else:
                self._suspect(expression, subject, why)
        elif word not in AFFIRMATIONS:
            self.cleared.add(expression)

    def looked_in_item(self, node: Node, found: bool) -> None:
        """`case` was looked up in an item, as it is in `list[?id == case.id]`."""
        if found:
            self.cleared.add(id(node))
        else:
            why = f'in "{node["within"]}", case is looked up in each item, and no item has it'
            self._suspect(id(node), None, why)

    def conclude(self) -> None:
        """Tell the account what all the records have shown."""
        for key, (subject, place, why) in self._suspicions.items():
            if key in self.cleared:
                continue
            if subject is None:
                hint = "a filter sees no variable; lookup(list, 'id', case.id) joins two lists"
                raise VecrunError(f"{place}: {why}", hint)
            self.account.doubt("value", subject, place, why)


def says_false(value: Any) -> bool:
    return isinstance(value, str) and len(value) < 9 and value.strip().lower() == "false"


def _shown(value: Any) -> str:
    return "an object" if is_object(value) else show(value, 40)


def _meaning(value: Any) -> Any:
    """What a text, a boolean or a number would be, had it been written as another of these."""
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if re.fullmatch(r"-?[0-9]{1,9}\.[0-9]{1,9}", text):
        return float(text)
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else _TRUTHS.get(text)
