"""One transport of a pool, and who does its jobs: its own thread, or the one that waits."""

import threading
import time
from collections import deque

from .model import Answers, Request
from .transport import Transport

_DELAY_SECONDS = 0.05


class Job:
    """A batch of requests for a worker. A job whose `requests` is None tells it to close."""

    def __init__(self, worker: "Worker", requests: list[Request] | None, is_quick: bool) -> None:
        self.worker, self.requests, self.is_quick = worker, requests, is_quick
        self.due = time.monotonic() + _DELAY_SECONDS * is_quick
        self.outcome: Answers | BaseException | None = None
        self.seconds = 0.0

    def answers(self) -> Answers:
        outcome = self.worker.outcome_of(self)
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome


class Worker:
    """Its jobs are done in turn, and never two at once."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._jobs: deque[Job] = deque()
        self._is_busy = False
        # Take the lock itself: Ctrl-C in `with condition` can leave it held for good.
        self._lock = lock = threading.Lock()
        self._has_work, self._job_ended = threading.Condition(lock), threading.Condition(lock)
        self._given = self._done = 0
        self._spare = transport if transport.is_spare else None
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def starting(self) -> bool:
        """Whether it is a spare worker whose process has not sent its greeting yet."""
        return self._spare is not None

    def backlog(self) -> tuple[bool, int]:
        """A key that sorts the least busy worker first, and a worker that is starting last."""
        return self.starting, self._given - self._done

    def give(self, requests: list[Request] | None, is_quick: bool = False) -> Job:
        """A quick job costs less than waking a thread, so it is left to whoever wants its answers.

        If nobody does within a moment, the thread takes it after all, to watch for a time-out.
        """
        if requests:
            self._given += len(requests)
            self._transport.announce(requests)
        with self._lock:
            self._jobs.append(job := Job(self, requests, is_quick))
            if not is_quick or len(self._jobs) == 1:
                self._has_work.notify()
        return job

    def dismiss_if_idle(self) -> None:
        if spare := self._spare:
            spare.dismiss()

    def outcome_of(self, job: Job) -> Answers | BaseException:
        while True:
            with self._lock:
                if job.outcome is not None:
                    return job.outcome
                if self._is_busy or not self._jobs[0].is_quick:
                    self._job_ended.wait(0.2)  # An endless wait would miss Ctrl-C on Windows.
                    continue
                self._is_busy = True
            if isinstance(error := self._do_next().outcome, BaseException):
                raise error  # It may be Ctrl-C, which must not wait for a later job.

    def _has_a_due_job(self) -> bool:
        now = time.monotonic()
        return any(job.due <= now for job in self._jobs)

    def _work(self) -> None:
        while True:
            with self._lock:
                while self._is_busy or not self._has_a_due_job():
                    self._has_work.wait(_DELAY_SECONDS if self._jobs else None)
                self._is_busy = True
            if self._do_next().requests is None:
                return

    def _do_next(self) -> Job:
        job, began = self._jobs[0], time.monotonic()
        outcome: Answers | BaseException = Answers()
        try:
            if job.requests is None:
                self._transport.close()
            elif job.requests:
                outcome = self._transport.ask(job.requests)
            elif self._spare and self._spare.ready():
                self._spare = None
        except BaseException as error:
            outcome = error
        with self._lock:
            self._jobs.popleft()
            job.outcome, job.seconds, self._is_busy = outcome, time.monotonic() - began, False
            self._done += len(job.requests or ())
            self._job_ended.notify_all()
            if self._has_a_due_job():
                self._has_work.notify()
        return job
