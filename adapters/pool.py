"""An implementation's live processes, with the answers kept in order."""

import contextlib
import itertools
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Iterator

from msgspec import structs

from ..base.limits import MIB, Limits
from ..vectors.model import BATCH
from .connection import Connection, Exchange
from .kinds.interface import Home, ImplementationSpec, Probe
from .model import Answers, Request
from .process.launcher import Launcher
from .transport import FaultBudget, Transport

_SLACK_SECONDS = 3
_WAIT_SECONDS = 0.2  # An endless wait would miss Ctrl-C on Windows.
_DELAY_SECONDS = 0.05
_BATCH_SECONDS = 0.1
_LARGEST_BATCH = 1024
_BATCH_BYTES = 4 * MIB  # Several batches wait at a time, and each holds its replies twice.
_EAGER_BATCH = 16  # A failure is seen only when its whole batch has been answered.
_SHORT_COMMAND_SECONDS = 0.005
_QUICK_SECONDS_EACH = 10e-6
"""Where a vector takes less, vecrun itself is the limit, and more workers would only slow it."""
_MOST_LAG_SECONDS = 0.015
_QUICK_PENDING = 3  # This many batches still fit the processor's cache.


class _Job:
    """A batch of requests for a worker. A job whose `requests` is None tells it to close."""

    def __init__(self, worker: "_Worker", requests: list[Request] | None, is_quick: bool) -> None:
        self.worker, self.requests, self.is_quick = worker, requests, is_quick
        self.due, self.seconds = time.monotonic() + _DELAY_SECONDS * is_quick, 0.0
        self.outcome: Answers | BaseException | None = None
        self.ended: queue.SimpleQueue[None] = queue.SimpleQueue()

    def answers(self) -> Answers:
        while self.outcome is None:
            if not self.is_quick:
                with contextlib.suppress(queue.Empty):
                    self.ended.get(timeout=_WAIT_SECONDS)
            elif isinstance(error := self.worker.work_towards(self), BaseException):
                raise error  # It may be Ctrl-C, which must not wait for a later job.
        if isinstance(self.outcome, BaseException):
            raise self.outcome
        return self.outcome


class _Worker:
    """Does one transport's jobs in turn, in a thread or, if they are quick, in the one that waits.

    The two share only simple queues, because Ctrl-C can leave any lock held.
    """

    def __init__(self, transport: Transport) -> None:
        self.transport, self.is_starting = transport, transport.is_spare
        """A spare worker is starting until its process has sent its greeting."""
        self._jobs: deque[_Job] = deque()
        self._for_the_thread: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._turn: queue.SimpleQueue[None] = queue.SimpleQueue()
        """It holds one item, which whoever does a job takes meanwhile."""
        self._turn.put(None)
        self._given = self._done = 0
        threading.Thread(target=self._work, daemon=True).start()

    def backlog(self) -> tuple[bool, int]:
        """A key that sorts the least busy worker first, and a worker that is starting last."""
        return self.is_starting, self._given - self._done

    def give(self, requests: list[Request] | None, is_quick: bool = False) -> _Job:
        """A quick job costs less than a change of thread, so it is left to whoever waits for it.

        If nobody does within a moment, the thread takes it after all, to watch for a time-out.
        """
        if requests:
            self._given += len(requests)
            self.transport.announce(requests)
        self._jobs.append(job := _Job(self, requests, is_quick))
        if not is_quick:
            self._for_the_thread.put(job)
        return job

    def _work(self) -> None:
        while True:
            try:
                job = self._for_the_thread.get(timeout=_DELAY_SECONDS)
            except queue.Empty:
                job = self._last_due_job()
            while job and job.outcome is None:
                self.work_towards(job)
            if job and job.requests is None:
                return

    def _last_due_job(self) -> _Job | None:
        now = time.monotonic()
        return next((job for job in reversed(self._jobs.copy()) if job.due <= now), None)

    def work_towards(self, job: _Job) -> Answers | BaseException | None:
        """Do the earliest job and give its outcome, unless the other thread keeps its turn."""
        try:
            self._turn.get(timeout=_WAIT_SECONDS)
        except queue.Empty:
            return None
        try:
            return self._do(self._jobs.popleft()) if job.outcome is None else None
        finally:
            self._turn.put(None)

    def _do(self, job: _Job) -> Answers | BaseException:
        began, outcome = time.monotonic(), Answers()
        try:
            if job.requests is None:
                self.transport.close()
            elif job.requests:
                outcome = self.transport.ask(job.requests)
            elif self.transport.ready():
                self.is_starting = False
        except BaseException as error:
            outcome = error
        self._done += len(job.requests or ())
        job.seconds, job.outcome = time.monotonic() - began, outcome
        job.ended.put(None)
        return outcome


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


Pending = deque[tuple[Exchange, _Job]]


def _next_job(pending: Pending) -> _Job | None:
    """The job that comes after the first pending one, for the same worker."""
    later = (job for _, job in itertools.islice(pending, 1, None))
    return next((job for job in later if job.worker is pending[0][1].worker), None)


class Pool(Connection):
    """Runs an implementation on `jobs` workers. With None, workers are added as the work grows.

    An eager pool sends little ahead, for a run that may stop at any answer.
    """

    def __init__(
        self,
        name: str,
        spec: ImplementationSpec,
        home: Home,
        limits: Limits,
        jobs: int | None = None,
        is_eager: bool = False,
    ) -> None:
        super().__init__(name, spec, limits)
        self.home, self.launcher = home, Launcher(spec.program(home))
        self.processes, self.is_eager = self.launcher.records, is_eager
        self._budget = FaultBudget(limits.faults)
        self._first = spec.transport(self.launcher, self._budget, limits)
        self._jobs, self._workers, self._launched = jobs, list[_Worker](), False
        self._seconds_each = _BATCH_SECONDS / _LARGEST_BATCH
        self._busy_seconds, self._reply_bytes = 0.0, 1
        self._lag_seconds = 0.0
        """How far the latest answers have fallen behind those of a quick implementation."""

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
        """It starts small, so that a short suite still uses all workers."""
        first = 1 if (self._jobs or 1) > 1 else self._first.first_batch
        grown = first + self._requests_made // self._first.batch_share
        # Only a process that waits between batches gains from very large ones.
        most = BATCH if self._first.sends_ahead else _LARGEST_BATCH
        most = _EAGER_BATCH if self.is_eager else most
        fitting = int(_BATCH_SECONDS / self._seconds_each), _BATCH_BYTES // self._reply_bytes
        return max(1, min(grown, most, *fitting))

    def exchange(self, batches: Iterator[Exchange], last: bool) -> Iterator[Exchange]:
        self.start()
        pending: Pending = deque()
        for batch in batches:
            pending.append((batch, self._worker_for_more().give(batch.requests, self._is_quick)))
            while len(pending) > self._most_pending():
                yield self._take(pending)
        while pending:
            if last and not self.is_eager and not _next_job(pending):
                self.close()
            yield self._take(pending)

    def _worker_for_more(self) -> _Worker:
        if not self._workers:
            self._workers.append(_Worker(self._first))
        elif self._wants_more_workers_than(len(self._workers)):
            transport = self.spec.transport(self.launcher, self._budget, self.limits)
            transport.is_spare = self.spec.keeps_running and not self._jobs
            transport.work_beside(self._first)
            self._workers.append(worker := _Worker(transport))
            if not worker.is_starting:
                return worker
            worker.give([])  # An empty job makes the worker start its process.
        return self._workers[0] if self._is_quick else min(self._workers, key=_Worker.backlog)

    @property
    def _is_quick(self) -> bool:
        """Whether one process keeps up with vecrun, which then serves it between its other work."""
        may_be = self._first.sends_ahead and (self._jobs or 1) == 1
        return may_be and self._lag_seconds < _MOST_LAG_SECONDS

    def _wants_more_workers_than(self, running: int) -> bool:
        if self._jobs:
            return running < self._jobs
        if self._is_quick:
            return False
        plenty = self._requests_made > running * self._first.requests_for_a_worker
        # A core stands idle while a command starts, which counts if the command is a short one.
        is_short = self._busy_seconds > 0 and self._seconds_each < _SHORT_COMMAND_SECONDS
        one_more = is_short and not self.spec.keeps_running and cores() > 1
        most = self._first.most_workers_by_default or cores() + one_more
        return (plenty or self._busy_seconds > running) and running < most

    def _most_pending(self) -> int:
        if self.is_eager:
            return len(self._workers) - 1
        if self._is_quick:
            return _QUICK_PENDING
        # While a worker starts, fewer batches are handed out, so that some are left for it.
        return len(self._workers) * (1 if self._workers[-1].is_starting else 4)

    def _take(self, pending: Pending) -> Exchange:
        # If a process answers a batch's last request twice, that shows only during its next batch.
        # So wait for that batch before handing on this one.
        if not self.is_eager and (following := _next_job(pending)):
            following.answers()
        batch, job = pending.popleft()
        answers, size = job.answers(), len(batch.requests)
        self._busy_seconds += job.seconds
        self._reply_bytes = 1 + sum(len(last.reply or b"") for last in answers.attempts[-1:])
        self._seconds_each = max(job.seconds / size, 1e-6)
        lag = self._lag_seconds + job.seconds - size * _QUICK_SECONDS_EACH
        self._lag_seconds = min(max(lag, 0), 4 * _MOST_LAG_SECONDS)
        # The lists are copied, because the worker can still change them, and the judge and the
        # bundle must get the same answers.
        return batch._replace(answers=Answers([*answers.observations], [*answers.attempts]))

    def close(self) -> None:
        if self.launcher.stopped:
            return
        if not self._workers:
            self._first.close()
        for spare in (worker for worker in self._workers if worker.is_starting):
            spare.transport.dismiss()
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

    def with_timeout(self, seconds: float) -> "Pool":
        """New processes for a search, in which faults are what is looked for, and so are many."""
        timeout, to_start = min(seconds, self.spec.timeout), self.spec.seconds_to_start
        spec = structs.replace(self.spec, timeout=timeout, start_timeout=to_start)
        limits = structs.replace(self.limits, faults=8 * self.limits.faults)
        return Pool(self.name, spec, self.home, limits, self._jobs)

    def abandon(self) -> None:
        super().abandon()
        self._budget.give_up("the run was stopped")

    def stop(self) -> None:
        self.launcher.stop()
        for worker in self._workers:
            worker.give(None)
        self._workers = []
