"""A run, from top to bottom: choose the cases, ask, judge, and enter the results in a report.

Each step is a function over an iterator, so a suite of any size streams through. `explain`,
`doctor`, `record` and pytest use the steps that they need.
"""

import hashlib
import itertools
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Self, TypeVar

from msgspec import UNSET, structs

from ..adapters.connection import Connection
from ..adapters.model import Fault, Observation, Question
from ..base.errors import RunError, VecrunError
from ..reconstruct.suite import Suite
from ..vectors.model import Case
from .casting import Cast
from .choice import Choice
from .judge.carrying import OutputAllowance, PassAllowance, carry_vector
from .judge.judging import Skip, expectation, result_of
from .judge.steadiness import over_rounds
from .lane import Lane
from .merge import joined_printed
from .pairs import Pair, PairLane
from .part import Share
from .reference import Reference
from .report import Printed, Report, RuntimeContext, Timing, Tried
from .results import Requirement, Result, Row, members_of
from .settings import Settings

T = TypeVar("T")
Batches = Iterable[list[Case]]
Seen = Observation | Skip
StandIn = Callable[[Case], Observation | None]
"""For a case that expects nothing: what stands for its answer, or None to ask it all the same."""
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
        with Run(to_the_end, _in_order_of_round(number, suites), connections, choice) as run:
            run.keeps_passes, run.watcher = False, watcher
            earlier.append(run.ask_all(number))
    with Run(settings, suites, rounds[-1], choice, earlier) as run:
        run.keeps_passes, run.watcher = keeps_passes, watcher
        report = run.ask_all()
    if earlier:
        _include_remarks(report, earlier)
    return report


class Answered(NamedTuple):
    """A batch of cases, each with its observation, or with the reason why it was not sent."""

    cases: list[Case]
    seen: list[Seen]


def answers(
    lane: Lane, batches: Batches, last: bool = False, stand_in: StandIn | None = None
) -> Iterator[Answered]:
    """Ask the implementation. Without `stand_in`, a case that expects nothing is an error."""
    connection, waiting, unsent = lane.connection, list[Case](), dict[str, Seen]()

    def questions_of(cases: list[Case]) -> list[Question]:
        waiting.extend(cases)
        reasons = lane.unsent(cases)
        for case in [case for case in cases if case.expected is UNSET and case.id not in reasons]:
            if not stand_in:
                expectation(case)  # This raises the error.
            elif instead := stand_in(case):
                reasons[case.id] = instead
        unsent.update(reasons)
        return lane.questions([c for c in cases if c.id not in reasons] if reasons else cases)

    questions = itertools.chain.from_iterable(map(questions_of, batches))
    observations = connection.ask(questions, last and not lane.is_shared)
    while seen := list[Seen](itertools.islice(observations, connection.batch_size())):
        if unsent:
            seen = [*_with_unsent(seen, waiting, unsent)]
        yield Answered(waiting[: len(seen)], seen)
        del waiting[: len(seen)]
    if waiting:
        yield Answered(waiting, [unsent[case.id] for case in waiting])


def unjudged_answers(lane: Lane, batches: Batches) -> Iterator[tuple[Case, Seen]]:
    """Each case with its answer, for `record` and a reference, whose cases may expect nothing."""
    for cases, seen in answers(lane, batches, stand_in=lambda _: None):
        lane.watch_for_accepts(cases, seen)
        yield from zip(cases, seen, strict=True)


def _with_unsent(seen: list[Seen], cases: list[Case], unsent: dict[str, Seen]) -> Iterator[Seen]:
    """The observations of the first cases that were sent, and between them the others' reasons."""
    remaining = iter(cases)
    for observation in seen:
        while reason := unsent.pop(next(remaining).id, None):
            yield reason
        yield observation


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
        self.keeps_passes = True
        self.watcher: Watcher | None = None
        self._earlier = [{(r.implementation, r.id): r for r in each.results} for each in earlier]
        self._lanes: dict[tuple[str, str], Lane] = {}
        self._rows: set[tuple[str, str]] = set()
        self._casts: dict[str, Cast] = {}
        self._pairs: dict[str, Pair] = {}
        self._positions: dict[str, int] = {}
        self._allowance, self._passes = OutputAllowance(), PassAllowance()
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
            self.require_roles(suite)
        self.require_named_pairs()
        for number, suite in enumerate(self.suites):
            reference = self._reference = self._reference_on(suite)
            for connection in self.judged_on(suite):
                chosen = self.taken_by(suite, connection, self.choice.batches(suite))
                first = list(itertools.islice(chosen, 1))  # It loads while the process starts.
                lane = self.lane(suite, connection)
                batches = self._in_shard(itertools.chain(first, chosen), lane.row)
                if cast := self._cast(suite):
                    batches = cast.in_turn(connection.name, batches)
                if round:
                    batches = [_in_order_of_round(round, [*itertools.chain(*batches)])]
                if reference:
                    batches = map(reference.with_expectations, batches)
                last = not any(connection.spec.takes(s.name) for s in self.suites[number + 1 :])
                seen = answers(lane, batches, last, reference and reference.in_place_of_answer)
                if self.settings.fail_fast:
                    seen = self._until_a_failure(lane, seen)
                deque(self.judged(lane, seen), maxlen=0)
        return self.finish()

    def judged_on(self, suite: Suite) -> list[Connection]:
        """With `then`, this has pairs, and starts the implementations to learn their roles."""
        if not (cast := self._cast(suite)):
            return [c for c in self._takers(suite) if self.settings.selection.takes(c.name)]
        found: list[Connection] = []
        for name in cast.operations:
            first, *second = (cast.lanes[member].connection for member in members_of(name))
            found.append(self._pairs.setdefault(name, Pair(first, *second)) if second else first)
        return found

    def _takers(self, suite: Suite) -> list[Connection]:
        reference = self.settings.selection.reference
        return [c for c in self.connections if c.name != reference and c.spec.takes(suite.name)]

    def _cast(self, suite: Suite) -> Cast | None:
        if suite.handover and suite.name not in self._casts:
            lanes = [self._lane(suite, connection) for connection in self._takers(suite)]
            self._casts[suite.name] = Cast(suite, lanes, self.settings.selection)
        return self._casts.get(suite.name)

    def require_roles(self, suite: Suite, cases: Iterable[Case] | None = None) -> None:
        """The `cases`, by default the chosen ones, must have a producer and a consumer."""
        if cast := self._cast(suite):
            chosen = cases or itertools.chain.from_iterable(self.choice.batches(suite))
            cast.require_roles({case.operation or "": None for case in chosen})

    def require_named_pairs(self) -> None:
        known = {c.name for c in self.connections}.union(
            *(c.operations for c in self._casts.values())
        )
        for name in (name for name in self.settings.selection.implementations if name not in known):
            raise VecrunError(
                f'there is no pair "{name}" in the suites of this run',
                "the producer comes first, and each of the two must declare its operation",
            )

    def taken_by(
        self, suite: Suite, connection: Connection, batches: Batches
    ) -> Iterator[list[Case]]:
        """With `then`, a pair or an implementation has only the vectors of its own operations."""
        if not (cast := self._cast(suite)):
            return iter(batches)
        own = cast.operations[connection.name]
        return ([case for case in cases if (case.operation or "") in own] for cases in batches)

    def lane(self, suite: Suite, connection: Connection) -> Lane:
        """The lane, which from now on has a row in the report."""
        lane, key = self._lane(suite, connection), (suite.name, connection.name)
        if key not in self._rows and connection.name != self.settings.selection.reference:
            self._rows.add(key)
            self.report.rows.append(lane.row)
        return lane

    def _lane(self, suite: Suite, connection: Connection) -> Lane:
        if (key := (suite.name, connection.name)) in self._lanes:
            return self._lanes[key]
        if isinstance(connection, Pair):
            cast, producer = self._casts[suite.name], connection.producer.name
            sides = cast.lanes[producer], cast.lanes[connection.consumer.name]
            lane = PairLane(
                connection, *sides, cast.products[producer], self.settings, self._allowance
            )
        else:
            lane = Lane(suite, connection, self.settings, self._allowance)
            lane.is_shared = any(s.handover and connection.spec.takes(s.name) for s in self.suites)
        return self._lanes.setdefault(key, lane)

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
        report, settings, choice = self.report, self.settings, self.choice
        with self:
            for connection in self.connections if gently else ():
                connection.close()
        shares = {name: reading.share for name, reading in choice.readings.items()}
        for row in report.rows if settings.selection.shard else ():
            shares[row.suite] = Share(row.counts.total, shares[row.suite].of)
        for name, cast in self._casts.items():
            report.run_errors += cast.errors()
            report.sent += cast.sent()
            if cast.held is not None:
                shares[name] = Share(len(cast.held), shares[name].of)
        report.shares, report.task_id = settings.unread.added_to(shares), choice.task_id
        for suite in self.suites:
            report.notes += suite.account.notes
            report.doubts += suite.doubts
            if suite.settled:
                report.settled[suite.name] = suite.settled
        for lane in self._lanes.values():
            self._finish_lane(lane)
        report.runtime_context = RuntimeContext.of(self.connections, settings.wiring)
        for connection in self.connections:
            self._finish_connection(connection)
        for connection in (*self.connections, *self._pairs.values()):
            self._find_unmatched_gaps(connection)
        report.run_errors += choice.filter.errors()
        return report

    def _finish_lane(self, lane: Lane) -> None:
        suite, row, reading = lane.suite, lane.row, self.choice.readings.get(lane.suite.name)
        row.suite_digest = reading.suite_digest if reading and self.report.task_id else UNSET
        row.suite_version, row.suite_description = (
            suite.version or UNSET,
            suite.description or UNSET,
        )
        # A PATH may be only a piece of a suite, whose other files have more vectors with a tag.
        if reading and row.requirements and self.report.shares[suite.name].of == reading.total:
            row.requirements = {
                tag: Requirement(each.sentence, each.counts, reading.tagged[tag])
                for tag, each in row.requirements.items()
            }
        self.report.tried += lane.tried()
        if lane.undeclared:
            self.report.undeclared.setdefault(row.implementation, {}).update(lane.undeclared)

    def _finish_connection(self, connection: Connection) -> None:
        report, settings, name = self.report, self.settings, connection.name
        errors = connection.errors()
        report.run_errors += [e._replace(message=settings.host.scrub(e.message)) for e in errors]
        if connection.presence == "absent":
            why = connection.processes[0].start_fault
            report.notes.append(f'optional implementation "{name}" is absent: {why}')
        if connection.spec.codes == "ignore":
            report.notes.append(f'"{name}": rejection codes are not compared (codes = "ignore")')
        logs = (p.stderr.removesuffix("\n") + "\n" for p in connection.processes if p.stderr)
        if (text := "".join(logs)).strip():
            report.printed.append(Printed(name, text, connection.spec.prints_apart_from_answers))
        for suite, share in report.shares.items():
            is_unread = share.vectors != share.of and (suite, name) not in self._lanes
            if is_unread and connection.spec.takes(suite):
                report.tried.append(Tried(suite, name, "", None))
        if connection.program:
            report.programs[name] = connection.program

    def _find_unmatched_gaps(self, connection: Connection) -> None:
        report, settings = self.report, self.settings
        lanes = [lane for lane in self._lanes.values() if lane.connection is connection]
        suites = (s for s in self.suites if s.name in self.choice.readings)
        if lanes and (read := {s.name for s in suites if connection in self.judged_on(s)}):
            unread = {*settings.all_suites} - read | {*settings.partial_suites}
            report.stale_gaps += self.choice.matched.unmatched(lanes[0].gaps, read, unread)


def _in_order_of_round(number: int, items: Sequence[T]) -> list[T]:
    """Round 1 is in reverse. After it, each shuffled order is followed by its own reverse.

    A service that outlives the rounds thus meets the reverse order while it is still fresh. A
    digest shuffles, and not `random`, so that each run has the same orders.
    """
    places = list(range(len(items)))
    if shuffle := number // 2:
        places.sort(key=lambda place: hashlib.sha256(b"%d %d" % (shuffle, place)).digest())
    return [items[place] for place in (reversed(places) if number % 2 else places)]


def _include_remarks(report: Report, earlier: list[Report]) -> None:
    """What went wrong outside any vector counts, in whichever round it happened."""
    rounds = [report, *earlier]
    report.run_errors = list({str(e): e for each in rounds for e in each.run_errors}.values())
    report.printed = joined_printed([*earlier, report])
    report.notes.append(f"each vector was asked in {len(rounds)} rounds")
    for name, keys in (item for each in earlier for item in each.undeclared.items()):
        report.undeclared[name] = keys | report.undeclared.get(name, {})
    if any(each.runtime_context != report.runtime_context for each in earlier):
        message = "the rounds did not all have the same implementations and versions"
        hint = "let nothing install or build it during the run"
        report.run_errors.append(RunError(message, hint, kind="mixed_runs"))
