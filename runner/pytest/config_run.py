"""One config's vectors in one pytest process, and the sum of what several processes saw."""

import json
from collections.abc import Generator, Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct, field, structs

from ...adapters.pool import Pool
from ...reconstruct.suite import FileSuite
from ...reporter.conclude import conclude, is_conclusion
from ...reporter.feed import takes
from ...reporter.gaps.book import StaleGap
from ...reporter.judge.classify import Terms
from ...reporter.report import STATUSES, Report, Result, Row
from ...reporter.selection import Selection, Shard
from ...reporter.session import Run
from ...vectors.model import Case
from ..console import describe
from ..plan import Options, Plan
from ..project import Project
from ..trial import Judged, judge_cases


class Task(NamedTuple):
    subject: Pool
    suite: FileSuite
    case: Case


class Tally(Struct):
    """What one process knows of a run, beyond the results of its items."""

    errors: list[str] = field(default_factory=list[str])
    notes: list[str] = field(default_factory=list[str])
    rows: list[Row] = field(default_factory=list[Row])
    stale_gaps: list[StaleGap] = field(default_factory=list[StaleGap])
    absent: list[str] = field(default_factory=list[str])
    strict: bool = False
    error_stderr: dict[str, str] = field(default_factory=dict[str, str])
    unannounced: list[Result] = field(default_factory=list[Result])

    def encode(self) -> str:
        """ASCII, because xdist cannot carry a lone surrogate."""
        return json.dumps(msgspec.to_builtins(self))

    @staticmethod
    def decode(text: str) -> "Tally":
        return msgspec.convert(json.loads(text), Tally)


def add_up(tallies: list[Tally], ran: bool) -> Report:
    """The run as a whole. One that was never meant to run, or was cut short, is not concluded."""
    report = Report(strict=any(tally.strict for tally in tallies))
    report.errors = list(dict.fromkeys(error for tally in tallies for error in tally.errors))
    report.notes = list(dict.fromkeys(note for tally in tallies for note in tally.notes))
    rows: dict[tuple[str, str], Row] = {}
    for tally in tallies:
        report.stale_gaps += tally.stale_gaps
        report.error_stderr |= tally.error_stderr
        report.runtime_context.verifiers_absent += tally.absent
        for row in tally.rows:
            key = row.suite, row.implementation
            for status in STATUSES:
                rows.setdefault(key, Row(*key)).counts.add(status, row.counts.of(status))
    report.rows = list(rows.values())
    if ran:
        conclude(report, (result for tally in tallies for result in tally.unannounced))
    return report


class ConfigRun:
    """No fault escapes it: each is kept as an error of the run."""

    def __init__(self, config: Path, jobs: int | None) -> None:
        self.tasks: list[Task] = []
        self._errors: list[str] = []
        self._cases: dict[str, list[Case]] = {}
        self._lanes: dict[tuple[str, str], tuple[Terms, Row]] = {}
        self._feeds: dict[str, Generator[Judged]] = {}
        self._judged: dict[tuple[str, str], Judged] = {}
        try:
            self._plan = plan = Plan(Project(config), Options(jobs=jobs))
            for suite in plan.suites:
                suite.preload()
                self._cases[suite.name] = list(suite.cases())
        except Exception as error:
            self._errors.append(describe(error))
            return
        self.tasks = [
            Task(subject, suite, case)
            for suite in plan.suites
            for subject in plan.subjects
            if takes(subject, suite.name)
            for case in self._cases[suite.name]
        ]

    @cached_property
    def _run(self) -> Run:
        # As a shard, it leaves to `add_up` what only the whole run can tell.
        return Run(structs.replace(self._plan.settings, selection=Selection(shard=Shard(1, 1))))

    def queue(self, tasks: Iterable[Task]) -> None:
        """Say which tasks will be asked for, so that they share batches."""
        chosen: dict[Pool, dict[FileSuite, list[Case]]] = {}
        for subject, suite, case in tasks:
            chosen.setdefault(subject, {}).setdefault(suite, []).append(case)
        for subject, suites in chosen.items():
            self._feeds[subject.name] = self._feed(subject, suites, whole=True)

    def _feed(
        self, subject: Pool, suites: dict[FileSuite, list[Case]], whole: bool
    ) -> Generator[Judged]:
        # Every suite, selected or not: only then is it plain which gaps match nothing.
        for suite in self._plan.suites:
            key = suite.name, subject.name
            if key not in self._lanes and takes(subject, suite.name):
                self._lanes[key] = terms, row = self._run.terms(suite, subject), Row(*key)
                terms.gaps.see(self._cases[suite.name])
                self._run.report.rows.append(row)
        for number, (suite, cases) in enumerate(suites.items(), 1):
            terms, row = self._lanes[suite.name, subject.name]
            last = whole and number == len(suites)
            yield from judge_cases(self._run, subject, terms, row, cases, last)

    def judge(self, task: Task) -> Judged | None:
        """None where an error of the run came first."""
        name = task.subject.name
        feed = self._feeds.get(name) or self._feed(task.subject, {task.suite: [task.case]}, False)
        try:
            while (name, task.case.id) not in self._judged and (judged := next(feed, None)):
                self._judged[name, judged.case.id] = judged
        except Exception as error:
            self._errors.append(describe(error))
        return self._judged.get((name, task.case.id))

    def finish(self, gently: bool) -> Tally:
        """End every process: in good order if `gently`, so that late misbehaviour shows."""
        if not self.tasks:
            return Tally(self._errors)
        subjects = self._plan.subjects
        try:
            for subject in subjects if gently else ():
                subject.close()
        except Exception as error:
            self._errors.append(describe(error))
        finally:
            for subject in subjects:
                subject.stop()
        report = self._run.finish(self._plan.suites, subjects)
        return Tally(
            self._errors + [error for error in report.errors if not is_conclusion(error)],
            self._plan.notes + report.notes,
            report.rows,
            report.stale_gaps,
            report.runtime_context.verifiers_absent,
            report.strict,
            report.error_stderr,
            [
                Result(result.id, result.implementation, result.status, result.suite)
                for _, _, result in self._judged.values()
                if result.unannounced
            ],
        )
