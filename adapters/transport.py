"""What the kinds of implementation share: one way to ask, and one rule for giving up."""

from collections.abc import Callable
from types import FrameType, TracebackType
from typing import NamedTuple

from .model import Answers, Attempt, Fault, Request
from .process.record import ProcessRecord

CANNOT_START = "the implementation cannot start"


class Transport:
    """One worker's way of asking an implementation. Each kind has a subclass."""

    requests_for_a_worker = 200
    """A pool adds a worker each time that it has sent this many more requests."""
    first_batch, batch_share = 8, 4
    """A batch holds `first_batch` requests, and one more for each `batch_share` already sent."""
    sends_ahead = False
    """Whether its process goes on with announced batches while nobody waits for their answers."""
    is_spare = False
    """A spare worker is one that the user did not ask for, so it is no fault if it cannot start."""

    most_workers_by_default: int | None = None
    """Without `--jobs`, a pool has at most this many workers. None is one for each core."""

    def work_beside(self, first: "Transport") -> None:
        """Each worker but the first is told of the first, with which it may share a process."""

    def launch(self) -> None:
        """Start the process, without waiting for it."""

    def ready(self) -> bool:
        """Wait until it has started, and say whether it can take requests."""
        return True

    def announce(self, requests: list[Request]) -> None:
        """Another thread says that it will be asked these, after all that were announced before."""

    def ask(self, requests: list[Request]) -> Answers:
        raise NotImplementedError

    def dismiss(self) -> None:
        """Kill a spare worker's process that got no request. Another thread calls this."""

    def close(self) -> None:
        """End the input of its process, and wait for it to exit."""


class FaultBudget:
    """Counts faults, and gives up on an implementation that only crashes or hangs."""

    def __init__(self, most: int) -> None:
        self.gave_up: str | None = None
        self._most, self._answered = most, False
        self._faults = self._unrepeated = 0
        self._fault_weight = 0.0

    def answered(self) -> None:
        self._answered = True
        self._faults = self._fault_weight = 0

    def faulted(self, fault: Fault, record: ProcessRecord) -> None:
        self._faults += 1
        # An implementation that has answered before is basically working, so its faults count
        # for less. A time-out counts for more than a crash, because each costs a long wait.
        crash, timeout = (0.1, 2.5) if self._answered else (1, 5)
        self._fault_weight += timeout if fault.kind == "timeout" else crash
        if round(self._fault_weight, 1) >= self._most:
            self._give_up_with_error(
                f"it gave no answer to {self._faults} vectors in a row", record
            )

    def unrepeated(self, record: ProcessRecord) -> None:
        self._unrepeated += 1
        if self._unrepeated >= self._most:
            self._give_up_with_error("it keeps failing in ways that do not repeat", record)

    def _give_up_with_error(self, why: str, record: ProcessRecord) -> None:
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


class Debugger(NamedTuple):
    is_required: bool = True
    """Whether it is an error if no implementation can be called in this process."""
    on_entry: Callable[[FrameType], None] | None = None
    """Is given the frame of the user's function as each call begins."""
    keeps_frames: bool = False
    """Whether it may want to look at that frame after the call has returned."""
    exits: tuple[type[BaseException], ...] = ()
    """The exceptions by which it ends the run. They are not the implementation's."""


class Caller:
    """Calls an implementation in this process."""

    latest_traceback: TracebackType | None = None

    def load(self, record: ProcessRecord) -> None:
        """Load the implementation, and give the record its `greeting` or its `start_fault`."""
        raise NotImplementedError

    def ask(self, requests: list[Request], record: ProcessRecord) -> list[Attempt]:
        raise NotImplementedError
