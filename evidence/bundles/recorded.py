"""A run as its bundle has it: the stored cases, judged against the stored answers.

Each answer is found by its vector's id, so the order and the batches of the live run do not matter.
"""

import hashlib
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import UNSET, structs

from ...adapters.connection import Connection, Exchange
from ...adapters.kinds import read_spec
from ...adapters.model import Answer, Attempt, Fault, Observation, Question, Unreadable
from ...adapters.process.record import ProcessRecord
from ...adapters.replies import decode_answers, with_ending
from ...base.errors import Doubt
from ...base.jsontext import canonical
from ...base.limits import Limits
from ...base.table import Table
from ...reconstruct.suite import Suite
from ...reporter.choice import Choice
from ...reporter.conclusion import conclude
from ...reporter.report import Report
from ...reporter.results import Result, Row, Trace, members_of
from ...reporter.run import perform
from ...vectors.model import Case
from ...vectors.rules import Rule, rules_for
from ...vectors.verdicts import StatedVerdicts
from .manifest import SETTINGS, Contradiction
from .reading import Bundle
from .stored import (
    ANSWERS,
    PROCESSES,
    STDERR,
    StoredAttempt,
    StoredCase,
    StoredImplementation,
    StoredRun,
    StoredSuite,
    standard_errors,
)

_UNASKED = Fault("not_run", "the bundle has no answer to it")
_Asked = tuple[str, str | None]
"""A vector's id and, for a consumer, the producer whose output it was given."""


class _RecordedSuite(Suite):
    def __init__(self, bundle: Bundle, stored: StoredSuite, comparators: Table[Any]) -> None:
        super().__init__(
            stored.name, [rule.rule(comparators) for rule in stored.match], stored.settled
        )
        self.settled, self.reject_codes = stored.own_settled, stored.reject_codes
        self.handover = stored.handover
        self.left_out = others = stored.left_out
        if others:
            words = frozenset(others.verdicts), frozenset(others.accepting_verdicts)
            self.verdicts = StatedVerdicts(*words)
        self._bundle, self._path, self.source = bundle, stored.cases, stored.source
        self._version, self._description = stored.version, stored.description
        self._requirements = stored.requirements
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

    @property
    def requirements(self) -> dict[str, str]:
        return self._requirements

    def batches(self) -> Iterator[list[Case]]:
        for records in self._bundle.records(self._path, StoredCase):
            cases = [record.case() for record in records]
            yield self.handover.applied(cases) if self.handover else cases


def _processes(bundle: Bundle, folder: str) -> list[ProcessRecord]:
    path = f"{folder}/{PROCESSES}"
    processes = [process for some in bundle.records(path, ProcessRecord) for process in some]
    if any(process.number != number for number, process in enumerate(processes, 1)):
        raise Contradiction(f"{path} does not number its processes in order")
    if bundle.read(f"{folder}/{STDERR}") != b"".join(standard_errors(processes)):
        raise Contradiction(f"{folder}/{STDERR} is not what {PROCESSES} says was printed")
    return processes


class _Recorded(Connection):
    """An implementation whose answers come from a bundle.

    With `partial`, an answer may be missing or left over, as after --fail-fast.
    """

    def __init__(
        self, bundle: Bundle, stored: StoredImplementation, limits: Limits, partial: bool
    ) -> None:
        super().__init__(stored.name, read_spec(stored.spec, SETTINGS), limits)
        self.path, self._partial = f"{stored.raw}/{ANSWERS}", partial
        self.processes, self.program = _processes(bundle, stored.raw), stored.program
        bundle.open(self.path).close()  # It belongs to the run even if nothing is asked.
        attempts = itertools.chain.from_iterable(bundle.records(self.path, StoredAttempt))
        tries = itertools.groupby(
            map(self._checked, attempts), lambda each: (each.vector, each.request)
        )
        self._unread = ([*some][-1] for _, some in tries)
        """For each vector, the last attempt, which decides."""
        self._read_ahead: dict[_Asked, StoredAttempt] = {}
        self.traces: dict[_Asked, Trace] | None = None

    def _checked(self, stored: StoredAttempt) -> StoredAttempt:
        fault, number = None, stored.process
        replied = stored.reply is not None or stored.reply_base64 is not None
        if number is None:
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
        return stored

    def exchange(self, batches: Iterator[Exchange], last: bool) -> Iterator[Exchange]:
        for questions, _, answers in batches:
            vectors = [(q.case.id if q.case else "", q.producer) for q in questions]
            attempts = answers.attempts = [self._attempt_at(vector) for vector in vectors]
            # A reply without an exit status is a line of the protocol. Those decode in one step.
            lines = [
                a.reply
                for a in attempts
                if a.reply and not (a.fault or a.passed) and a.exit_status is None
            ]
            plain = decode_answers(lines, self.limits) if len(lines) == len(attempts) else None
            if plain and [answer.id for answer in plain] == [a.request for a in attempts]:
                answers.observations += plain
            else:
                answers.observations += map(self.decode, questions, attempts)
            if self.traces is not None:
                self.traces.update(
                    zip(vectors, map(self._trace, answers.observations, attempts), strict=True)
                )
            yield Exchange(questions, [], answers)

    def _attempt_at(self, asked: _Asked) -> Attempt:
        vector, stored = asked[0], self._read_ahead.pop(asked, None)
        while not stored and (found := next(self._unread, None)):
            if (key := (found.vector, found.producer)) == asked:
                stored = found
            elif self._read_ahead.setdefault(key, found) is not found:
                raise Contradiction(f'{self.path} answers "{found.vector}" more than once')
        if not (stored or self._partial):
            raise Contradiction(f'{self.path} has no answer to "{vector}"')
        return stored.attempt() if stored else Attempt(0, None, fault=_UNASKED)

    def read_again(self, exchange: Exchange) -> None:
        """Its replies were blanked before they were stored."""

    def decode(self, question: Question, attempt: Attempt) -> Observation:
        if attempt.fault and attempt.fault.kind == "crash" and attempt.process:
            return with_ending(attempt.fault, self.processes[attempt.process - 1].exit_status)
        return super().decode(question, attempt)

    def close(self) -> None:
        left_over = itertools.chain(self._read_ahead.values(), self._unread)
        for stored in () if self._partial else left_over:
            raise Contradiction(
                f'{self.path} answers "{stored.vector}", which the run does not ask'
            )

    def _trace(self, seen: Observation, attempt: Attempt) -> Trace:
        if isinstance(seen, Answer):
            output = seen.output
            if isinstance(output, Unreadable):
                output = {"unreadable": output.why if output.printed is None else output.printed}
            return Trace(seen.verdict, [] if output is UNSET else [output], attempt.exit_status)
        kind, status = seen.kind if isinstance(seen, Fault) else None, attempt.exit_status
        if kind == "crash" and attempt.process:
            status = self.processes[attempt.process - 1].exit_status
        return Trace(None, [], status, kind == "timeout")

    @property
    def ending(self) -> dict[str, Any]:
        ended = self.processes if self.spec.keeps_running else []
        statuses = {p.exit_status for p in ended if p.ending == "finished" or p.start_fault}
        hung = any(p.timed_out and (p.incidents or p.start_fault) for p in ended)
        return {"exit_statuses": sorted(filter(None, statuses)), "timed_out": hung}


def judge_run(
    bundle: Bundle, stored: StoredRun, comparators: Table[Any], is_ours: bool, traces: bool
) -> Report:
    """Another release may have skipped vectors that this one would send.

    With `traces`, each result also says what was answered, as `compare` needs.
    """
    stored.limits.make_room()
    settings = stored.settings
    suites = {each.name: _RecordedSuite(bundle, each, comparators) for each in stored.suites}
    rounds = [
        [_Recorded(bundle, each, stored.limits, not is_ours) for each in some]
        for some in _earlier_rounds(stored)
    ]
    is_partial = settings.fail_fast or not is_ours
    last = {i.name: _Recorded(bundle, i, stored.limits, is_partial) for i in stored.implementations}
    for recorded in last.values() if traces else ():
        recorded.traces = None if recorded.name == settings.selection.reference else {}

    def add_evidence(row: Row, cases: Sequence[Case], results: list[Result]) -> None:
        name, rules = row.implementation, suites[row.suite].rules
        *first, second = [name] if name in last else members_of(name)
        recorded, producer = last[second], first[0] if first else None
        for result in results:
            is_producers = producer and (result.observed or {}).get("error") == "producer"
            path = last[producer].path if producer and is_producers else recorded.path
            result.raw = None if result.status in ("pass", "skip") else path
        if recorded.traces is not None and len(results) == len(cases):
            for case, result in zip(cases, results, strict=True):
                trace = recorded.traces.pop((case.id, producer), None) or Trace()
                result.trace = structs.replace(trace, meaning=_meaning(case, rules))

    rounds.append(list(last.values()))
    report = perform(settings, list(suites.values()), rounds, Choice(settings), True, add_evidence)
    report.endings = {name: recorded.ending for name, recorded in last.items()}
    return conclude(report)


def _meaning(case: Case, rules: list[Rule]) -> str:
    """The match rules are part of what a vector means only if it expects an output."""
    own = rules_for(case.operation, rules) if case.expected and case.expected.outputs else []
    meaning = [case.meaning(), [rule._replace(operation=None).meaning() for rule in own]]
    return hashlib.sha256(canonical(meaning)).hexdigest()[:32]


def _earlier_rounds(stored: StoredRun) -> list[list[StoredImplementation]]:
    """Each round must be there, with the same implementations, and with files of its own."""
    rounds = [*stored.earlier_rounds, stored.implementations]
    tested = [[(each.name, each.spec) for each in some] for some in rounds]
    folders = [each.raw for some in rounds for each in some]
    is_whole = len(rounds) == tested.count(tested[-1]) == stored.settings.selection.repeat
    if not is_whole or (stored.earlier_rounds and len(set(folders)) < len(folders)):
        raise Contradiction(f"{SETTINGS} does not hold each round of --repeat just once")
    return stored.earlier_rounds
