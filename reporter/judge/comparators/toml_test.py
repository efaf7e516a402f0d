"""toml-test's comparison of `{"type", "value"}` leaves.

That project's runner reads floats and times with Go's standard library, so the spellings here are
those that Go accepts, and not TOML's own.
"""

import datetime
import math
import re
from collections.abc import Hashable
from typing import Any

from ....base.values import is_object
from .interface import Comparator, Place, Span

_DATE = r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)"
_TIME = r"(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d):(?P<second>[0-5]\d)([.,](?P<fraction>\d+))?"
_OFFSET = r"([Zz]|(?P<sign>[-+])(?P<hours>[01]\d|2[0-4]):(?P<minutes>[0-5]\d|60))"
_MOMENTS = {
    "datetime": f"{_DATE}[Tt ]{_TIME}{_OFFSET}",
    "datetime-local": f"{_DATE}[Tt ]{_TIME}",
    "date-local": _DATE,
    "time-local": _TIME,
}
_DIGITS, _HEX_DIGITS = r"\d+(_\d+)*", r"[\da-f]+(_[\da-f]+)*"
_DECIMAL = rf"[-+]?({_DIGITS}(\.({_DIGITS})?)?|\.{_DIGITS})(e[-+]?{_DIGITS})?"
_HEXADECIMAL = rf"[-+]?0x(_?{_HEX_DIGITS}(\.({_HEX_DIGITS})?)?|\.{_HEX_DIGITS})p[-+]?{_DIGITS}"
_DAYS_IN_400_YEARS = 146_097


def _is_leaf(value: Any) -> bool:
    return (
        is_object(value)
        and value.keys() == {"type", "value"}
        and all(isinstance(member, str) for member in value.values())
    )


class TomlTest(Comparator):
    acts_on, noun, has_outline = (dict,), "object", True

    def applies(self, expected: Any, observed: Any) -> bool:
        return _is_leaf(expected)

    def matches(self, expected: Any, observed: Any) -> bool:
        return _is_leaf(observed) and (
            expected == observed or self._key(expected) == self._key(observed)
        )

    def outline(self, value: Any, place: Place, spans: list[Span]) -> Hashable:
        return self._key(value)

    def _key(self, leaf: dict[str, str]) -> Hashable:
        meaning = self.meaning(leaf["type"], leaf["value"])
        return leaf["type"], meaning, leaf["value"] if meaning is None else None

    def meaning(self, kind: str, text: str) -> Hashable:
        """What a spelling stands for; None where only the same text will do."""
        if kind == "bool":
            return text.lower()
        if kind == "float":
            return _float(text.lower())
        if kind in _MOMENTS and (found := re.fullmatch(_MOMENTS[kind], text, re.ASCII)):
            return _instant({name: part for name, part in found.groupdict().items() if part})
        return None


def _float(text: str) -> float | str | None:
    if text.endswith("nan"):
        return text.lstrip("-+")
    if re.fullmatch(r"[-+]?inf(inity)?", text):
        return float(text)
    if re.fullmatch(_HEXADECIMAL, text, re.ASCII):
        try:
            return float.fromhex(text.replace("_", ""))
        except OverflowError:
            return None
    # A number that is too large for 64 bits is an error, and not a spelling of infinity.
    is_number = re.fullmatch(_DECIMAL, text, re.ASCII) and math.isfinite(float(text))
    return float(text) if is_number else None


def _instant(parts: dict[str, str]) -> tuple[int, str] | None:
    """Seconds, and the nanoseconds as digits."""
    year, month, day = (int(parts.get(name, 1)) for name in ("year", "month", "day"))
    # Python has no year 0, but the calendar repeats every 400 years.
    cycles, year = divmod(year, 400)
    try:
        days = datetime.date(year + 400, month, day).toordinal() + cycles * _DAYS_IN_400_YEARS
    except ValueError:
        return None
    names = ("hour", "minute", "second", "hours", "minutes")
    hour, minute, second, hours, minutes = (int(parts.get(name, 0)) for name in names)
    offset = (hours * 60 + minutes) * (-1 if parts.get("sign") == "-" else 1)
    seconds = ((days * 24 + hour) * 60 + minute - offset) * 60 + second
    return seconds, parts.get("fraction", "").ljust(9, "0")[:9]
