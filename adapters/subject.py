"""An implementation under test, and what the records of its processes say of it."""

from collections.abc import Generator, Iterator
from types import TracebackType
from typing import Literal, TypeVar

from ..base.errors import RunError, VecrunError
from ..base.limits import Limits
from ..base.patterns import Patterns
from ..vectors.model import Case
from .kinds.interface import ImplementationSpec
from .model import Answers, Greeting, Request
from .process.record import ProcessRecord, describe_exit, with_cause
from .replies import decode_greeting

T = TypeVar("T")
Presence = Literal["available", "absent", "broken"]


class Subject:
    """Live processes (`Pool`) and recorded ones (a bundle) answer through this one interface.

    All that a report says of an implementation is derived here from `processes`.
    """

    def __init__(self, name: str, spec: ImplementationSpec, limits: Limits) -> None:
        self.name, self.spec, self.limits = name, spec, limits
        self.may_skip = Patterns(spec.may_skip or ())
        self.processes: list[ProcessRecord] = []
        self.latest_traceback: TracebackType | None = None
        """Where its latest call ended, if that was in this process. A debugger can stop there."""

    def launch(self) -> None:
        """Start its first process without waiting, so that suites load in the meantime."""

    def start(self) -> None:
        """Wait until the first process has greeted, or has failed to."""

    def batch_size(self) -> int:
        return 1024

    def feed(
        self, batches: Iterator[tuple[T, list[Request]]], last: bool, eager: bool
    ) -> Generator[tuple[T, Answers]]:
        """Send the batches, and yield each one's answers with the value that came with it.

        `last` says that no batch will follow these. `eager` says that each batch's answers are
        wanted before the next batch is sent.
        """
        raise NotImplementedError

    def withhold_secrets(
        self, answers: Answers, requests: list[Request], cases: list[Case]
    ) -> None:
        """Blank each secret that a reply repeats, unless the vector itself holds that text."""

    def abandon(self) -> None:
        """Stop sending requests, because no further answer is wanted."""

    def close(self) -> None:
        """End the input of its processes, and wait for them to exit."""

    def stop(self) -> None:
        """Leave nothing running."""

    @property
    def presence(self) -> Presence:
        if not self.processes or not self.processes[0].start_fault:
            return "available"
        return "absent" if self.spec.optional and self.processes[0].not_installed else "broken"

    @property
    def greeting(self) -> Greeting:
        greeted = self.processes[0].greeting if self.processes else None
        if greeted is None or self.presence != "available":
            return Greeting()
        return decode_greeting(greeted, self.limits)

    @property
    def version(self) -> str | None:
        return self.greeting.version or self.spec.version

    def errors(self) -> list[RunError]:
        """Its faults that no single vector accounts for, each said once."""
        if self.presence == "absent":
            return []
        stderr_of: dict[str, str] = {}
        hint_for: dict[str, str | None] = {}
        if self.spec.version not in (None, self.version):
            stated = f'its version is "{self.version}", but the config says "{self.spec.version}"'
            stderr_of[stated] = ""
        greeting, keeps_running = self.greeting, self.spec.keeps_running
        for record in self.processes:
            messages = list(record.incidents)
            if record.start_fault:
                again = " again" if keeps_running and self.presence != "broken" else ""
                messages.append(f"cannot start{again}: {record.start_fault}")
                hint_for[messages[-1]] = self.spec.start_hint(record)
            elif record.greeting and not self._greets_as(record.greeting, greeting):
                messages.append("its processes do not all greet alike")
            if keeps_running and record.ending == "finished" and record.exit_status:
                what = f"it {describe_exit(record.exit_status)} after its last answer"
                messages.append(with_cause(what, record.stderr))
            for message in messages:
                stderr_of.setdefault(message, record.stderr)
        return [
            RunError(f'implementation "{self.name}": {message}', hint_for.get(message), stderr)
            for message, stderr in sorted(stderr_of.items())
        ]

    def _greets_as(self, line: str, greeting: Greeting) -> bool:
        try:
            return decode_greeting(line, self.limits) == greeting
        except VecrunError:
            return False
