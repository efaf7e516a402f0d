"""What the three kinds of implementation share: one way to ask, and one rule for giving up."""

from typing import Protocol

from .model import Answers, Attempt, Fault, ProcessRecord, Request

CANNOT_START = "the implementation cannot start"
_BEFORE_ANY_ANSWER, _IN_A_ROW = (25, 5), (250, 20)  # faults, and time-outs among them
_UNREPEATED = 20


class Transport(Protocol):
    def ask(self, requests: list[Request]) -> Answers: ...

    def close(self) -> None: ...


class Patience:
    """Bounds the time spent on an implementation that only crashes or hangs."""

    def __init__(self) -> None:
        self.gave_up: str | None = None
        self._answered = False
        self._faults = self._timeouts = self._unrepeated = 0

    def answered(self) -> None:
        self._answered = True
        self._faults = self._timeouts = 0

    def faulted(self, fault: Fault, record: ProcessRecord) -> None:
        self._faults += 1
        self._timeouts += fault.kind == "timeout"
        faults, timeouts = _IN_A_ROW if self._answered else _BEFORE_ANY_ANSWER
        if self._faults >= faults or self._timeouts >= timeouts:
            self.give_up(f"it gave no answer to {self._faults} vectors in a row", record)

    def unrepeated(self, record: ProcessRecord) -> None:
        self._unrepeated += 1
        if self._unrepeated >= _UNREPEATED:
            self.give_up("it keeps failing in ways that do not repeat", record)

    def give_up(self, why: str, record: ProcessRecord | None = None) -> None:
        if not self.gave_up and record:
            record.incidents.append(f"{why}, so the rest were not run")
        self.gave_up = self.gave_up or why


def add_fault(answers: Answers, request: Request, process: int | None, fault: Fault) -> None:
    answers.observations.append(fault)
    answers.attempts.append(Attempt(request.id, process, fault=fault))


def add_not_run(answers: Answers, requests: list[Request], why: str) -> None:
    fault = Fault("not_run", why)
    for request in requests:
        add_fault(answers, request, None, fault)
