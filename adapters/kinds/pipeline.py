"""Talking to a long-lived process that answers pipelined requests, a line each.

Under pipelining, the first unanswered request need not be the one that broke the process. So a
fault is laid on a vector only when it repeats with that vector alone in a fresh process.
"""

from collections import deque
from typing import ClassVar, NamedTuple

from msgspec import structs

from ...base.limits import Limits
from ..model import Answers, Attempt, Fault, Observation, Request
from ..process.launcher import Launcher
from ..process.record import ProcessRecord
from ..replies import WRONG_ID, crash, decode_reply
from ..transport import CANNOT_START, FaultBudget, Transport, add_not_run
from .conversation import FLUSH_HINT, Conversation, request_lines
from .interface import ImplementationSpec

_BATCHES_IN_FLIGHT = 4
"""The batch being read, and three more. A crash loses these, so they must be sent again."""


class PipelinedSpec(ImplementationSpec, frozen=True, kw_only=True):
    """A kind whose processes speak the stream protocol."""

    answers_before_reading_on: ClassVar[bool] = False
    """Whether the first unanswered request is sure to be the one that broke a process."""
    timeout_hint: ClassVar[str] = FLUSH_HINT

    def transport(self, launcher: Launcher, budget: FaultBudget, limits: Limits) -> Transport:
        return _StreamTransport(self, launcher, budget, limits)

    def sent(self, request: Request) -> dict[str, bytes]:
        return {"request": request_lines([request]).removesuffix(b"\n")}

    def decode(self, attempt: Attempt, limits: Limits) -> Observation:
        number, observation = decode_reply(attempt.reply or b"", limits)
        return observation if number in (None, attempt.request) else WRONG_ID


class _Incident(NamedTuple):
    fault: Fault
    record: ProcessRecord


def _erase_outcome(record: ProcessRecord) -> None:
    """Forget how a spare process ended. It served no request, so its end is no fault."""
    record.start_fault = record.greeting = record.exit_status = None
    record.timed_out = record.not_installed = False


class _StreamTransport(Transport):
    def __init__(
        self, spec: PipelinedSpec, launcher: Launcher, budget: FaultBudget, limits: Limits
    ) -> None:
        self._spec, self._launcher, self._budget, self._limits = spec, launcher, budget, limits
        self.sends_ahead = spec.answers_before_reading_on
        self._dismissed = self._hung = False
        self._process: Conversation | None = None
        self._announced: deque[list[Request]] = deque()
        """The batch that is being asked, and those that follow it."""
        self._batches_sent = 0
        """How many of those the process has been sent. A retry of a part does not count."""

    def launch(self) -> None:
        record, child = self._launcher.start()
        if child:
            self._process = Conversation(child, self._budget, self._limits, self._spec.timeout_hint)
        else:
            self._cannot_start(record)

    def _cannot_start(self, record: ProcessRecord) -> None:
        if self.is_spare:
            _erase_outcome(record)
        else:
            self._budget.give_up(CANNOT_START)

    def dismiss(self) -> None:
        self._dismissed = True
        if process := self._process:
            process.child.kill()

    def ready(self) -> bool:
        return self._greeted_process() is not None

    def _greeted_process(self) -> Conversation | None:
        """A process that has sent its greeting, started now if need be. None if that fails."""
        if not self._process and not self._budget.gave_up:
            self.launch()
        process, seconds = self._process, self._spec.seconds_to_start
        if process and not process.has_greeted and not process.take_greeting(seconds):
            self._process = None
            self._cannot_start(process.record)
        return self._process

    def _end(self, process: Conversation) -> ProcessRecord:
        self._process, self._batches_sent = None, 0
        return process.child.finish()

    def announce(self, requests: list[Request]) -> None:
        self._announced.append(requests)

    def ask(self, requests: list[Request]) -> Answers:
        answers, rest, self.is_spare = Answers(), requests, False
        try:
            while rest:
                self._ask_some(rest, answers)
                rest = requests[len(answers.observations) :]
        finally:
            # If it was interrupted, no later batch must get this one's replies.
            if rest and self._process:
                self._end(self._process)
            self._announced.popleft()
            self._batches_sent = max(self._batches_sent - 1, 0)
        return answers

    def _ask_some(self, requests: list[Request], answers: Answers) -> None:
        # After a time-out, requests go one at a time, so the next time-out needs no retry.
        sent, done = requests[:1] if self._hung else requests, len(answers.observations)
        # What was sent ahead is taken even after giving up, as its replies are on their way.
        if not (process := self._process if self._batches_sent else self._ready_process()):
            add_not_run(answers, requests, self._budget.gave_up or "the run was stopped")
        elif incident := self._try(process, sent, answers):
            self._find_cause(incident, sent[len(answers.observations) - done :], answers)

    def _ready_process(self) -> Conversation | None:
        return None if self._budget.gave_up or self._launcher.stopped else self._greeted_process()

    def _try(
        self, process: Conversation, requests: list[Request], answers: Answers
    ) -> _Incident | None:
        """Exchange the requests. After a fault the process is ended, and the fault is returned."""
        done = len(answers.observations)
        if not self._batches_sent:
            process.child.send(request_lines(requests))
            self._batches_sent = 1 if requests is self._announced[0] else 0
        fault = process.take_replies(requests, answers, self._send_ahead)
        self._hung &= len(answers.observations) == done
        if fault is None:
            return None
        record = self._end(process)
        if fault.kind == "crash":
            fault = crash(record.exit_status, record.stderr, "without answering")
        fault = structs.replace(fault, stderr=record.stderr)
        unanswered = requests[len(answers.observations) - done]
        answers.attempts.append(Attempt(unanswered.id, record.number, fault=fault))
        return _Incident(fault, record)

    def _send_ahead(self) -> int:
        """Keep the process busy between batches. Returns how many later requests it has."""
        may_send = self.sends_ahead and not self._budget.gave_up
        most = min(len(self._announced), _BATCHES_IN_FLIGHT) if may_send else 0
        while self._process and 0 < self._batches_sent < most:
            self._process.child.send(request_lines(self._announced[self._batches_sent]))
            self._batches_sent += 1
        return sum(len(self._announced[later]) for later in range(1, self._batches_sent))

    def _find_cause(self, incident: _Incident, suspects: list[Request], answers: Answers) -> None:
        """Send the unanswered requests one at a time, until one of them repeats the fault."""
        if self._spec.answers_before_reading_on:
            suspects = suspects[:1]
        # A request that timed out when it was sent alone is the cause. If no process can be
        # started, no retry is possible, so the first unanswered request is taken for the cause.
        if (incident.fault.kind == "timeout" and len(suspects) == 1) or not self._ready_process():
            self._fail_request(incident, answers)
            return
        for tried, request in enumerate(suspects, 1):
            if again := self._try_alone(request, answers):
                self._fail_request(again, answers)
                if tried == 1 or self._loses_replies(suspects[:tried]):
                    return
            if not self._ready_process():
                return
        self._note_unrepeated(incident)

    def _loses_replies(self, requests: list[Request]) -> bool:
        """Whether the last request's fault also loses earlier replies, as an unflushed buffer does.

        If it does not, the earlier request that went unanswered had a fault of its own.
        """
        answers = Answers()
        if (process := self._ready_process()) and self._try(process, requests, answers):
            return len(answers.observations) < len(requests) - 1
        return False

    def _try_alone(self, request: Request, answers: Answers) -> _Incident | None:
        """Send one request alone. Returns its fault only if that occurs in a fresh process."""
        assert self._process
        fresh = self._process.is_fresh
        incident = self._try(self._process, [request], answers)
        if (
            incident is None
            or fresh
            or incident.fault.kind == "timeout"
            or not self._ready_process()
        ):
            return incident
        if (again := self._try_alone(request, answers)) is None:
            self._note_unrepeated(incident)
        return again

    def _fail_request(self, incident: _Incident, answers: Answers) -> None:
        answers.observations.append(incident.fault)
        self._hung = incident.fault.kind == "timeout"
        self._budget.faulted(*incident)

    def _note_unrepeated(self, incident: _Incident) -> None:
        fault, record = incident
        what = {"protocol": "protocol error"}.get(fault.kind, fault.kind)
        record.incidents.append(
            f"a {what} did not repeat in a fresh process: {fault.message}\n"
            "hint: it may be flaky, keep state between requests, or misbehave just after an answer"
        )
        self._budget.unrepeated(record)

    def close(self) -> None:
        if not (process := self._process and self._greeted_process()):
            return
        if self._dismissed:
            _erase_outcome(self._end(process))
        else:
            self._process = None
            process.close()
