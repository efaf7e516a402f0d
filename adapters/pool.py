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

from ..base.limits import Limits
from .kinds.pipeline import StreamTransport
from .model import Answers, Request
from .process.launcher import Launcher
from .spec import Implementation
from .subject import Subject
from .transport import CANNOT_START, Patience, Transport

T = TypeVar("T")
_BATCH_SECONDS = 0.1
_LARGEST_BATCH = 1024
_REQUESTS_TO_EARN_A_WORKER = {"exec": 2, "python": 200, "stream": 200}


class _Job:
    """A batch to answer or, without requests, the order to close."""

    def __init__(self, worker: "_Worker", requests: list[Request] | None) -> None:
        self.worker, self.requests = worker, requests
        self.outcome: Answers | BaseException = Answers()
        self.seconds = 0.0
        self.done = threading.Event()

    def answers(self) -> Answers:
        while not self.done.wait(0.2):  # an endless wait would miss Ctrl-C on Windows
            pass
        if isinstance(self.outcome, BaseException):
            raise self.outcome
        return self.outcome


class _Worker:
    """A transport, and the thread that does its jobs in turn."""

    def __init__(self, transport: Transport, spare: StreamTransport | None = None) -> None:
        self._transport = transport
        self._jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
        self._given = self._done = 0  # each is counted by one thread only
        self._spare = spare
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def starting(self) -> bool:
        """Whether it is a spare that has not greeted yet, and may never."""
        return self._spare is not None

    def backlog(self) -> tuple[bool, int]:
        """Results come in order, so a batch given to one that is still starting holds up all."""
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
    """The job that the first one's worker does after it."""
    later = (job for _, job in itertools.islice(pending, 1, None) if job.requests)
    return next((job for job in later if job.worker is pending[0][1].worker), None)


def cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


class Pool(Subject):
    """`jobs` is how many processes to use; None adds one a core as the work earns it."""

    def __init__(
        self,
        name: str,
        spec: Implementation,
        project: Path,
        limits: Limits,
        jobs: int | None = None,
        import_path: tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, spec, limits)
        self.launcher = Launcher(spec, project, limits, import_path)
        self.processes = self.launcher.records
        self._jobs, self._most = jobs, jobs or cores()
        self._patience = Patience(limits.faults)
        self._first = None if spec.exec else StreamTransport(self.launcher, self._patience)
        self._workers: list[_Worker] = []
        self._launched = False
        self._sent = 0
        self._busy_seconds = 0.0
        self._seconds_each = _BATCH_SECONDS / _LARGEST_BATCH

    def launch(self) -> None:
        if self._launched:
            return
        self._launched = True
        if self._first:
            self._first.launch()
        elif not self.launcher.executable or not self.launcher.cwd.is_dir():
            self.launcher.new_record(self.launcher.command)
            self._patience.give_up(CANNOT_START)

    def start(self) -> None:
        self.launch()
        if self._first and not self._workers and not self.launcher.stopped:
            self._first.ready()

    def batch_size(self) -> int:
        """Small at first, so that a short or slow suite still spreads over the workers."""
        earned = self._sent // (4 if self._first else 16) + (
            1 if (self._jobs or 1) > 1 or self.spec.exec else 8
        )
        return max(1, min(earned, _LARGEST_BATCH, int(_BATCH_SECONDS / self._seconds_each)))

    def _submit(self, requests: list[Request]) -> _Job:
        self._sent += len(requests)
        running = len(self._workers)
        earned = self._sent > running * _REQUESTS_TO_EARN_A_WORKER[self.spec.kind]
        wanted = self._jobs or earned or self._busy_seconds > running
        if not running or (requests and wanted and running < self._most):
            worker = self._add_worker()
            if not worker.starting:
                return worker.give(requests)
            worker.give([])  # only to start it
        return min(self._workers, key=_Worker.backlog).give(requests)

    def _add_worker(self) -> _Worker:
        if not self._first:
            from .kinds.exec import CommandTransport

            worker = _Worker(CommandTransport(self.launcher, self._patience))
        elif self._workers:
            another = StreamTransport(self.launcher, self._patience, spare=not self._jobs)
            worker = _Worker(another, spare=None if self._jobs else another)
        else:
            worker = _Worker(self._first)
        self._workers.append(worker)
        return worker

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
        # While a worker starts, keep work back for it.
        return len(self._workers) * (1 if self._workers[-1].starting else 4)

    def _take(self, pending: deque[tuple[T, _Job]], eager: bool) -> tuple[T, Answers]:
        # A second answer to a batch's last request shows only in its worker's next batch.
        if not eager and (following := _next_job(pending)):
            following.answers()
        kept, job = pending.popleft()
        answers = job.answers()
        if job.requests:
            self._busy_seconds += job.seconds
            self._seconds_each = max(job.seconds / len(job.requests), 1e-6)
        # A copy, since a worker may still amend its own: the judge and the evidence must agree.
        return kept, Answers(list(answers.observations), list(answers.attempts))

    def close(self) -> None:
        if self.launcher.stopped:
            return
        if self._first and not self._workers:
            self._first.close()
        for spare in self._workers[1:]:
            spare.dismiss_if_idle()
        for job in [worker.give(None) for worker in self._workers]:
            job.answers()
        self._workers = []
        self.launcher.stop()

    def abandon(self) -> None:
        self._patience.give_up("the run was stopped")

    def stop(self) -> None:
        self.launcher.stop()
        for worker in self._workers:
            worker.give(None)
        self._workers = []
