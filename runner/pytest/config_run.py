"""One config's vectors in one pytest process."""

import contextlib
import itertools
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import pytest
from msgspec import structs

from ...adapters.connection import Connection
from ...adapters.model import Observation
from ...adapters.transport import Debugger
from ...base.errors import RunError, counted
from ...base.limits import Limits, restoring_host_limits
from ...reconstruct.suite import Suite
from ...reporter.asking import answers
from ...reporter.judge.judging import Skip
from ...reporter.render.explanation import why_not_run
from ...reporter.report import Printed, Report
from ...reporter.results import NOT_RUN, Result, Results
from ...reporter.run import Run
from ...reporter.settings import Settings, today
from ...vectors.model import Case
from ..console import describe
from ..project.opening import Project
from ..running.plan import Options, Plan


class Task(NamedTuple):
    connection: Connection
    suite: Suite
    case: Case


class Judged(NamedTuple):
    seen: Observation | Skip
    result: Result


class Extent(NamedTuple):
    """Which of a config's items ran. pytest can leave some out in many ways, such as -k."""

    ran: set[tuple[str, str]]
    """The implementation and the vector of each."""
    items: int
    vectors: int
    is_deselected: bool
    """Whether it has items, and pytest chose none of them."""


def describe_part(extents: Sequence[Extent]) -> str | None:
    """Words such as "1 of 3 vectors", or None if every item ran. Each process has an extent."""
    ran = {item for extent in extents for item in extent.ran}
    items, vectors = max(((e.items, e.vectors) for e in extents), default=(0, 0))
    if len(ran) == items:
        return None
    text = f"{len({vector for _, vector in ran})} of {counted(vectors, 'vector')}"
    return text if items == vectors else f"{text}, in {len(ran)} of {items} items"


class ConfigRun:
    """Runs one config's vectors. It raises nothing: each fault is kept as a general error."""

    def __init__(self, config: Path, options: Options) -> None:
        self.tasks: list[Task] = []
        self._run = Run(Settings(today()), (), ())
        self._feeds: dict[Connection, Iterator[bool]] = {}
        self._judged: dict[tuple[str, str], Judged] = {}
        self._ran: set[tuple[str, str]] = set()
        self.limits, self.is_chosen = Limits(), False
        self._not_run = ""
        self._report: Report | None = None
        with self._keeping_errors(), contextlib.ExitStack() as if_it_fails:
            run, tasks = Plan(project := Project(config), options).run(), list[Task]()
            self.limits = project.limits
            if_it_fails.enter_context(run)
            for suite in run.suites:
                batches = list(run.choice.batches(suite))
                for each in run.roster.judged_on(suite):
                    cases = itertools.chain.from_iterable(run.roster.taken_by(suite, each, batches))
                    tasks += (Task(each, suite, case) for case in cases)
                run.roster.require_roles(suite)
            self.tasks, self._run = tasks, run
            if_it_fails.pop_all()

    @contextlib.contextmanager
    def _keeping_errors(self) -> Generator[None]:
        try:
            with restoring_host_limits:
                self.limits.make_room()
                yield
        except pytest.exit.Exception:
            raise  # The user has quit the debugger.
        except Exception as error:
            self._run.report.run_errors.append(RunError(describe(error)))

    def queue(self, tasks: Iterable[Task]) -> None:
        """Say which tasks will be asked for, so that they share batches."""
        chosen: dict[Connection, dict[Suite, list[Case]]] = {}
        # A call in this process belongs to its own item, for pytest's debugger and its capture.
        for connection, suite, case in (t for t in tasks if not t.connection.is_in_process):
            chosen.setdefault(connection, {}).setdefault(suite, []).append(case)
        self._feeds = {s: self._feed(s, suites, whole=True) for s, suites in chosen.items()}

    def _feed(
        self, connection: Connection, suites: dict[Suite, list[Case]], whole: bool
    ) -> Iterator[bool]:
        """Judges one batch each time it is advanced. `whole` says that no other task follows."""
        for number, (suite, cases) in enumerate(suites.items(), 1):
            lane, last = self._run.lane(suite, connection), whole and number == len(suites)
            for _, seen, results in self._run.judged(lane, answers(lane, [cases], last)):
                for each, result in zip(seen, results, strict=True):
                    self._judged[connection.name, result.id] = Judged(each, result)
                yield True

    def judge(self, task: Task) -> Judged | None:
        """The task's result, or None if a general error kept it from being judged."""
        connection, suite, case = task
        self._ran.add((connection.name, case.id))
        feed = self._feeds.get(connection) or self._feed(connection, {suite: [case]}, whole=False)
        with self._keeping_errors():
            while (connection.name, case.id) not in self._judged and next(feed, False):
                pass
        judged = self._judged.get((connection.name, case.id))
        if judged is None or judged.result.cause == NOT_RUN:
            self._not_run = why_not_run(judged.result) if judged else NOT_RUN
        return judged

    def judge_the_rest(self) -> None:
        """Judge every queued task now, while Python's limits are lifted for reading replies."""
        with self._keeping_errors():
            for feed in self._feeds.values():
                deque(feed, maxlen=0)

    def extent(self) -> Extent:
        vectors = len({task.case.id for task in self.tasks})
        return Extent(self._ran, len(self.tasks), vectors, bool(self.tasks) and not self.is_chosen)

    def _was_shown(self, printed: Printed) -> bool:
        """Whether items showed all of it. None shows what an import, or C code, has printed."""
        own = (j.seen for (name, _), j in self._judged.items() if name == printed.implementation)
        shown = "".join(seen.printed for seen in own if not isinstance(seen, Skip))
        return len(shown.strip()) >= len(printed.text.strip())

    def finish(self, gently: bool) -> Report:
        """End every process. `gently` lets each exit by itself, so that a late fault shows."""
        if self._report is not None:
            return self._report
        with self._keeping_errors():
            self._run.finish(gently)
        # Under xdist the report is sent on, so it keeps only the results that `conclude` needs.
        skips = [result for _, result in self._judged.values() if result.unannounced]
        report = self._run.report
        if self._not_run and not report.run_errors:
            # Their items are skipped, so nothing else would fail the session.
            report.run_errors.append(RunError(f"some vectors were {self._not_run}"))
        printed = [each for each in report.printed if not self._was_shown(each)]
        self._report = structs.replace(report, results=Results(skips), printed=printed)
        return self._report


def options_from(config: pytest.Config) -> Options:
    return Options(
        jobs=1 if hasattr(config, "workerinput") else None,
        is_embedded=True,
        import_path=tuple(map(str, config.getini("pythonpath"))),
        debugger=_debugger(config),
    )


def _debugger(config: pytest.Config) -> Debugger | None:
    is_required = config.getoption("vecrun_in_process")
    traces, stops_at_failures = config.getoption("trace", False), config.getoption("usepdb", False)
    if not (is_required or traces or stops_at_failures):
        return None
    return Debugger(
        is_required=bool(is_required),
        on_entry=_trace if traces else None,
        keeps_frames=bool(stops_at_failures),
        exits=(pytest.exit.Exception,),
    )


def _trace(frame: FrameType) -> None:
    """pytest's public `set_trace` can stop only in its caller, and this frame is the user's."""
    from _pytest.debugging import pytestPDB

    debugging: Any = pytestPDB
    debugging._init_pdb("runcall").set_trace(frame)
