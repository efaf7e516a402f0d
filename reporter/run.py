"""A run, from top to bottom: choose the cases, ask, judge, and enter the results in a report.

Each step is a function over an iterator, so a suite of any size streams through. `explain`,
`doctor`, `record` and pytest use the steps that they need.
"""

import itertools
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Self

from msgspec import structs

from ..adapters.connection import Connection
from ..adapters.model import Fault
from ..reconstruct.suite import Suite
from ..vectors.model import Case
from .asking import Answered, Batches, Seen, answers, unjudged_answers
from .choice import Choice
from .finishing import complete
from .judge.carrying import PassAllowance, carry_vector
from .judge.judging import Skip, result_of
from .judge.steadiness import over_rounds
from .lane import Lane
from .reference import Reference
from .report import Report, Timing
from .results import Result, Row
from .roster import Roster
from .rounds import in_order_of_round, include_remarks
from .settings import Settings

Watcher = Callable[[Row, Sequence[Case], list[Result]], None]
"""Is shown each batch of results before the report takes them."""
_STOPPED = Fault("not_run", "the run stopped at its first failure (--fail-fast)")


def perform(
    settings: Settings,
    suites: Sequence[Suite],
    rounds: Sequence[Sequence[Connection]],
    choice: Choice,
    keeps_passes: bool = True,
    watcher: Watcher | None = None,
) -> Report:
    """Ask every implementation every vector. Raises VecrunError where a suite proves broken.

    `rounds` has the connections of each round of `--repeat`, and an ordinary run has just one. The
    suites' own order comes last, so that its results can be entered as they arrive.
    """
    earlier: list[Report] = []
    for number, connections in enumerate(rounds[:-1], 1):
        to_the_end = structs.replace(settings, fail_fast=False)
        with Run(to_the_end, in_order_of_round(number, suites), connections, choice) as run:
            run.keeps_passes, run.watcher = False, watcher
            earlier.append(run.ask_all(number))
    with Run(settings, suites, rounds[-1], choice, earlier) as run:
        run.keeps_passes, run.watcher = keeps_passes, watcher
        report = run.ask_all()
    if earlier:
        include_remarks(report, earlier)
    return report


class Judged(NamedTuple):
    """A batch of cases. `results` lacks the passes, unless the run keeps them."""

    cases: Sequence[Case]
    seen: Sequence[Seen]
    results: list[Result]


class Run:
    """Fills one report. Leaving its `with` block stops every process that it started.

    `earlier` has the reports of the rounds that `--repeat` made before this one.
    """

    def __init__(
        self,
        settings: Settings,
        suites: Sequence[Suite],
        connections: Sequence[Connection],
        choice: Choice | None = None,
        earlier: Sequence[Report] = (),
    ) -> None:
        self.settings, self.suites, self.connections = settings, suites, connections
        self.choice, self.report = choice or Choice(settings, False), Report.under(settings)
        self.roster = Roster(settings, suites, connections, self.choice)
        self.keeps_passes = True
        self.watcher: Watcher | None = None
        self._earlier = [{(r.implementation, r.id): r for r in each.results} for each in earlier]
        self._rows: set[tuple[str, str]] = set()
        self._positions: dict[str, int] = {}
        self._passes = PassAllowance()
        self._first_lanes: dict[tuple[str, object], Lane] = {}
        """By suite and operation, the lane whose passes carry their vectors."""
        self._reference: Reference | None = None
        self._has_stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self.connections:
            connection.stop()

    def ask_all(self, round: int = 0) -> Report:
        for suite in self.suites:
            self.roster.require_roles(suite)
        self.roster.require_named_pairs()
        for number, suite in enumerate(self.suites):
            reference = self._reference = self._reference_on(suite)
            for connection in self.roster.judged_on(suite):
                last = not any(connection.spec.takes(s.name) for s in self.suites[number + 1 :])
                lane, batches = self._chosen(suite, connection, round)
                if reference:
                    batches = map(reference.with_expectations, batches)
                seen = answers(lane, batches, last, reference and reference.in_place_of_answer)
                if self.settings.fail_fast:
                    seen = self._until_a_failure(lane, seen)
                deque(self.judged(lane, seen), maxlen=0)
        return self.finish()

    def _chosen(self, suite: Suite, connection: Connection, round: int) -> tuple[Lane, Batches]:
        """The lane, and the cases that the filters and the shard leave it, in the round's order."""
        taken = self.roster.taken_by(suite, connection, self.choice.batches(suite))
        first = list(itertools.islice(taken, 1))  # It loads while the process starts.
        lane = self.lane(suite, connection)
        batches = self._in_shard(itertools.chain(first, taken), lane.row)
        if cast := self.roster.cast(suite):
            batches = cast.in_turn(connection.name, batches)
        if round:
            batches = [in_order_of_round(round, [*itertools.chain(*batches)])]
        return lane, batches

    def lane(self, suite: Suite, connection: Connection) -> Lane:
        """The lane, which from now on has a row in the report."""
        lane, key = self.roster.lane(suite, connection), (suite.name, connection.name)
        if key not in self._rows and connection.name != self.settings.selection.reference:
            self._rows.add(key)
            self.report.rows.append(lane.row)
        return lane

    def _in_shard(self, batches: Batches, row: Row) -> Iterator[list[Case]]:
        shard = self.settings.selection.shard
        for cases in batches:
            first, row.selected = row.selected, row.selected + len(cases)
            if shard:
                held = {n: case for n, case in enumerate(cases, first) if shard.holds(case.id)}
                self._positions |= {case.id: position for position, case in held.items()}
                cases = list(held.values())
            yield cases

    def _reference_on(self, suite: Suite) -> Reference | None:
        """What the reference, if there is one, says to the cases that expect nothing."""
        name = self.settings.selection.reference
        for connection in (
            c for c in self.connections if c.name == name and c.spec.takes(suite.name)
        ):
            lane = self.lane(suite, connection)
            batches = self._in_shard(self.choice.batches(suite), lane.row)
            open_cases = ([case for case in cases if not case.expected] for cases in batches)
            return Reference([*unjudged_answers(lane, open_cases)], lane.rules)
        return None

    def _until_a_failure(self, lane: Lane, batches: Iterator[Answered]) -> Iterator[Answered]:
        """Answers that come after the first failure are set aside, so `--jobs` changes nothing."""
        if self._has_stopped:
            lane.connection.abandon()
        for cases, seen in batches:
            for index, (case, each) in enumerate(zip(cases, seen, strict=True)):
                if self._has_stopped:
                    seen[index] = each if isinstance(each, Skip) else _STOPPED
                elif self._fails(lane, case, each):
                    self._has_stopped = True
                    lane.connection.abandon()
            yield Answered(cases, seen)

    def _fails(self, lane: Lane, case: Case, seen: Seen) -> bool:
        result = self._over_rounds(lane, case, lane.excused(case, seen))
        return result is not None and result.status == "fail"

    def _over_rounds(self, lane: Lane, case: Case, last: Result | None) -> Result | None:
        earlier = [results.get((lane.row.implementation, case.id)) for results in self._earlier]
        return over_rounds(case, [*earlier, last], lane.gaps, self.settings.today)

    def judged(self, lane: Lane, batches: Iterator[Answered]) -> Iterator[Judged]:
        """Judge the answers and enter them in the report, a batch at a time."""
        row, began = lane.row, time.monotonic()
        for cases, observations in batches:
            seconds, skipped = time.monotonic() - began, row.counts.skip
            results = self._results(lane, cases, observations)
            if self.watcher:
                self.watcher(row, cases, results)
            self.report.enter(row, results, other_passes=len(cases) - len(results))
            row.count_by_requirement(cases, results)
            timing = Timing(len(cases), row.counts.skip - skipped, seconds)
            self.report.timings.setdefault((row.suite, row.implementation), []).append(timing)
            yield Judged(cases, observations, results)
            began = time.monotonic()

    def judge_one(
        self, suite: Suite, connection: Connection, case: Case, last: bool = False
    ) -> Result:
        lane = self.lane(suite, connection)
        [(_, _, [result])] = self.judged(lane, answers(lane, [[case]], last))
        return result

    def _results(self, lane: Lane, cases: Sequence[Case], seen: Sequence[Seen]) -> list[Result]:
        lane.watch_for_accepts(cases, seen)
        found = lane.results(cases, seen)
        if self._earlier:
            found = [self._over_rounds(lane, *pair) for pair in zip(cases, found, strict=True)]
        results: list[Result] = []
        is_plain = not (self.keeps_passes or lane.gaps.gaps or self._positions or any(found))
        for case, result in () if is_plain else zip(cases, found, strict=True):
            if lane.gaps.gaps:
                self.report.stale_gaps += lane.gaps.stale(case.id, result)
            position = self._positions.pop(case.id, None)
            is_first = self._first_lanes.setdefault((lane.suite.name, case.operation), lane) is lane
            if self.keeps_passes or (result and result.status != "pass"):
                results.append(result := result or result_of(case, "pass", lane.rules))
                # Only a report file shows the vector behind a skip.
                if result.status != "pass" and (self.keeps_passes or result.status != "skip"):
                    carry_vector(case, result)
                elif result.status == "pass" and is_first:
                    self._passes.carry(case, result)
                result.position = position
                if self._reference:
                    self._reference.name_in(result)
        return results

    def finish(self, gently: bool = True) -> Report:
        """End the processes, in good order if `gently`, and complete the report."""
        with self:
            for connection in self.connections if gently else ():
                connection.close()
        complete(self.report, self.roster)
        return self.report
