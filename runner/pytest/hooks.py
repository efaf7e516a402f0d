"""The plugin's hooks, in a pytest run that names a config."""

import contextlib
import pickle
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import pytest

from ...base.errors import listing
from ...base.jsontext import builtins
from ...base.limits import restoring_host_limits
from ...base.paths import label_of
from ...base.text import cut, for_log, tail
from ...reporter.conclusion import conclude
from ...reporter.merge import union
from ...reporter.render.outcome import (
    NOT_STRICT,
    doubts_of,
    error_lines,
    errors_in_words,
    stale_groups,
)
from ...reporter.report import Report
from .config_run import ConfigRun, Extent, describe_part, options_from
from .items import ConfigFile, VectorItem, portable

_RUNS_NOTHING = ("collectonly", "setuponly", "showfixtures", "show_fixtures_per_test", "cacheshow")
_ORDERLY = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED)


class VectorSession:
    """The plugin's hooks. Under xdist each worker has its own, and the controller merges them."""

    def __init__(self, config: pytest.Config, named: set[Path], in_folders: set[Path]) -> None:
        """A config that is `named` must be collected. pytest may pass over one `in_folders`."""
        named, in_folders = ({path.resolve() for path in some} for some in (named, in_folders))
        self._config, self._configs = config, named | in_folders
        self._in_worker = hasattr(config, "workerinput")
        self._runs: dict[Path, ConfigRun] = {}
        self._of_processes: dict[str, list[Report]] = {str(path): [] for path in sorted(named)}
        self._extents: dict[str, list[Extent]] = {path: [] for path in self._of_processes}
        self._parts: list[str] = []
        self._reports: list[Report] = []
        self._has_summarized = False
        self._lifted = contextlib.ExitStack()

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> ConfigFile | None:
        if file_path.suffix != ".toml" or (key := file_path.resolve()) not in self._configs:
            return None
        if key not in self._runs:
            self._runs[key] = ConfigRun(file_path, options_from(self._config))
        return ConfigFile.from_parent(parent, path=file_path, run=self._runs[key])  # pyright: ignore[reportUnknownMemberType]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        items = [item for item in session.items if isinstance(item, VectorItem)]
        for run in self._runs.values():
            tasks = [item.task for item in items if item.run is run]
            run.is_chosen = bool(tasks)
            if not self._in_worker:  # A worker learns of its items one by one.
                run.queue(tasks)

    # This is the innermost wrapper, so the processes end before pytest-cov writes its report.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        gently = False
        try:
            outcome, gently = (yield), True
            return outcome
        finally:
            for run in self._runs.values():
                run.finish(gently)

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
            "errors": portable(
                [str(error) for report in self._reports for error in report.run_errors]
            ),
            "doubts": portable([str(doubt) for r in self._reports for doubt in r.doubts]),
            "stale_gaps": portable(builtins([s for r in self._reports for s in r.stale_gaps])),
            "strict": all(report.strict for report in self._reports),
        } | ({"part": "; ".join(self._parts)} if self._parts else {})

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        for path, data in getattr(node, "workeroutput", {}).get("vecrun", {}).items():
            self._receive(path, *pickle.loads(data))

    def _receive(self, path: str, report: Report, extent: Extent) -> None:
        self._of_processes.setdefault(path, []).append(report)
        self._extents.setdefault(path, []).append(extent)

    # This is the outermost wrapper, so other plugins see the final exit status, and an error
    # of the run ends the log.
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
        merged = [union(parts or [Report()]) for parts in self._of_processes.values()]
        # Each process has read every vector, so only the items tell whether the run is whole.
        for report, extents in zip(merged, self._extents.values(), strict=True):
            report.shares, report.tried = {}, [] if describe_part(extents) else report.tried
        # A run that was cut short, or was never meant to run, has no conclusion.
        self._reports = [conclude(each) if whole and not dry else each for each in merged]
        for report, extents in zip(self._reports, self._extents.values(), strict=True):
            # The user chose other tests, as with -k. The summary still says that no vector ran.
            if session.testscollected and extents and all(e.is_deselected for e in extents):
                report.run_errors = [e for e in report.run_errors if e.kind != "nothing_judged"]
        self._parts = [] if dry else list(filter(None, map(describe_part, self._extents.values())))
        failed = any(report.run_errors for report in self._reports)
        if failed and session.exitstatus in _ORDERLY:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        self._add_to_junit()
        yield
        self._write_summary(failed, int(session.exitstatus))
        return None

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, exitstatus: int) -> None:
        """pytest's tally stays the last line, unless it would hide a general error."""
        if not any(report.run_errors for report in self._reports):
            self._write_summary(False, exitstatus)

    def _add_to_junit(self) -> None:
        """Add the run's errors and its part to `--junitxml`, which otherwise knows only items."""
        plugins: set[Any] = self._config.pluginmanager.get_plugins()
        errors = [error_lines(error, 20) for r in self._reports for error in r.run_errors]
        for writer in (plugin for plugin in plugins if type(plugin).__name__ == "LogXML"):
            for part in self._parts:
                writer.add_global_property("part", part)
            if not all(report.strict for report in self._reports):
                writer.add_global_property("strict", "false")
            for number, lines in enumerate(errors, 1):
                name, text = f"vecrun::general error {number}", for_log("\n".join(lines))
                writer.pytest_collectreport(pytest.CollectReport(name, "failed", text, []))

    def _write_summary(self, failed: bool, status: int) -> None:
        terminal: Any = self._config.pluginmanager.get_plugin("terminalreporter")
        shows_all = self._config.getoption("capture", None) == "no"
        lines = [line for report in self._reports for line in _printed(report, shows_all)]
        lines += [line for report in self._reports for line in _remarks(report)]
        lines += [NOT_STRICT] * any(not report.strict for report in self._reports)
        lines += [
            f"note: pytest passed over {label_of(path)}, so none of its vectors ran"
            for path in sorted(self._configs)
            if str(path) not in self._of_processes and status in _ORDERLY
        ]
        lines += [f"this run holds {part}" for part in self._parts]
        errors = [error for report in self._reports for error in report.run_errors]
        lines += ["error: " + "\n".join(error_lines(error, 20)) for error in errors]
        if terminal and lines and not self._has_summarized:
            self._has_summarized = True
            terminal.write_sep("=", "vecrun", red=failed)
            terminal.write_line(for_log("\n".join(lines)))
            if failed:
                said = (words for report in self._reports for words in errors_in_words(report))
                terminal.write_sep("=", f"{', and '.join(said)} (exit {status})", red=True)


def _printed(report: Report, shows_all: bool) -> Iterator[str]:
    """What no item could show, because there is no telling for which vector it was printed."""
    failing = {row.implementation for row in report.rows if row.counts.fail}
    for name, text, is_apart in report.printed:
        if shows_all or (is_apart and name in failing):
            yield f"{cut(name)} printed, in the whole run:"
            yield from tail(text, 2000 if shows_all else 20)


def _remarks(report: Report) -> Iterator[str]:
    yield from (f"note: {note}" for note in report.notes)
    yield from (f"warning: {doubt}" for doubt in doubts_of(report))
    # Installing vecrun beside a library can replace it, which shows as failures or stale gaps.
    if report.stale_gaps or any(row.counts.fail for row in report.rows):
        for name, version in report.runtime_context.verifier_versions.items():
            if version:
                yield f'note: the version of "{cut(name)}" is {cut(version, 80)}'
    for heading, entries in stale_groups(report):
        yield f"stale: {heading}: {listing(entries, 3)}"
