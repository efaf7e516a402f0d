"""An implementation's live processes, with the answers kept in order."""

import itertools
import os
import queue
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TypeVar

from msgspec import UNSET, structs

from ..base.jsontext import dumps
from ..base.limits import Limits
from ..vectors.model import Case
from .kinds.interface import ImplementationSpec, Probe
from .kinds.unframed import input_bytes
from .model import Answer, Answers, Fault, Request
from .process.launcher import Launcher
from .secrets import BLANK
from .subject import Subject
from .transport import FaultBudget, Transport

T = TypeVar("T")
_BATCH_SECONDS = 0.1
_LARGEST_BATCH = 1024
_SLACK_SECONDS = 3
_HOLDS_A_SECRET = Fault(
    "protocol",
    "its output repeats a secret, such as a header's value, so it is neither recorded nor judged; "
    "if that text is no secret, write it into the vector's expected output",
)


class _Job:
    """A batch of requests for a worker. A job whose `requests` is None tells it to close."""

    def __init__(self, worker: "_Worker", requests: list[Request] | None) -> None:
        self.worker, self.requests = worker, requests
        self.outcome: Answers | BaseException = Answers()
        self.seconds = 0.0
        self.done = threading.Event()

    def answers(self) -> Answers:
        while not self.done.wait(0.2):  # An endless wait would miss Ctrl-C on Windows.
            pass
        if isinstance(self.outcome, BaseException):
            raise self.outcome
        return self.outcome


class _Worker:
    """A transport, and the thread that does its jobs in turn."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._given = self._done = 0  # Only one thread changes each count, so they need no lock.
        self._spare = transport if transport.is_spare else None
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def starting(self) -> bool:
        """Whether it is a spare worker whose process has not sent its greeting yet."""
        return self._spare is not None

    def backlog(self) -> tuple[bool, int]:
        """A key that sorts the least busy worker first, and a worker that is starting last."""
        return self.starting, self._given - self._done

    def give(self, requests: list[Request] | None) -> _Job:
        self._given += len(requests or ())
        self._jobs.put(job := _Job(self, requests))
        return job

    def dismiss_if_idle(self) -> None:
        if spare := self._spare:
            spare.dismiss()

    def _work(self) -> None:
        while True:
            job, began = self._jobs.get(), time.monotonic()
            try:
                if job.requests is None:
                    self._transport.close()
                elif job.requests:
                    job.outcome = self._transport.ask(job.requests)
                elif self._spare and self._spare.ready():
                    self._spare = None
            except BaseException as error:
                job.outcome = error
            job.seconds = time.monotonic() - began
            self._done += len(job.requests or ())
            job.done.set()
            if job.requests is None:
                return


def _next_job(pending: deque[tuple[T, _Job]]) -> _Job | None:
    """The job that comes after the first pending one, for the same worker."""
    later = (job for _, job in itertools.islice(pending, 1, None) if job.requests)
    return next((job for job in later if job.worker is pending[0][1].worker), None)


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Pool(Subject):
    """Runs an implementation on `jobs` workers. With None, workers are added as the work grows."""

    def __init__(
        self,
        name: str,
        spec: ImplementationSpec,
        project: Path,
        limits: Limits,
        jobs: int | None = None,
        import_path: tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, spec, limits)
        self.launcher = Launcher(spec.program(project, import_path))
        self.processes = self.launcher.records
        self._budget = FaultBudget(limits.faults)
        self._first = spec.transport(self.launcher, self._budget, limits)
        self._jobs, self._most = jobs, jobs or self._first.most_workers_by_default or cores()
        self._workers: list[_Worker] = []
        self._launched = False
        self._sent = 0
        self._busy_seconds = 0.0
        self._seconds_each = _BATCH_SECONDS / _LARGEST_BATCH

    def launch(self) -> None:
        if not self._launched:
            self._launched = True
            self._first.launch()

    def start(self) -> None:
        self.launch()
        if not self._workers and not self.launcher.stopped:
            self._first.ready()

    def batch_size(self) -> int:
        """The next batch's size. It starts small, so that a short suite still uses all workers."""
        first = 1 if (self._jobs or 1) > 1 else self._first.first_batch
        grown = first + self._sent // self._first.batch_share
        return max(1, min(grown, _LARGEST_BATCH, int(_BATCH_SECONDS / self._seconds_each)))

    def _submit(self, requests: list[Request]) -> _Job:
        self._sent += len(requests)
        running = len(self._workers)
        plenty = self._sent > running * self._first.requests_for_a_worker
        wanted = self._jobs or plenty or self._busy_seconds > running
        if not running or (requests and wanted and running < self._most):
            worker = self._add_worker()
            if not worker.starting:
                return worker.give(requests)
            worker.give([])  # An empty job makes the worker start its process.
        return min(self._workers, key=_Worker.backlog).give(requests)

    def _add_worker(self) -> _Worker:
        transport = self._first
        if self._workers:
            transport = self.spec.transport(self.launcher, self._budget, self.limits)
            transport.is_spare = self.spec.keeps_running and not self._jobs
            transport.work_beside(self._first)
        self._workers.append(_Worker(transport))
        return self._workers[-1]

    def feed(
        self, batches: Iterator[tuple[T, list[Request]]], last: bool, eager: bool
    ) -> Generator[tuple[T, Answers]]:
        self.start()
        pending: deque[tuple[T, _Job]] = deque()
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
        # While a worker starts, fewer batches are handed out, so that some are left for it.
        return len(self._workers) * (1 if self._workers[-1].starting else 4)

    def _take(self, pending: deque[tuple[T, _Job]], eager: bool) -> tuple[T, Answers]:
        # If a process answers a batch's last request twice, that shows only during its next batch.
        # So wait for that batch before handing on this one.
        if not eager and (following := _next_job(pending)):
            following.answers()
        kept, job = pending.popleft()
        answers = job.answers()
        if job.requests:
            self._busy_seconds += job.seconds
            self._seconds_each = max(job.seconds / len(job.requests), 1e-6)
        # The lists are copied, because the worker can still change them, and the judge and the
        # bundle must get the same answers.
        return kept, Answers(list(answers.observations), list(answers.attempts), job.seconds)

    def withhold_secrets(
        self, answers: Answers, requests: list[Request], cases: list[Case]
    ) -> None:
        if not (secrets := self.launcher.secrets):
            return
        places = {request.id: place for place, request in enumerate(requests)}
        for number, attempt in enumerate(answers.attempts):
            if attempt.reply and secrets.occur_in(attempt.reply):
                place = places[attempt.request]
                expected = cases[place].expected
                stated = dumps(expected or None)
                reply = secrets.withheld_from(attempt.reply, input_bytes(requests[place]) + stated)
                if reply == attempt.reply:
                    continue
                attempt = structs.replace(attempt, reply=reply)
                seen = self.spec.decode(attempt, self.limits)
                # A blank stands for any secret, so it must neither become nor meet an expectation.
                has_output = isinstance(seen, Answer) and seen.output is not UNSET
                if has_output and (not expected or BLANK.occur_in(stated)):
                    seen = _HOLDS_A_SECRET
                    attempt = structs.replace(attempt, reply=None, fault=seen)
                answers.attempts[number], answers.observations[place] = attempt, seen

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
        return Pool(self.name, spec, self.launcher.program.project, self.limits, jobs=1), probe

    def abandon(self) -> None:
        self._budget.give_up("the run was stopped")

    def stop(self) -> None:
        self.launcher.stop()
        for worker in self._workers:
            worker.give(None)
        self._workers = []
