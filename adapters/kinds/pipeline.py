"""Talking to a long-lived process that answers pipelined requests, a line each.

Under pipelining, the first unanswered request need not be the one that broke the process. So a
fault is laid on a vector only when it repeats with that vector alone in a fresh process.
"""

import itertools
import re
import time
from typing import ClassVar, NamedTuple

from msgspec import structs

from ...base.errors import VecrunError
from ...base.jsontext import dump_lines
from ...base.limits import Limits
from ..model import Answers, Attempt, Fault, Observation, Request
from ..process.child import Child
from ..process.launcher import Launcher
from ..process.record import ProcessRecord, describe_exit, with_cause
from ..replies import WRONG_ID, crash, decode_answers, decode_greeting, decode_reply, too_large
from ..transport import CANNOT_START, FaultBudget, Transport, add_not_run
from .interface import ImplementationSpec

_FLUSH = "if it is not merely slow, check that it ends each line with a newline and flushes"


def request_lines(requests: list[Request]) -> bytes:
    """One line of JSON for each request.

    Some languages also split lines at U+0085, U+2028 and U+2029, so those are escaped.
    """
    lines = dump_lines(requests)
    for line_end in () if lines.isascii() else "\x85\u2028\u2029":
        lines = lines.replace(line_end.encode(), b"\\u%04x" % ord(line_end))
    return lines


class PipelinedSpec(ImplementationSpec, frozen=True, kw_only=True):
    """A kind whose processes speak the stream protocol."""

    answers_before_reading_on: ClassVar[bool] = False
    """Whether the first unanswered request is sure to be the one that broke a process."""
    may_greet_at_its_end: ClassVar[bool] = False
    """Whether its last line may be a newer greeting, which replaces the first."""
    timeout_hint: ClassVar[str] = _FLUSH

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
        self._dismissed = self._hung = False
        self._child: Child | None = None
        self._greeted = False
        self._start_by = self._seconds_each = 0.0
        self._lines: list[bytes] = []
        self._unfinished = bytearray()
        self._last: tuple[Answers, int, int] | None = None
        """This process's latest answer: its batch, its index there, and its request's id."""

    def launch(self) -> None:
        record, self._child = self._launcher.start()
        self._greeted, self._lines, self._unfinished, self._last = False, [], bytearray(), None
        self._start_by = time.monotonic() + self._spec.seconds_to_start
        if not self._child:
            self._cannot_start(record)

    def _cannot_start(self, record: ProcessRecord) -> None:
        if self.is_spare:
            _erase_outcome(record)
        else:
            self._budget.give_up(CANNOT_START)

    def dismiss(self) -> None:
        self._dismissed = True
        if child := self._child:
            child.kill()

    def ready(self) -> bool:
        return self._greeted_child() is not None

    def _greeted_child(self) -> Child | None:
        """A process that has sent its greeting, started now if need be. None if that fails."""
        if not self._child and not self._budget.gave_up:
            self.launch()
        if self._child and not self._greeted:
            self._greet(self._child)
        return self._child

    def _greet(self, child: Child) -> None:
        record = child.record
        fault = self._wait_for_a_line(child, max(self._start_by, time.monotonic()))
        if fault is None:
            record.greeting = self._lines.pop(0).decode(errors="surrogateescape")
            try:
                decode_greeting(record.greeting, self._limits)
                self._greeted = True
                return
            except VecrunError as error:
                record.start_fault = error.message
        self._end(child)
        if fault and fault.kind == "crash":
            what = f"it {describe_exit(record.exit_status)} before its greeting"
            record.start_fault = with_cause(what, record.stderr)
            record.not_installed = record.lacks_a_file
        elif fault and fault.kind == "timeout":
            seconds = self._spec.seconds_to_start
            record.start_fault = f"no greeting within {seconds:g} s (start_timeout); {_FLUSH}"
        elif fault:
            record.start_fault = fault.message
        self._cannot_start(record)

    def _end(self, child: Child) -> ProcessRecord:
        self._child = None
        return child.finish()

    def _wait_for_a_line(self, child: Child, deadline: float) -> Fault | None:
        """Wait until a whole line has been read, or return the fault that prevented it."""
        while not self._lines:
            block = child.read(deadline)
            if block is None:
                child.record.timed_out = True
                half = ", only part of a line" if self._unfinished else ""
                hint = f"; {self._spec.timeout_hint}"
                return Fault("timeout", f"no reply within {self._spec.timeout:g} s{half}{hint}")
            if not block:
                if not child.wait(deadline):
                    return Fault("protocol", "it closed its standard output without answering")
                # The caller adds the message, once it has all of standard error.
                return Fault("crash", "")
            *lines, rest = block.split(b"\n")
            if lines:
                lines[0] = bytes(self._unfinished + lines[0])
                self._unfinished.clear()
            self._unfinished += rest
            self._lines = list(filter(bytes.strip, lines))
            if max(len(self._unfinished), *map(len, lines), 0) > self._limits.reply_bytes:
                return too_large("a reply's size", self._limits)
        return None

    def ask(self, requests: list[Request]) -> Answers:
        answers, self.is_spare = Answers(), False
        while rest := requests[(done := len(answers.observations)) :]:
            # After a time-out, requests go one at a time, so the next time-out needs no retry.
            sent = rest[:1] if self._hung else rest
            if not (child := self._ready_child()):
                add_not_run(answers, rest, self._budget.gave_up or "the run was stopped")
            elif incident := self._try(child, sent, answers):
                self._find_cause(incident, sent[len(answers.observations) - done :], answers)
        return answers

    def _ready_child(self) -> Child | None:
        return None if self._budget.gave_up or self._launcher.stopped else self._greeted_child()

    def _try(self, child: Child, requests: list[Request], answers: Answers) -> _Incident | None:
        """Exchange the requests. After a fault the process is ended, and the fault is returned."""
        done = len(answers.observations)
        if (fault := self._exchange(child, requests, answers)) is None:
            return None
        record = self._end(child)
        if fault.kind == "crash":
            fault = crash(record.exit_status, record.stderr, "without answering")
        fault = structs.replace(fault, stderr=record.stderr)
        unanswered = requests[len(answers.observations) - done]
        answers.attempts.append(Attempt(unanswered.id, record.number, fault=fault))
        return _Incident(fault, record)

    def _find_cause(self, incident: _Incident, suspects: list[Request], answers: Answers) -> None:
        """Send the unanswered requests one at a time, until one of them repeats the fault."""
        if self._spec.answers_before_reading_on:
            suspects = suspects[:1]
        # A request that timed out when it was sent alone is the cause. If no process can be
        # started, no retry is possible, so the first unanswered request is taken for the cause.
        if (incident.fault.kind == "timeout" and len(suspects) == 1) or not self._ready_child():
            self._fail_request(incident, answers)
            return
        for tried, request in enumerate(suspects, 1):
            if again := self._try_alone(request, answers):
                self._fail_request(again, answers)
                if tried == 1 or self._loses_replies(suspects[:tried]):
                    return
            if not self._ready_child():
                return
        self._note_unrepeated(incident)

    def _loses_replies(self, requests: list[Request]) -> bool:
        """Whether the last request's fault also loses earlier replies, as an unflushed buffer does.

        If it does not, the earlier request that went unanswered had a fault of its own.
        """
        answers = Answers()
        if (child := self._ready_child()) and self._try(child, requests, answers):
            return len(answers.observations) < len(requests) - 1
        return False

    def _try_alone(self, request: Request, answers: Answers) -> _Incident | None:
        """Send one request alone. Returns its fault only if that occurs in a fresh process."""
        assert self._child
        fresh = self._last is None
        incident = self._try(self._child, [request], answers)
        if incident is None or fresh or incident.fault.kind == "timeout" or not self._ready_child():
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

    def _exchange(self, child: Child, requests: list[Request], answers: Answers) -> Fault | None:
        """Send the requests and take replies until all are answered, or the process is unusable."""
        began = time.monotonic()
        child.send(request_lines(requests), len(requests), self._seconds_each)
        waiting = [request.id for request in requests]
        repeated = False
        while waiting:
            if fault := self._wait_for_a_line(child, time.monotonic() + self._spec.timeout):
                if repeated and fault.kind == "crash":
                    self._answered_twice(child.record)
                return WRONG_ID if repeated and fault.kind != "crash" else fault
            lines, self._lines = self._lines[: len(waiting)], self._lines[len(waiting) :]
            plain = None if repeated else decode_answers(lines, self._limits)
            if plain and [answer.id for answer in plain] == waiting[: len(plain)]:
                answers.observations += plain
                answers.attempts += map(
                    Attempt, waiting, itertools.repeat(child.record.number), lines
                )
                self._answered(answers, waiting, len(plain))
                continue
            for line in lines:
                number, observation = decode_reply(line, self._limits)
                if number == waiting[0]:
                    if repeated:
                        self._answered_twice(child.record)
                    repeated = False
                    answers.observations.append(observation)
                    answers.attempts.append(Attempt(waiting[0], child.record.number, line))
                    self._answered(answers, waiting, 1)
                elif self._last and number == self._last[2] and not repeated:
                    # This is a second answer or a wrong id. The next line tells which.
                    repeated = True
                else:
                    answers.attempts.append(Attempt(waiting[0], child.record.number, line))
                    if number is None and isinstance(observation, Fault):
                        return observation
                    return WRONG_ID
        self._seconds_each = (time.monotonic() - began) / len(requests)
        return None

    def _answered(self, answers: Answers, waiting: list[int], count: int) -> None:
        self._last = answers, len(answers.observations) - 1, waiting[count - 1]
        del waiting[:count]
        self._hung = False
        self._budget.answered()

    def _answered_twice(self, record: ProcessRecord) -> None:
        assert self._last
        answers, index, request = self._last
        fault = Fault("protocol", "it answered this request more than once")
        answers.observations[index] = fault
        answers.attempts.append(Attempt(request, record.number, fault=fault))
        record.incidents.append("it answered a request more than once")

    def close(self) -> None:
        if not (child := self._child and self._greeted_child()):
            return
        if self._dismissed:
            _erase_outcome(self._end(child))
            return
        self._child, record = None, child.record
        rest = child.read_to_end(1 << 20)
        extra = b"\n".join([*self._lines, bytes(self._unfinished) + rest]).strip()
        if self._spec.may_greet_at_its_end and re.fullmatch(rb'\{"vecrun": 1, .*}', extra):
            record.greeting = extra.decode(errors="surrogateescape")
        elif extra:
            number, _ = decode_reply(extra.partition(b"\n")[0], self._limits)
            if self._last and number == self._last[2]:
                self._answered_twice(record)
            else:
                record.incidents.append("it wrote to standard output after its last answer")
        if record.timed_out:
            record.incidents.append("it did not exit at the end of its input, and was killed")
