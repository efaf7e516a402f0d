"""A run made again from its bundle: the same session and classifier, with recorded answers."""

import itertools
from collections.abc import Generator, Iterator, Sequence
from typing import Any, TypeVar

from msgspec import UNSET, structs

from ...adapters.kinds import read_spec
from ...adapters.model import Answer, Answers, Attempt, Fault, Observation, Request, Unreadable
from ...adapters.process.record import ProcessRecord
from ...adapters.replies import decode_answers, with_ending
from ...adapters.subject import Subject
from ...base.errors import Doubt
from ...base.limits import Limits
from ...base.table import Table
from ...reconstruct.suite import Suite
from ...reporter.report import Report, conclude
from ...reporter.results import Result, Results
from ...reporter.rounds import run_rounds
from ...reporter.session import Exchange, Watcher
from ...vectors.model import Case
from ...vectors.verdicts import StatedVerdicts
from .manifest import SETTINGS, Contradiction
from .reading import Bundle
from .seen import Listener, Seen
from .stored import (
    ANSWERS,
    PROCESSES,
    STDERR,
    StoredAttempt,
    StoredCase,
    StoredProcess,
    standard_errors,
)
from .stored_settings import StoredImplementation, StoredRun, StoredSuite

T = TypeVar("T")
_UNASKED = Fault("not_run", "the bundle has no answer to it")


class _RecordedSuite(Suite):
    def __init__(self, bundle: Bundle, stored: StoredSuite, comparators: Table[Any]) -> None:
        super().__init__(
            stored.name, [rule.rule(comparators) for rule in stored.match], stored.settled
        )
        self.settled, self.reject_codes = stored.own_settled, stored.reject_codes
        self.left_out = others = stored.left_out
        if others:
            words = frozenset(others.verdicts), frozenset(others.accepting_verdicts)
            self.verdicts = StatedVerdicts(*words)
        self._bundle, self._path, self.source = bundle, stored.cases, stored.source
        self._version, self._description = stored.version, stored.description
        self._doubts = [Doubt(d) if isinstance(d, str) else d for d in stored.doubts]
        self.account.verdicts_with_outputs.update(stored.verdicts_with_outputs)

    @property
    def doubts(self) -> list[Doubt]:
        """The doubts of the live run. They cannot be found again without the suite's folder."""
        return self._doubts

    @property
    def version(self) -> str | None:
        return self._version

    @property
    def description(self) -> str:
        return self._description

    def batches(self) -> Iterator[list[Case]]:
        for records in self._bundle.records(self._path, StoredCase):
            yield [record.case() for record in records]


def _processes(bundle: Bundle, folder: str) -> list[ProcessRecord]:
    path = f"{folder}/{PROCESSES}"
    processes = [stored.record() for some in bundle.records(path, StoredProcess) for stored in some]
    if any(process.number != number for number, process in enumerate(processes, 1)):
        raise Contradiction(f"{path} does not number its processes in order")
    if bundle.read(f"{folder}/{STDERR}") != b"".join(standard_errors(processes)):
        raise Contradiction(f"{folder}/{STDERR} is not what {PROCESSES} says was printed")
    return processes


class _Recorded(Subject):
    """An implementation whose answers come from a bundle.

    With `partial`, an answer may be missing or left over, as after --fail-fast.
    """

    def __init__(
        self,
        bundle: Bundle,
        stored: StoredImplementation,
        limits: Limits,
        partial: bool,
    ) -> None:
        super().__init__(stored.name, read_spec(stored.spec, SETTINGS), limits)
        self.program = stored.program
        self.path, self._partial = f"{stored.raw}/{ANSWERS}", partial
        self.processes += _processes(bundle, stored.raw)
        self._attempts = itertools.chain.from_iterable(bundle.records(self.path, StoredAttempt))
        self._next = next(self._attempts, None)
        self.vectors: list[str | None] = []
        """The ids that the latest batch's answers were recorded for."""

    def feed(
        self, batches: Iterator[tuple[T, list[Request]]], last: bool, eager: bool
    ) -> Generator[tuple[T, Answers]]:
        for kept, requests in batches:
            deciding = [self._last_attempt(request.id) for request in requests]
            self.vectors = [stored and stored.vector for stored in deciding]
            attempts = [
                stored.attempt() if stored else Attempt(request.id, None, fault=_UNASKED)
                for stored, request in zip(deciding, requests, strict=True)
            ]
            yield kept, Answers(list(self._decode(attempts)), attempts)

    def _last_attempt(self, request: int) -> StoredAttempt | None:
        last = None
        while self._next and self._next.request <= request:
            if self._next.request == request:
                self._check_attempt(self._next, last)
                last = self._next
            else:
                self._refuse_leftover()
            self._next = next(self._attempts, None)
        return last

    def _check_attempt(self, stored: StoredAttempt, earlier: StoredAttempt | None) -> None:
        fault, number = None, stored.process
        replied = stored.reply is not None or stored.reply_base64 is not None
        if earlier and earlier.vector != stored.vector:
            fault = f'an attempt before it is at "{earlier.vector}"'
        elif number is None:
            fault = "no process gave it" if replied else None
        elif not 0 < number <= len(self.processes):
            fault = f"{PROCESSES} has no process {number}"
        elif replied:
            process = self.processes[number - 1]
            if not self.spec.keeps_running and process.exit_status != stored.exit_status:
                fault = f"{PROCESSES} gives process {number} another exit status"
            elif self.spec.greets and process.greeting is None:
                fault = f"process {number} never greeted"
        if fault:
            raise Contradiction(f'{self.path} has an answer to "{stored.vector}", but {fault}')

    def _refuse_leftover(self) -> None:
        if self._next and not self._partial:
            raise Contradiction(
                f'{self.path} answers request {self._next.request} ("{self._next.vector}"), '
                "which the run does not make at that point"
            )

    def _decode(self, attempts: list[Attempt]) -> Sequence[Observation]:
        # A reply without an exit status is a line of the protocol, and those decode in one step.
        lines = [a.reply for a in attempts if a.reply and not a.fault and a.exit_status is None]
        plain = decode_answers(lines, self.limits) if len(lines) == len(attempts) else None
        if plain and [answer.id for answer in plain] == [a.request for a in attempts]:
            return plain
        return [self._observation(attempt) for attempt in attempts]

    def _observation(self, attempt: Attempt) -> Observation:
        if attempt.fault and attempt.fault.kind == "crash" and attempt.process:
            return with_ending(attempt.fault, self.processes[attempt.process - 1].exit_status)
        return attempt.fault or self.spec.decode(attempt, self.limits)

    def close(self) -> None:
        self._refuse_leftover()

    def check_vectors(self, cases: list[Case]) -> None:
        for case, vector in zip(cases, self.vectors, strict=True):
            if vector != case.id and not (vector is None and self._partial):
                instead = f', but one to "{vector}" in its place' if vector else ""
                raise Contradiction(f'{self.path} has no answer to "{case.id}"{instead}')

    def seen(self, case: Case, observation: Observation, attempt: Attempt) -> Seen:
        if isinstance(observation, Answer):
            output = observation.output
            if isinstance(output, Unreadable):
                output = {"unreadable": output.why if output.printed is None else output.printed}
            return Seen(case.id, output, observation.verdict, attempt.exit_status, False)
        kind = observation.kind if isinstance(observation, Fault) else None
        status = attempt.exit_status
        if kind == "crash" and attempt.process:
            status = self.processes[attempt.process - 1].exit_status
        return Seen(case.id, UNSET, None, status, kind == "timeout")

    def tell_ending(self, listener: Listener) -> None:
        ended = self.processes if self.spec.keeps_running else []
        statuses = {p.exit_status for p in ended if p.ending == "finished" or p.start_fault}
        hung = any(p.timed_out and (p.incidents or p.start_fault) for p in ended)
        listener.ended(self.name, sorted(status for status in statuses if status), hung)


class _Auditor(Watcher):
    def __init__(self, listener: Listener, last_round: Sequence[Subject]) -> None:
        self._listener, self._last_round = listener, last_round

    def answered(self, exchange: Exchange) -> None:
        subject, answers = exchange.lane.subject, exchange.answers
        assert isinstance(subject, _Recorded)
        subject.check_vectors(exchange.sent)
        seen = map(subject.seen, exchange.sent, answers.observations, answers.attempts)
        if subject in self._last_round:
            self._listener.saw(subject.name, seen)
        self._listener.met(subject.name, exchange.lane.suite, exchange.cases)


def replay(
    bundle: Bundle, stored: StoredRun, listener: Listener, comparators: Table[Any], is_ours: bool
) -> Report:
    """Judge the recorded run. Another release may have skipped vectors that this one would send."""
    stored.limits.make_room()
    suites = [_RecordedSuite(bundle, suite, comparators) for suite in stored.suites]
    settings = stored.settings
    subjects = [
        _Recorded(bundle, implementation, stored.limits, settings.fail_fast or not is_ours)
        for implementation in stored.implementations
    ]
    earlier = [
        [_Recorded(bundle, each, stored.limits, not is_ours) for each in some]
        for some in _earlier_rounds(stored)
    ]
    watchers = [_Auditor(listener, subjects)]
    report = conclude(run_rounds(settings, suites, [*earlier, subjects], watchers=watchers))
    for subject in subjects:
        subject.tell_ending(listener)
    if report.summary.fail or report.summary.known_interop_gap:
        files = {subject.name: subject.path for subject in subjects}
        report.results = Results(_with_raw(result, files) for result in report.results)
    return report


def _earlier_rounds(stored: StoredRun) -> list[list[StoredImplementation]]:
    """Each round must be there, with the same implementations, and with files of its own."""
    rounds = [*stored.earlier_rounds, stored.implementations]
    tested = [[(each.name, each.spec) for each in some] for some in rounds]
    folders = [each.raw for some in rounds for each in some]
    is_whole = len(rounds) == tested.count(tested[-1]) == stored.settings.selection.repeat
    if not is_whole or (stored.earlier_rounds and len(set(folders)) < len(folders)):
        raise Contradiction(f"{SETTINGS} does not hold each round of --repeat just once")
    return stored.earlier_rounds


def _with_raw(result: Result, files: dict[str, str]) -> Result:
    if result.status in ("pass", "skip"):
        return result
    return structs.replace(result, raw=files[result.implementation])
