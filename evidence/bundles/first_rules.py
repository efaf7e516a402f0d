"""The rules of vecrun 1.0 that have since been corrected.

They are wrong, and judge no run. They only show whether an old summary is the one that 1.0 gave,
so that a corrected rule can be told from a forgery. Nothing here may change.
"""

import datetime
import re
from collections.abc import Hashable, Iterable, Iterator
from typing import Any

from ...adapters.kinds.exec import ExecSpec
from ...adapters.kinds.interface import ImplementationSpec
from ...adapters.model import Attempt, Observation
from ...base.jsontext import canonical
from ...base.limits import Limits
from ...reconstruct.suite import Suite
from ...reporter.judge.comparators.interface import Comparator, Mismatch, Place
from ...reporter.judge.comparators.toml_test import TomlTest
from ...reporter.judge.comparators.unordered import Unordered
from ...reporter.judge.rulebook import Rulebook
from ...reporter.judge.vocabulary import Vocabulary
from ...vectors.model import VALID
from ...vectors.rules import Rule
from .stored_settings import recast

_CRASH_PATTERN = (
    r"Traceback \(most recent call last\)|^Fatal Python error"
    r'|^  File ".*", line \d+(\r?\n(.*\n){0,3}(Syntax|Indentation|Tab)Error|, in )'
    r"|^\S*python[\d.]*(\.exe)?: |^SyntaxError: (Non-UTF-8|encoding problem|source code)"
    r"|^Node\.js v\d|^([^\S\n]+|[^\S\n]*\n)at .*\(node:internal/"
    r'|^Exception in thread "|^Error: (Could not find or load main class|Unable to access jarfile)'
    r"|^panic: |^fatal error: |^goroutine \d+ \[|^thread '.*' (\(\d+\) )?panicked at"
)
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


class _ExecWithoutSanitizers(ExecSpec, frozen=True, kw_only=True):
    def decode(self, attempt: Attempt, limits: Limits) -> Observation:
        return self._by_exit_status(attempt, limits)


class _OnlyValidAccepts(Vocabulary):
    def accepts(self, verdict: str) -> bool:
        return verdict == VALID


class _TomlSpellings(TomlTest):
    """It took TOML's own spellings of floats and times, in place of Go's."""

    def meaning(self, kind: str, text: str) -> Hashable:
        if kind == "bool":
            return text.lower()
        if kind == "float" and re.fullmatch(_FLOAT, text, re.IGNORECASE | re.ASCII):
            return "nan" if text.lower().endswith("nan") else float(text)
        if kind not in _MOMENTS or not (found := re.fullmatch(_MOMENTS[kind], text, re.ASCII)):
            return None
        parts = {name: part for name, part in found.groupdict().items() if part}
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


class _CountingEveryTry(Unordered):
    """A cross-check counted each comparison of this search, so its order decides the counts."""

    def compare(self, expected: Any, observed: Any, place: Place) -> Iterator[Mismatch]:
        if place.checks is None:
            yield from super().compare(expected, observed, place)
        elif len(expected) != len(observed) or not _pair_off(
            expected, observed, place.without(Unordered)
        ):
            yield Mismatch(place.at, self, expected, observed)


def _pair_off(expected: list[Any], observed: list[Any], place: Place) -> bool:
    identical: dict[bytes, list[int]] = {}
    for got, value in enumerate(observed):
        identical.setdefault(canonical(value), []).append(got)
    partner: dict[int, int] = {}
    single: list[int] = []
    for want, value in enumerate(expected):
        if same_text := identical.get(canonical(value)):
            partner[same_text.pop()] = want
        else:
            single.append(want)

    def find_partner(want: int, tried: set[int]) -> bool:
        below = place.below(want)
        for got in sorted(range(len(observed)), key=partner.__contains__):
            if got not in tried and not any(below.mismatches(expected[want], observed[got])):
                tried.add(got)
                if got not in partner or find_partner(partner[got], tried):
                    partner[got] = want
                    return True
        return False

    return all(find_partner(want, set()) for want in single)


_COMPARATORS: dict[type[Comparator], type[Comparator]] = {
    TomlTest: _TomlSpellings,
    Unordered: _CountingEveryTry,
}


class FirstRules(Rulebook):
    fails_idle_comparisons = False

    def comparator(self, rule: Rule) -> Comparator:
        comparator = super().comparator(rule)
        earlier = _COMPARATORS.get(type(comparator))
        return earlier(rule) if earlier else comparator

    def read_rules(self, rules: list[Rule], expected_outputs: Iterable[Any]) -> list[Rule]:
        return [rule._replace(is_literal=True) for rule in rules]

    def vocabulary(self, suite: Suite, declared: Iterable[str]) -> Vocabulary:
        return _OnlyValidAccepts(suite, declared)

    def decoder(self, spec: ImplementationSpec) -> ImplementationSpec:
        if not isinstance(spec, ExecSpec):
            return spec
        pattern = _CRASH_PATTERN if spec.crash_pattern is None else spec.crash_pattern
        return recast(spec, _ExecWithoutSanitizers, crash_pattern=pattern)
