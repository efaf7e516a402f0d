"""An implementation's live processes, with the answers kept in order."""

import itertools
from collections import deque
from collections.abc import Generator, Iterator
from typing import TypeVar

from msgspec import structs

from ..base.limits import Limits
from .jobs import Job, Worker
from .kinds.interface import Home, ImplementationSpec, Probe
from .model import Answers, Request
from .pace import Pace
from .process.launcher import Launcher
from .subject import Subject
from .transport import FaultBudget

T = TypeVar("T")
_SLACK_SECONDS = 3
_QUICK_PENDING = 3  # This many batches still fit the processor's cache.


def _next_job(pending: deque[tuple[T, Job]]) -> Job | None:
    """The job that comes after the first pending one, for the same worker."""
    later = (job for _, job in itertools.islice(pending, 1, None) if job.requests)
    return next((job for job in later if job.worker is pending[0][1].worker), None)


class Pool(Subject):
    """Runs an implementation on `jobs` workers. With None, workers are added as the work grows."""

    def __init__(
        self,
        name: str,
        spec: ImplementationSpec,
        home: Home,
        limits: Limits,
        jobs: int | None = None,
    ) -> None:
        super().__init__(name, spec, limits)
        self.home, self.launcher = home, Launcher(spec.program(home))
        self.processes = self.launcher.records
        self._budget = FaultBudget(limits.faults)
        self._first = spec.transport(self.launcher, self._budget, limits)
        self._jobs, self._pace = jobs, Pace(self._first, jobs, spec.keeps_running)
        self._workers: list[Worker] = []
        self._launched = False

    def launch(self) -> None:
        if not self._launched:
            self._launched = True
            self._first.launch()

    def start(self) -> None:
        self.launch()
        if not self._workers and not self.launcher.stopped:
            self._first.ready()
            if self.home.lists_files and not self.program:
                from .fingerprint import digests_of_command

                self.program = digests_of_command(self.spec, self.launcher)

    def batch_size(self) -> int:
        return self._pace.batch_size()

    def _submit(self, requests: list[Request]) -> Job:
        self._pace.sent(len(requests))
        if self._pace.is_quick:
            return (self._workers or [self._add_worker()])[0].give(requests, is_quick=True)
        running = len(self._workers)
        if not running or (requests and self._pace.wants_more_workers_than(running)):
            worker = self._add_worker()
            if not worker.starting:
                return worker.give(requests)
            worker.give([])  # An empty job makes the worker start its process.
        return min(self._workers, key=Worker.backlog).give(requests)

    def _add_worker(self) -> Worker:
        transport = self._first
        if self._workers:
            transport = self.spec.transport(self.launcher, self._budget, self.limits)
            transport.is_spare = self.spec.keeps_running and not self._jobs
            transport.work_beside(self._first)
        self._workers.append(Worker(transport))
        return self._workers[-1]

    def feed(
        self, batches: Iterator[tuple[T, list[Request]]], last: bool, eager: bool
    ) -> Generator[tuple[T, Answers]]:
        self.start()
        pending: deque[tuple[T, Job]] = deque()
        for kept, requests in batches:
            pending.append((kept, self._submit(requests)))
            while len(pending) > self._most_pending(eager):
                yield self._take(pending, eager)
        while pending:
            if last and not eager and not _next_job(pending):
                self.close()
            yield self._take(pending, eager)

    def _most_pending(self, eager: bool) -> int:
        if eager:
            return len(self._workers) - 1
        if self._pace.is_quick:
            return _QUICK_PENDING
        # While a worker starts, fewer batches are handed out, so that some are left for it.
        return len(self._workers) * (1 if self._workers[-1].starting else 4)

    def _take(self, pending: deque[tuple[T, Job]], eager: bool) -> tuple[T, Answers]:
        # If a process answers a batch's last request twice, that shows only during its next batch.
        # So wait for that batch before handing on this one.
        if not eager and (following := _next_job(pending)):
            following.answers()
        kept, job = pending.popleft()
        answers = job.answers()
        if job.requests:
            self._pace.answered(len(job.requests), job.seconds)
        # The lists are copied, because the worker can still change them, and the judge and the
        # bundle must get the same answers.
        return kept, Answers(list(answers.observations), list(answers.attempts), job.seconds)

    def close(self) -> None:
        if self.launcher.stopped:
            return
        if not self._workers:
            self._first.close()
        for spare in self._workers[1:]:
            spare.dismiss_if_idle()
        for job in [worker.give(None) for worker in self._workers]:
            job.answers()
        self._workers = []
        self.launcher.stop()
        if loaded_files := self.launcher.program.loaded_files:
            from .fingerprint import digests_of_files

            self.program |= digests_of_files(loaded_files())

    def probed(self, requests: list[Request]) -> tuple["Pool", Probe]:
        """Probe the implementation. Also returns a pool whose time-outs fit the speed found."""
        spec = self.spec
        with Launcher(self.launcher.program) as launcher:
            probe = spec.probe(launcher, requests, self.limits)
        if probe.seconds is not None:
            enough = round(2 * probe.seconds + _SLACK_SECONDS)
            timeout = min(spec.timeout, enough) if probe.answered else spec.timeout
            start_timeout = min(spec.seconds_to_start, enough)
            spec = structs.replace(spec, start_timeout=start_timeout, timeout=timeout)
        return Pool(self.name, spec, self.home, self.limits, jobs=1), probe

    def abandon(self) -> None:
        self._budget.give_up("the run was stopped")

    def stop(self) -> None:
        self.launcher.stop()
        for worker in self._workers:
            worker.give(None)
        self._workers = []
