"""Asking a trusted implementation what a suite should expect."""

from msgspec import UNSET

from ...adapters.model import Fault, Observation
from ...base.errors import VecrunError
from ...reporter.asking import unjudged_answers
from ...reporter.judge.judging import Skip
from ...reporter.lane import Lane
from ...reporter.reference import as_expectation
from ...reporter.run import Run
from ...vectors.model import Case, Expected


class Recording:
    """The expectations to write, and the reasons why other vectors get none, each by its id."""

    def __init__(self) -> None:
        self.expectations: dict[str, Expected] = {}
        self.faults: dict[str, str] = {}
        self.left: dict[str, str] = {}
        self.confirmed = 0
        self.asked_all = True

    def ask(self, run: Run, update: bool) -> None:
        """`update` also asks the vectors that have an expectation already."""
        [connection] = run.connections
        for suite in run.suites:
            lane = run.lane(suite, connection)
            wanted = (self._wanted(cases, update) for cases in run.choice.batches(suite))
            for case, observation in unjudged_answers(lane, wanted):
                self._take(case, observation, lane)
        errors = run.finish().run_errors
        if connection.presence == "absent":
            why = connection.processes[0].start_fault
            raise VecrunError(f'implementation "{connection.name}" is not installed: {why}')
        if errors:
            raise VecrunError(str(errors[0]))

    def _wanted(self, cases: list[Case], update: bool) -> list[Case]:
        self.asked_all &= update or not any(case.expected for case in cases)
        return [case for case in cases if not case.skip and (update or not case.expected)]

    def _take(self, case: Case, observation: Observation | Skip, lane: Lane) -> None:
        if case.expected is not UNSET:
            result = lane.excused(case, observation)
            if result.status == "pass":
                self.confirmed += 1
                return
            if result.gap:
                self.left[case.id] = f'its answer is the known gap "{result.gap}"'
                return
            if result.status == "fail" and (not result.pin or "error" in (result.observed or {})):
                self.faults[case.id] = result.reason or ""
                return
        found = as_expectation(observation, lane.rules.accepts)
        if isinstance(found, Expected):
            self.expectations[case.id] = found
        elif isinstance(found, Fault):
            self.faults[case.id] = f"{found.kind}: {found.message}"
        else:
            self.left[case.id] = f"skipped: {found.reason}"
