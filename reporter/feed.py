"""Feeding cases to an implementation, in batches, but for those that are not to be sent."""

import contextlib
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import UNSET

from ..adapters.model import Answers, Fault, Observation, Request
from ..adapters.subject import Subject
from ..vectors.model import Case
from .judge.classify import Skip, Terms, expectation, skip_before_asking
from .reference import Referenced
from .report import Row
from .settings import Settings

STOPPED = Fault("not_run", "the run stopped at its first failure (--fail-fast)")
_HASTY_BATCH = 16  # a failure is seen only when its whole batch is answered


class Watcher:
    """Told of a run as it goes: for evidence, progress and the pytest plugin."""

    def answered(
        self, subject: Subject, cases: list[Case], requests: list[Request], answers: Answers
    ) -> None:
        """One case, one request and one observation belong together. Skipped cases are not here."""

    def judged(self, row: Row) -> None:
        """The row's counts have grown."""


class Batch(NamedTuple):
    cases: list[Case]
    positions: Sequence[int]
    settled: dict[int, Observation | Skip]
    """By index: the cases that are not sent."""
    requests: list[Request]

    @property
    def asked(self) -> list[Case]:
        if not self.settled:
            return self.cases
        return [case for index, case in enumerate(self.cases) if index not in self.settled]


def takes(subject: Subject, suite: str) -> bool:
    return subject.spec.suites is None or suite in subject.spec.suites


class Feeder:
    def __init__(self, settings: Settings, watchers: Sequence[Watcher]) -> None:
        self._settings, self._watchers = settings, watchers
        self._requests: dict[str, int] = {}
        self.stopped = False
        """Once set, nothing more is sent."""

    def observe(
        self,
        selected: Iterator[tuple[list[Case], Sequence[int]]],
        subject: Subject,
        terms: Terms,
        last: bool,
    ) -> Iterator[tuple[Batch, Sequence[Observation | Skip]]]:
        """Ask the implementation. A batch comes back with something to classify for each case."""

        most = _HASTY_BATCH if self._settings.fail_fast else sys.maxsize

        def batches() -> Iterator[tuple[Batch, list[Request]]]:
            for cases, positions in selected:
                start = 0
                while start < len(cases):
                    end = start + (len(cases) if self.stopped else min(subject.batch_size(), most))
                    batch = self._batch(cases[start:end], positions[start:end], terms)
                    yield batch, batch.requests
                    start = end

        with contextlib.closing(subject.feed(batches(), last, self._settings.fail_fast)) as fed:
            for batch, answers in fed:
                for watcher in self._watchers:
                    watcher.answered(subject, batch.asked, batch.requests, answers)
                if not batch.settled:
                    yield batch, answers.observations
                    continue
                given = iter(answers.observations)
                yield batch, [batch.settled.get(i) or next(given) for i in range(len(batch.cases))]

    def _batch(self, cases: list[Case], positions: Sequence[int], terms: Terms) -> Batch:
        suite, settled = terms.suite, dict[int, Observation | Skip]()
        any_may = (
            terms.absent or terms.spec.verdicts is not None or terms.greeting.verdicts is not None
        )
        for index, case in enumerate(cases):
            if any_may or self.stopped or case.skip or case.requires or case.expected is UNSET:
                outcome = skip_before_asking(case, terms) or self._instead_of_asking(case, terms)
                if outcome:
                    settled[index] = outcome
        first = self._requests.get(terms.implementation, 0) + 1
        self._requests[terms.implementation] = first + len(cases) - 1
        requests = [
            Request(number, suite.name, UNSET, case.given, case.input)
            if type(case.input) is bytes
            else Request(number, suite.name, case.input, case.given)
            for number, case in enumerate(cases, first)
            if not settled or number - first not in settled
        ]
        return Batch(cases, positions, settled, requests)

    def _instead_of_asking(self, case: Case, terms: Terms) -> Observation | None:
        if self.stopped:
            return STOPPED
        if case.expected is UNSET and terms.implementation != self._settings.selection.reference:
            if isinstance(terms.suite, Referenced):
                return terms.suite.unanswered[case.id]
            expectation(case)
        return None
