"""toml-test's comparison of `{"type", "value"}` leaves."""

import datetime
import re
from typing import Any

from ....base.values import is_object
from .interface import Comparator

_DATE = r"(?P<date>\d{4}-\d\d-\d\d)"
_TIME = r"(?P<hour>\d\d):(?P<minute>\d\d)(:(?P<second>\d\d)(\.(?P<fraction>\d+))?)?"
_OFFSET = r"([Zz]|(?P<sign>[-+])(?P<hours>\d\d):(?P<minutes>[0-5]\d))"
_MOMENTS = {
    "datetime": f"{_DATE}[Tt ]{_TIME}{_OFFSET}",
    "datetime-local": f"{_DATE}[Tt ]{_TIME}",
    "date-local": _DATE,
    "time-local": _TIME,
}
_FLOAT = r"[-+]?(inf|infinity|nan|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)"


def _is_leaf(value: Any) -> bool:
    return (
        is_object(value)
        and value.keys() == {"type", "value"}
        and all(isinstance(member, str) for member in value.values())
    )


class TomlTest(Comparator):
    def applies(self, expected: Any, observed: Any) -> bool:
        return _is_leaf(expected)

    def matches(self, expected: Any, observed: Any) -> bool:
        if not _is_leaf(observed) or expected["type"] != observed["type"]:
            return False
        if expected["value"] == observed["value"]:
            return True
        wanted = _meaning(expected["type"], expected["value"])
        return wanted is not None and wanted == _meaning(observed["type"], observed["value"])


def _meaning(kind: str, text: str) -> object:
    """What a spelling stands for; None where only the same text will do."""
    if kind == "bool":
        return text.lower()
    if kind == "float" and re.fullmatch(_FLOAT, text, re.IGNORECASE | re.ASCII):
        return "nan" if text.lower().endswith("nan") else float(text)
    if kind in _MOMENTS and (found := re.fullmatch(_MOMENTS[kind], text, re.ASCII)):
        return _instant({name: part for name, part in found.groupdict().items() if part})
    return None


def _instant(parts: dict[str, str]) -> tuple[int, str] | None:
    """Seconds, and the nanoseconds as digits."""
    names = ("hour", "minute", "second", "hours", "minutes")
    hour, minute, second, hours, minutes = (int(parts.get(name, 0)) for name in names)
    try:
        day = datetime.date.fromisoformat(parts.get("date", "2000-01-01")).toordinal()
    except ValueError:
        return None
    if hour > 23 or minute > 59 or second > 60:
        return None
    offset = (hours * 60 + minutes) * (-1 if parts.get("sign") == "-" else 1)
    seconds = ((day * 24 + hour) * 60 + minute - offset) * 60 + second
    return seconds, parts.get("fraction", "").ljust(9, "0")[:9]
