"""A config as pytest collects it: an item for each vector and implementation."""

import re
import sys
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from msgspec import UNSET, structs

from ...adapters.model import Answer
from ...base.jsontext import builtins, dumps, show
from ...base.text import cut, for_log
from ...base.values import as_list, depth, is_array, is_object
from ...reporter.judge.judging import Skip
from ...reporter.render.explanation import details_of, place_of, why_not_run
from ...reporter.results import NOT_RUN
from .config_run import ConfigRun, Judged, Task

_DEEPEST_VALUE = 100
_LARGEST_INTEGER_BITS = 8000  # Python's JSON reader stops at 4,300 digits.


class VectorItem(pytest.Item):
    def __init__(self, *, run: ConfigRun, task: Task, **keywords: Any) -> None:
        super().__init__(**keywords)  # pyright: ignore[reportUnknownMemberType]
        self.run, self.task = run, task
        self.judged: Judged | None = None
        self.extra_keyword_matches.update(task.case.tags, as_list(task.case.operation or None))

    def runtest(self) -> None:
        self.judged = self.run.judge(self.task)
        if self.judged is None:
            raise _skip(f"{NOT_RUN}: the run has an error")
        seen, result = self.judged
        if not isinstance(seen, Skip) and seen.printed:
            # pytest shows this with a failure, and at once under -s.
            text, encoding = for_log(seen.printed.removesuffix("\n")), sys.stdout.encoding
            print(text.encode(encoding, "backslashreplace").decode(encoding))
        if result.status == "pass":
            return
        reason = for_log(cut(result.reason or "", 1000))
        if result.status == "skip":
            raise _skip(reason)
        if result.cause == NOT_RUN:  # The one error that is behind them all fails the session.
            raise _skip(for_log(why_not_run(result)))
        if result.gap:
            pytest.xfail(f"{for_log(cut(result.gap))}: {reason}")  # --runxfail ignores this call.
        lines = [*details_of(structs.replace(result, printed=None)), cut(place_of(result), 1000)]
        failure = pytest.fail.Exception(for_log("\n".join(lines)), pytrace=False)
        # --pdb stops in the last frame of the traceback, which is to be the user's.
        raise failure.with_traceback(self.task.connection.latest_traceback)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        """For a known gap, pytest would parse the source of every frame, and then show none."""
        if isinstance(excinfo.value, pytest.xfail.Exception):
            return str(excinfo.value.msg)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def metadata(self) -> dict[str, Any]:
        connection, _, case = self.task
        facts: dict[str, Any] = {"id": case.id, "implementation": connection.name, "status": "fail"}
        facts["expected"] = None if case.expected is UNSET else builtins(case.expected)
        facts |= {"observed": {"error": "not_run"}, "gap": None, "reason": None}
        if case.operation:
            facts["operation"] = case.operation
        if self.judged:
            seen, result = self.judged
            facts |= {n: getattr(result, n) for n in ("status", "observed", "gap", "reason")}
            if result.status == "pass" and isinstance(seen, Answer):
                facts["observed"] = {"verdict": seen.verdict}
                if seen.output is not UNSET:
                    facts["observed"]["output"] = seen.output
        return {
            name: show(value, 10_000) if depth(value) > _DEEPEST_VALUE else portable(value)
            for name, value in facts.items()
        }


def _skip(reason: str) -> BaseException:
    return pytest.skip.Exception(reason, _use_item_location=True)


def portable(value: Any) -> Any:
    """A value that xdist and pytest-json-report can carry. Otherwise they would lose a failure."""
    if is_object(value):
        return {portable(name): portable(member) for name, member in value.items()}
    if is_array(value) or type(value) is tuple:
        return [portable(member) for member in value]  # pyright: ignore
    if isinstance(value, str):
        return value.encode(errors="backslashreplace").decode()
    huge = isinstance(value, int) and value.bit_length() > _LARGEST_INTEGER_BITS
    return dumps(value).decode() if huge or isinstance(value, Decimal) else value


def _escaped(text: str, also: str) -> str:
    """Escape a text for a log and a command line, so that different texts stay different."""
    text = "".join(c if c.isprintable() and c != "\\" else ascii(c)[1:-1] for c in text)
    return re.sub(also, lambda found: f"\\x{ord(found[0]):02x}", text)


class ConfigFile(pytest.File):
    def __init__(self, *, run: ConfigRun, **keywords: Any) -> None:
        super().__init__(**keywords)  # pyright: ignore[reportUnknownMemberType]
        self._run = run

    def collect(self) -> Iterator[VectorItem]:
        for task in self._run.tasks:
            # As a parameter, in brackets, an id may hold `::`: pytest does not split it there.
            implementation = _escaped(task.connection.name, r"[:\[#]")
            vector = _escaped(task.case.id, r"(?<=#)#(?=(vso)?\[)")
            name = f"{implementation}[{vector}]"
            # From 9.2 on, pytest splits a stored id at its bracket, but not an id that it makes
            # from a name. Given the whole id, it splits both alike, as --lf and --sw need.
            nodeid = f"{self.nodeid}::{name}"
            yield VectorItem.from_parent(self, name=name, nodeid=nodeid, run=self._run, task=task)  # pyright: ignore[reportUnknownMemberType]
