"""The plugin's hooks and items, in a pytest run that names a config."""

import contextlib
import pickle
import re
from collections.abc import Generator, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from msgspec import UNSET

from ...adapters.model import Answer, Unreadable
from ...base.errors import listing
from ...base.jsontext import builtins, dumps, show
from ...base.limits import restoring_host_limits
from ...base.text import cut, for_log
from ...base.values import as_list, depth, is_array, is_object
from ...reporter.ledger import Ledger, merge_ledgers
from ...reporter.render.explanation import details_of, place_of
from ...reporter.render.outcome import error_lines, stale_groups
from ...reporter.report import conclude
from ...reporter.session import Task
from .config_run import ConfigRun, Extent, Judged, describe_part

_DEEPEST_VALUE = 100
_LARGEST_INTEGER_BITS = 8000  # Python's JSON reader stops at 4,300 digits.
_RUNS_NOTHING = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test", "cacheshow")
_ORDERLY = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class VectorItem(pytest.Item):
    def __init__(self, *, run: ConfigRun, task: Task, **keywords: Any) -> None:
        super().__init__(**keywords)  # pyright: ignore[reportUnknownMemberType]
        self.run, self.task = run, task
        self.judged: Judged | None = None
        self.extra_keyword_matches.update(task.case.tags, as_list(task.case.operation or None))

    def runtest(self) -> None:
        self.judged = self.run.judge(self.task)
        if self.judged is None:
            pytest.fail("not run, because of an error of the run", pytrace=False)
        result = self.judged.result
        if result.status == "pass":
            return
        reason = for_log(cut(result.reason or "", 1000))
        if result.status == "skip":
            raise pytest.skip.Exception(reason, _use_item_location=True)
        if result.gap:
            pytest.xfail(f"{for_log(cut(result.gap))}: {reason}")  # --runxfail ignores this call.
        lines = [*details_of(result), cut(place_of(result), 1000)]
        pytest.fail(for_log("\n".join(lines)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def metadata(self) -> dict[str, Any]:
        subject, _, case = self.task
        facts: dict[str, Any] = {"id": case.id, "implementation": subject.name, "status": "fail"}
        facts["expected"] = None if case.expected is UNSET else builtins(case.expected)
        facts |= {"observed": {"error": "not_run"}, "gap": None, "reason": None}
        if case.operation:
            facts["operation"] = case.operation
        if self.judged:
            seen, result = self.judged
            facts |= {n: getattr(result, n) for n in ("status", "observed", "gap", "reason")}
            if result.status == "pass" and isinstance(seen, Answer):
                facts["observed"] = {"verdict": seen.verdict}
                if seen.output is not UNSET and not isinstance(seen.output, Unreadable):
                    facts["observed"]["output"] = seen.output
        return {
            name: show(value, 10_000) if depth(value) > _DEEPEST_VALUE else _portable(value)
            for name, value in facts.items()
        }


def _portable(value: Any) -> Any:
    """A value that xdist and pytest-json-report can carry. Otherwise they would lose a failure."""
    if is_object(value):
        return {_portable(name): _portable(member) for name, member in value.items()}
    if is_array(value) or type(value) is tuple:
        return [_portable(member) for member in value]  # pyright: ignore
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
            implementation = _escaped(task.subject.name, r"[:\[#]")
            vector = _escaped(task.case.id, r"(?<=#)#(?=(vso)?\[)")
            name = f"{implementation}[{vector}]"
            yield VectorItem.from_parent(self, name=name, run=self._run, task=task)  # pyright: ignore[reportUnknownMemberType]


class VectorSession:
    """The plugin's hooks. Under xdist each worker has its own, and the controller merges them."""

    def __init__(self, config: pytest.Config, configs: set[Path]) -> None:
        self._config, self._configs = config, configs
        self._in_worker = hasattr(config, "workerinput")
        self._runs: dict[Path, ConfigRun] = {}
        self._ledgers: dict[str, list[Ledger]] = {str(path): [] for path in sorted(configs)}
        self._extents: dict[str, list[Extent]] = {path: [] for path in self._ledgers}
        self._parts: list[str] = []
        self._reports: list[Ledger] = []
        self._lifted = contextlib.ExitStack()

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> ConfigFile | None:
        if file_path.suffix != ".toml" or (key := file_path.resolve()) not in self._configs:
            return None
        if key not in self._runs:
            self._runs[key] = ConfigRun(file_path, jobs=1 if self._in_worker else None)
        return ConfigFile.from_parent(parent, path=file_path, run=self._runs[key])  # pyright: ignore[reportUnknownMemberType]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if self._in_worker:
            return  # A worker learns of its items one by one.
        items = [item for item in session.items if isinstance(item, VectorItem)]
        for run in self._runs.values():
            run.queue(item.task for item in items if item.run is run)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, object, object]:
        """Python's limits stay lifted from one vector to the next, and for no other test."""
        if not isinstance(item, VectorItem):
            return (yield)
        self._lifted.enter_context(restoring_host_limits)
        item.run.limits.make_room()
        outcome = yield
        stops = item.session.shouldfail or item.session.shouldstop
        if nextitem and not stops and not isinstance(nextitem, VectorItem):
            for run in self._runs.values():
                run.judge_the_rest()
            self._lifted.close()
        return outcome

    @pytest.hookimpl(optionalhook=True)
    def pytest_json_runtest_metadata(self, item: pytest.Item, call: Any) -> dict[str, Any]:
        return item.metadata() if isinstance(item, VectorItem) and call.when == "call" else {}

    @pytest.hookimpl(optionalhook=True)
    def pytest_json_modifyreport(self, json_report: dict[str, Any]) -> None:
        json_report["vecrun"] = {
            "errors": _portable(
                [str(error) for report in self._reports for error in report.run_errors]
            ),
            "doubts": _portable([str(doubt) for r in self._reports for doubt in r.doubts]),
            "stale_gaps": _portable(builtins([s for r in self._reports for s in r.stale_gaps])),
        } | ({"part": "; ".join(self._parts)} if self._parts else {})

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        for path, data in getattr(node, "workeroutput", {}).get("vecrun", {}).items():
            self._receive(path, *pickle.loads(data))

    def _receive(self, path: str, ledger: Ledger, extent: Extent) -> None:
        self._ledgers.setdefault(path, []).append(ledger)
        self._extents.setdefault(path, []).append(extent)

    # This is the outermost wrapper, so other plugins see the final exit status, and our lines
    # end the log.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        whole = session.exitstatus in _ORDERLY and not (session.shouldfail or session.shouldstop)
        found = {
            str(path): (run.finish(gently=whole), run.extent()) for path, run in self._runs.items()
        }
        self._lifted.close()
        if self._in_worker:
            output: dict[str, Any] = getattr(self._config, "workeroutput")  # noqa: B009
            output["vecrun"] = {path: pickle.dumps(each) for path, each in found.items()}
            return (yield)
        for path, each in found.items():
            self._receive(path, *each)
        dry = any(self._config.getoption(name, False) for name in _RUNS_NOTHING)
        merged = [merge_ledgers(parts or [Ledger()]) for parts in self._ledgers.values()]
        # A run that was cut short, or was never meant to run, has no conclusion.
        self._reports = [conclude(each) if whole and not dry else each for each in merged]
        self._parts = [] if dry else list(filter(None, map(describe_part, self._extents.values())))
        failed = any(report.run_errors for report in self._reports)
        if failed and session.exitstatus in _ORDERLY:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        self._add_to_junit()
        yield
        self._write_summary(failed, int(session.exitstatus))
        return None

    def _add_to_junit(self) -> None:
        """Add the run's errors and its part to `--junitxml`, which otherwise knows only items."""
        plugins: set[Any] = self._config.pluginmanager.get_plugins()
        errors = [error_lines(error, 20) for r in self._reports for error in r.run_errors]
        for writer in (plugin for plugin in plugins if type(plugin).__name__ == "LogXML"):
            for part in self._parts:
                writer.add_global_property("part", part)
            for number, lines in enumerate(errors, 1):
                name, text = f"vecrun::error {number} of the run", for_log("\n".join(lines))
                writer.pytest_collectreport(pytest.CollectReport(name, "failed", text, []))

    def _write_summary(self, failed: bool, status: int) -> None:
        terminal: Any = self._config.pluginmanager.get_plugin("terminalreporter")
        lines = [line for report in self._reports for line in _remarks(report)]
        lines += [f"this run holds {part}" for part in self._parts]
        if terminal and lines:
            terminal.write_sep("=", "vecrun", red=failed)
            terminal.write_line(for_log("\n".join(lines)))
            if failed:
                terminal.write_sep("=", f"the run failed as a whole (exit {status})", red=True)


def _remarks(report: Ledger) -> Iterator[str]:
    yield from (f"note: {note}" for note in report.notes)
    yield from (f"warning: {cut(str(doubt), 1500)}" for doubt in report.doubts)
    for heading, entries in stale_groups(report):
        yield f"stale: {heading}: {listing(entries, 3)}"
    for error in report.run_errors:
        yield "error: " + "\n".join(error_lines(error, 20))
