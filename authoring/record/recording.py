"""Asking a trusted implementation what a suite should expect."""

from collections.abc import Sequence

from msgspec import UNSET, structs

from ...adapters.model import Fault, Observation
from ...adapters.subject import Subject
from ...base.errors import VecrunError
from ...reconstruct.suite import Suite
from ...reporter.judge.classify import Skip, Terms, classify
from ...reporter.reference import as_expectation
from ...reporter.selection import Filter
from ...reporter.session import Run
from ...reporter.settings import Settings
from ...vectors.model import Case, Expected


class Recording:
    """By vector id: what to write, and why nothing is written for the others that were asked."""

    def __init__(self, settings: Settings, subject: Subject, update: bool) -> None:
        selection = structs.replace(settings.selection, reference=subject.name)
        self._run = Run(structs.replace(settings, selection=selection))
        self._filter, self._subject, self._update = Filter(selection), subject, update
        self.expectations: dict[str, Expected] = {}
        self.faults: dict[str, str] = {}
        self.left: dict[str, str] = {}
        self.confirmed = 0

    def ask(self, suites: Sequence[Suite]) -> None:
        subject = self._subject
        try:
            for suite in suites:
                self._ask(suite)
            subject.close()
        finally:
            subject.stop()
        if subject.presence == "absent":
            why = subject.processes[0].start_fault
            raise VecrunError(f'implementation "{subject.name}" is not installed: {why}')
        if errors := [*subject.errors(), *self._filter.errors()]:
            raise VecrunError(errors[0])

    def _ask(self, suite: Suite) -> None:
        terms = self._run.terms(suite, self._subject)
        wanted = (
            [
                c
                for c in self._filter.apply(cases)
                if not c.skip and (self._update or not c.expected)
            ]
            for cases in suite.batches()
        )
        selected = ((cases, range(len(cases))) for cases in wanted)
        for batch, seen in self._run.feeder.observe(selected, self._subject, terms, last=False):
            for case, observation in zip(batch.cases, seen, strict=True):
                self._take(case, observation, terms)

    def _take(self, case: Case, observation: Observation | Skip, terms: Terms) -> None:
        if case.expected is not UNSET:
            result = classify(case, observation, terms)
            if result is None or result.status == "pass":
                self.confirmed += 1
                return
            if result.gap:
                self.left[case.id] = f'its answer is the known gap "{result.gap}"'
                return
            if result.observed and "error" in result.observed:
                self.faults[case.id] = result.reason or ""
                return
        found = as_expectation(observation)
        if isinstance(found, Expected):
            self.expectations[case.id] = found
        elif isinstance(found, Fault):
            self.faults[case.id] = f"{found.kind}: {found.message}"
        else:
            self.left[case.id] = f"skipped: {found.reason}"
