"""Asking a trusted implementation what a suite should expect."""

from msgspec import UNSET

from ...adapters.model import Fault, Observation
from ...base.errors import VecrunError
from ...reporter.judge.classify import Skip
from ...reporter.lane import Lane
from ...reporter.reference import as_expectation
from ...reporter.session import Session
from ...vectors.model import Case, Expected


class Recording:
    """The expectations to write, and the reasons why other vectors get none, each by its id."""

    def __init__(self) -> None:
        self.expectations: dict[str, Expected] = {}
        self.faults: dict[str, str] = {}
        self.left: dict[str, str] = {}
        self.confirmed = 0
        self.asked_all = True

    def ask(self, session: Session, update: bool) -> None:
        """`update` also asks the vectors that have an expectation already."""
        [subject] = session.subjects
        for suite in session.suites:
            lane = session.lane(suite, subject)
            wanted = (self._wanted(cases, update) for cases in session.selected(suite))
            for exchange in session.ask(lane, wanted, unexpected=lambda _: None):
                for case, observation in zip(exchange.cases, exchange.seen, strict=True):
                    self._take(case, observation, lane)
        errors = session.finish().run_errors
        if subject.presence == "absent":
            why = subject.processes[0].start_fault
            raise VecrunError(f'implementation "{subject.name}" is not installed: {why}')
        if errors:
            raise VecrunError(str(errors[0]))

    def _wanted(self, cases: list[Case], update: bool) -> list[Case]:
        self.asked_all &= update or not any(case.expected for case in cases)
        return [case for case in cases if not case.skip and (update or not case.expected)]

    def _take(self, case: Case, observation: Observation | Skip, lane: Lane) -> None:
        if case.expected is not UNSET:
            [result] = lane.classify([case], [observation])
            if result is None or result.status == "pass":
                self.confirmed += 1
                return
            if result.gap:
                self.left[case.id] = f'its answer is the known gap "{result.gap}"'
                return
            if result.status == "fail" and (not result.pin or "error" in (result.observed or {})):
                self.faults[case.id] = result.reason or ""
                return
        found = as_expectation(observation, lane.terms.accepts)
        if isinstance(found, Expected):
            self.expectations[case.id] = found
        elif isinstance(found, Fault):
            self.faults[case.id] = f"{found.kind}: {found.message}"
        else:
            self.left[case.id] = f"skipped: {found.reason}"
