"""One config's vectors in one pytest process."""

import contextlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pytest
from msgspec import structs

from ...adapters.in_process import InProcess
from ...adapters.model import Observation
from ...adapters.subject import Subject
from ...base.errors import RunError, counted
from ...base.limits import Limits, restoring_host_limits
from ...reconstruct.suite import Suite
from ...reporter.judge.classify import Skip
from ...reporter.ledger import Ledger, Printed
from ...reporter.results import Result, Results
from ...reporter.session import Session, Task
from ...reporter.settings import Settings, today
from ...vectors.model import Case
from ..console import describe
from ..plan import Options, Plan
from ..project import Project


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
    """Runs one config's vectors. It raises nothing: each fault is kept as an error of the run."""

    def __init__(self, config: Path, options: Options) -> None:
        self.tasks: list[Task] = []
        self._session = Session(Settings(today()), (), ())
        self._feeds: dict[Subject, Iterator[bool]] = {}
        self._judged: dict[tuple[str, str], Judged] = {}
        self._ran: set[tuple[str, str]] = set()
        self.limits, self.is_chosen = Limits(), False
        self._ledger: Ledger | None = None
        with self._keeping_errors():
            session = Plan(project := Project(config), options).session()
            self.limits = project.limits
            self.tasks, self._session = list(session.tasks()), session

    @contextlib.contextmanager
    def _keeping_errors(self) -> Generator[None]:
        try:
            with restoring_host_limits:
                self.limits.make_room()
                yield
        except pytest.exit.Exception:
            raise  # The user has quit the debugger.
        except Exception as error:
            self._session.ledger.run_errors.append(RunError(describe(error)))

    def queue(self, tasks: Iterable[Task]) -> None:
        """Say which tasks will be asked for, so that they share batches."""
        chosen: dict[Subject, dict[Suite, list[Case]]] = {}
        # A call in this process belongs to its own item, for pytest's debugger and its capture.
        for subject, suite, case in (t for t in tasks if not isinstance(t.subject, InProcess)):
            chosen.setdefault(subject, {}).setdefault(suite, []).append(case)
        self._feeds = {s: self._feed(s, suites, whole=True) for s, suites in chosen.items()}

    def _feed(
        self, subject: Subject, suites: dict[Suite, list[Case]], whole: bool
    ) -> Iterator[bool]:
        """Judges one batch each time it is advanced. `whole` says that no other task follows."""
        session = self._session
        for number, (suite, cases) in enumerate(suites.items(), 1):
            last = whole and number == len(suites)
            for exchange in session.ask(session.lane(suite, subject), [cases], last):
                for seen, result in zip(exchange.seen, session.judge(exchange), strict=True):
                    self._judged[subject.name, result.id] = Judged(seen, result)
                yield True

    def judge(self, task: Task) -> Judged | None:
        """The task's result, or None if an error of the run kept it from being judged."""
        subject, suite, case = task
        self._ran.add((subject.name, case.id))
        feed = self._feeds.get(subject) or self._feed(subject, {suite: [case]}, whole=False)
        with self._keeping_errors():
            while (subject.name, case.id) not in self._judged and next(feed, False):
                pass
        return self._judged.get((subject.name, case.id))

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

    def finish(self, gently: bool) -> Ledger:
        """End every process. `gently` lets each exit by itself, so that a late fault shows."""
        if self._ledger is not None:
            return self._ledger
        with self._keeping_errors():
            self._session.finish(gently)
        # Under xdist the ledger is sent on, so it keeps only the results that `conclude` needs.
        skips = [result for _, result in self._judged.values() if result.unannounced]
        ledger = self._session.ledger
        printed = [each for each in ledger.printed if not self._was_shown(each)]
        self._ledger = structs.replace(ledger, results=Results(skips), printed=printed)
        return self._ledger
