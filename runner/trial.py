"""Running chosen cases as a whole run would: for `explain`, `doctor` and the pytest plugin."""

from collections.abc import Generator
from typing import NamedTuple

from ..adapters.model import Answers, Attempt, Observation, Request
from ..adapters.subject import Subject
from ..reconstruct.suite import Suite
from ..reporter.feed import Watcher
from ..reporter.judge.classify import Skip, Terms
from ..reporter.report import Result, Row
from ..reporter.session import Run
from ..reporter.settings import Settings
from ..vectors.model import Case


class Judged(NamedTuple):
    case: Case
    seen: Observation | Skip
    result: Result


def judge_cases(
    run: Run, subject: Subject, terms: Terms, row: Row, cases: list[Case], last: bool
) -> Generator[Judged]:
    """`run` must be a complete one, which keeps a result for each pass."""
    for batch, seen in run.feeder.observe(iter([(cases, range(len(cases)))]), subject, terms, last):
        yield from map(Judged, batch.cases, seen, run.judge(batch, seen, terms, row))


class Trial(Watcher):
    """One case under one implementation, with all that passed between them."""

    def __init__(
        self, settings: Settings, suite: Suite, subject: Subject, case: Case, last: bool
    ) -> None:
        self.request: Request | None = None
        self.attempts: list[Attempt] = []
        run = Run(settings, watchers=[self])
        self.terms = run.terms(suite, subject)
        row = Row(suite.name, subject.name)
        [(_, self.seen, self.result)] = judge_cases(run, subject, self.terms, row, [case], last)

    def answered(
        self, subject: Subject, cases: list[Case], requests: list[Request], answers: Answers
    ) -> None:
        self.request, self.attempts = requests[0] if requests else None, answers.attempts
