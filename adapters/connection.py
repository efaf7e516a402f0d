"""The one way to ask an implementation, and what the records of its processes say of it."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import TracebackType
from typing import Literal, NamedTuple, Self

from msgspec import UNSET, structs

from ..base.errors import RunError, VecrunError
from ..base.limits import Limits
from ..base.secrets import SECRETS
from ..vectors.model import BATCH, VALID
from .blanking import blanked
from .kinds.interface import ImplementationSpec
from .model import (
    Answer,
    Answers,
    Attempt,
    Fault,
    Greeting,
    Observation,
    Question,
    Request,
    Unreadable,
)
from .process.record import ProcessRecord, describe_exit, with_cause
from .replies import decode_greeting, gist

_FIND_IT = (
    "hint: to find the vector, make the program stop there, as -fno-sanitize-recover=all does"
)
_SEE_ALL = "-v shows all that it printed"
_ABANDONED = Fault("not_run", "the run was stopped")
Presence = Literal["available", "absent", "broken"]


class Exchange(NamedTuple):
    """A batch of questions, the request that each became, and what came back."""

    questions: list[Question]
    requests: list[Request]
    answers: Answers


class Connection:
    """An implementation that can be asked. Leaving its `with` block ends its processes.

    A subclass says where the answers come from: processes, this process, or a bundle.
    """

    is_in_process = False

    def __init__(self, name: str, spec: ImplementationSpec, limits: Limits) -> None:
        self.name, self.spec, self.limits = name, spec, limits
        self.processes: list[ProcessRecord] = []
        self.program: dict[str, str] = {}
        """In a shard, once it has ended: the digests of what it is made of, by name."""
        self.listener: Callable[[Exchange], None] | None = None
        """Is shown the raw replies of each batch, once they hold no secret."""
        self.latest_traceback: TracebackType | None = None
        """Where its latest call ended, if that was in this process. A debugger can stop there."""
        self._requests_made, self._is_abandoned = 0, False

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure:
                self.close()
        finally:
            self.stop()

    def ask(self, questions: Iterable[Question], last: bool = False) -> Iterator[Observation]:
        """One observation for each question, in order. It reads some questions ahead.

        `last` says that no question will follow these, so that a fault as the process ends can
        still be laid on the last of them.
        """
        remaining = iter(questions)
        exchanges = self.exchange(self._in_batches(remaining), last)
        observed = itertools.chain.from_iterable(map(self._observed, exchanges))
        return itertools.chain(observed, (_ABANDONED for _ in remaining))

    def exchange(self, batches: Iterator[Exchange], last: bool) -> Iterator[Exchange]:
        """Give each batch its answers."""
        raise NotImplementedError

    def batch_size(self) -> int:
        """How many questions are worth handling together, at the speed seen so far."""
        return BATCH

    def launch(self) -> None:
        """Start its first process without waiting, so that suites load in the meantime."""

    def start(self) -> None:
        """Wait until the first process has greeted, or has failed to."""

    def abandon(self) -> None:
        """Stop sending requests, because no further answer is wanted."""
        self._is_abandoned = True

    def close(self) -> None:
        """End the input of its processes, and wait for them to exit."""

    def stop(self) -> None:
        """Leave nothing running."""

    def _in_batches(self, questions: Iterator[Question]) -> Iterator[Exchange]:
        while not self._is_abandoned and (
            batch := [*itertools.islice(questions, self.batch_size())]
        ):
            first, self._requests_made = self._requests_made + 1, self._requests_made + len(batch)
            yield Exchange(batch, Request.for_each(batch, first), Answers())

    def _observed(self, exchange: Exchange) -> list[Observation]:
        questions, _, answers = exchange
        if SECRETS or (self.spec.takes_bare_text and any(map(_has_its_own_protocol, questions))):
            self.read_again(exchange)
        if self.listener:
            self.listener(exchange)
        return [
            self._as_wanted(question, seen)
            if type(seen) is Answer
            and not (question.wants_output and type(seen.output) is not Unreadable)
            else seen
            for question, seen in zip(questions, answers.observations, strict=True)
        ]

    def read_again(self, exchange: Exchange) -> None:
        """Blank the secrets in the replies, and read them by their suite's own protocol."""
        questions, requests, answers = exchange
        places = {request.id: place for place, request in enumerate(requests)}
        deciding: dict[int, Attempt | None] = {}
        for number, attempt in enumerate(answers.attempts):
            question = questions[place := places[attempt.request]]
            after = answers.attempts[number] = blanked(
                attempt, question, partial(self.decode, question)
            )
            is_as_read = attempt.fault or (after is attempt and not _has_its_own_protocol(question))
            deciding[place] = None if is_as_read else after
        for place, attempt in deciding.items():
            if attempt:
                answers.observations[place] = self.decode(questions[place], attempt)

    def decode(self, question: Question, attempt: Attempt) -> Observation:
        expected = question.case and question.case.expected
        if attempt.passed and expected:
            verdict = VALID if VALID in expected.verdicts else expected.verdicts[0]
            return Answer(attempt.request, verdict, *expected.outputs[:1])
        spec = self.spec.with_reject_codes(question.reject_codes)
        if question.output_format:
            spec = spec.with_output_format(question.output_format)
        return attempt.fault or spec.decode(attempt, self.limits)

    def _as_wanted(self, question: Question, answer: Answer) -> Observation:
        if not isinstance(output := answer.output, Unreadable):
            return self.spec.with_unchecked_output(answer)
        if question.wants_output:
            return Fault("protocol", output.why, summary=gist(output.why))
        return structs.replace(answer, output=UNSET)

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


def _has_its_own_protocol(question: Question) -> bool:
    return bool(question.reject_codes or question.output_format)
