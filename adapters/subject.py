"""An implementation under test, and what the records of its processes say of it."""

from collections.abc import Generator, Iterator
from types import TracebackType
from typing import Literal, TypeVar

from ..base.errors import RunError, VecrunError
from ..base.limits import Limits
from ..base.patterns import Patterns
from ..base.secrets import SECRETS
from .kinds.interface import ImplementationSpec
from .model import Answers, Greeting, Request
from .process.record import ProcessRecord, describe_exit, with_cause
from .replies import decode_greeting

T = TypeVar("T")
_FIND_IT = (
    "hint: to find the vector, make the program stop there, as -fno-sanitize-recover=all does"
)
_SEE_ALL = "-v shows all that it printed"
Presence = Literal["available", "absent", "broken"]


class Subject:
    """Live processes (`Pool`) and recorded ones (a bundle) answer through this one interface.

    All that a report says of an implementation is derived here from `processes`.
    """

    def __init__(self, name: str, spec: ImplementationSpec, limits: Limits) -> None:
        self.name, self.spec, self.limits = name, spec, limits
        self.may_skip = Patterns(spec.may_skip or ())
        self.processes: list[ProcessRecord] = []
        self.program: dict[str, str] = {}
        """In a shard, once it has ended: the digests of what it is made of, by name."""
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
        found = {error.message: error for error in reversed([*self._errors()])}
        return [
            error._replace(message=SECRETS.blank(f'implementation "{self.name}": {message}'))
            for message, error in sorted(found.items())
        ]

    def _errors(self) -> Iterator[RunError]:
        spec, greeting, doctor = self.spec, self.greeting, "`vecrun doctor` tries it by itself"
        if spec.version and SECRETS.blank(spec.version) != SECRETS.blank(self.version or ""):
            stated = f'its version is "{self.version}", but the config says "{spec.version}"'
            yield RunError(stated, "correct its `version`, or remove it", kind="misbehaviour")
        for record in self.processes:
            incidents = list(record.incidents)
            if record.start_fault:
                again = " again" if spec.keeps_running and self.presence != "broken" else ""
                message = f"cannot start{again}: {record.start_fault}"
                yield RunError(
                    message, spec.start_hint(record) or doctor, record.stderr, "cannot_start"
                )
            elif record.greeting and not self._greets_as(record.greeting, greeting):
                incidents.append("its processes do not all greet alike")
            if spec.keeps_running and record.ending == "finished" and record.exit_status:
                what = f"it {describe_exit(record.exit_status)} after its last answer"
                incidents.append(with_cause(what, record.stderr))
            # The report of a process that died of it is a part of some vector's failure.
            elif (sign := spec.keeps_running and spec.crash_signs.find(record.stderr)) and (
                record.ending != "died"
            ):
                incidents.append(f"it went on after {sign.what}{sign.particulars}\n{_FIND_IT}")
            for incident in incidents:
                message, _, hint = incident.partition("\nhint: ")
                yield RunError(message, hint or _SEE_ALL, record.stderr, "misbehaviour")

    def _greets_as(self, line: str, greeting: Greeting) -> bool:
        try:
            return decode_greeting(line, self.limits) == greeting
        except VecrunError:
            return False
