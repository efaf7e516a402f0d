"""What the three kinds of implementation share: one way to ask, and one rule for giving up."""

from typing import Protocol

from .model import Answers, Attempt, Fault, ProcessRecord, Request

CANNOT_START = "the implementation cannot start"


class Transport(Protocol):
    def ask(self, requests: list[Request]) -> Answers: ...

    def close(self) -> None: ...


class Patience:
    """Bounds the time spent on an implementation that only crashes or hangs."""

    def __init__(self, most: int) -> None:
        self.gave_up: str | None = None
        self._most, self._answered = most, False
        self._faults = self._unrepeated = 0
        self._strain = 0.0

    def answered(self) -> None:
        self._answered = True
        self._faults = self._strain = 0

    def faulted(self, fault: Fault, record: ProcessRecord) -> None:
        self._faults += 1
        # Once it has answered it has earned more, but each time-out still costs a long wait.
        crash, timeout = (0.1, 2.5) if self._answered else (1, 5)
        self._strain += timeout if fault.kind == "timeout" else crash
        if round(self._strain, 1) >= self._most:
            self._run_out(f"it gave no answer to {self._faults} vectors in a row", record)

    def unrepeated(self, record: ProcessRecord) -> None:
        self._unrepeated += 1
        if self._unrepeated >= self._most:
            self._run_out("it keeps failing in ways that do not repeat", record)

    def _run_out(self, why: str, record: ProcessRecord) -> None:
        if not self.gave_up:
            hint = f"hint: to go on, raise faults (now {self._most}) under [limits] in the config"
            record.incidents.append(f"{why}, so the rest were not run\n{hint}")
        self.give_up(why)

    def give_up(self, why: str) -> None:
        self.gave_up = self.gave_up or why


def add_not_run(answers: Answers, requests: list[Request], why: str) -> None:
    fault = Fault("not_run", why)
    answers.observations += [fault] * len(requests)
    answers.attempts += [Attempt(request.id, None, fault=fault) for request in requests]
