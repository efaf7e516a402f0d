"""The one driver of implementations. It lists its tasks, asks them, and judges the answers.

The command line, the API, pytest, `analyze`, `explain`, `doctor` and `record` each use the steps
that they need. Leaving a session stops every process that it started.
"""

import contextlib
import itertools
import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from msgspec import UNSET

from ..adapters.model import Answers, Fault, Observation, Request
from ..adapters.subject import Subject
from ..reconstruct.suite import Suite
from ..vectors.model import BATCH, Case
from .batching import in_batches_of
from .context import notes_on, printed_by, runtime_context_of
from .gaps.book import GapBook, MatchedEntries
from .judge.carrying import carry_vector
from .judge.classify import Skip, expectation, result_of
from .lane import Lane
from .ledger import Ledger, Timing
from .part import Share
from .reference import Reference
from .results import Result, Row
from .selection import Filter, SuiteDigests, TaskDigest
from .settings import Settings

_STOPPED = Fault("not_run", "the run stopped at its first failure (--fail-fast)")
_FAIL_FAST_BATCH = 16  # A failure is seen only when its whole batch has been answered.


class Task(NamedTuple):
    subject: Subject
    suite: Suite
    case: Case


class Exchange(NamedTuple):
    """A batch of cases, and what came of asking them."""

    lane: Lane
    cases: list[Case]
    seen: Sequence[Observation | Skip]
    """One for each case."""
    sent: list[Case]
    """The cases that were put to the implementation. Each has a request and an observation."""
    requests: list[Request]
    answers: Answers


class Watcher:
    """Is told of a run as it goes, for evidence and for signs of progress."""

    def answered(self, exchange: Exchange) -> None:
        pass

    def judged(self, row: Row) -> None:
        """The row's counts have grown."""


class Session:
    """`complete` keeps a result for each pass and works out the task's id, as report files need.

    `earlier` has the ledgers of the rounds that `--repeat` made before this one.
    """

    def __init__(
        self,
        settings: Settings,
        suites: Sequence[Suite],
        subjects: Sequence[Subject],
        complete: bool = True,
        watchers: Sequence[Watcher] = (),
        earlier: Sequence[Ledger] = (),
    ) -> None:
        self._earlier = [{(r.implementation, r.id): r for r in each.results} for each in earlier]
        self.suites, self.subjects, self.ledger = suites, subjects, Ledger.under(settings)
        self._settings, self._complete, self._watchers = settings, complete, watchers
        self._filter, self._task = Filter(settings.selection), TaskDigest()
        self._matched = MatchedEntries(settings.gaps)
        self._read: set[str] = set()
        self._shares: dict[str, Share] = {}
        self._suite_digests: dict[str, str] = {}
        self._books: dict[str, GapBook] = {}
        self._lanes: dict[tuple[str, str], Lane] = {}
        self._requests_made = Counter[str]()
        self._positions: dict[str, int] = {}
        self._stopped = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for subject in self.subjects:
            subject.stop()

    def selected(self, suite: Suite) -> Iterator[list[Case]]:
        """The suite's cases that the filters take, in batches, whichever shard they are in."""
        is_first_reading, taken, total = suite.name not in self._read, 0, 0
        self._read.add(suite.name)
        digests = SuiteDigests(suite.name, suite.rules)
        if absent := suite.left_out:
            digests, total = SuiteDigests(suite.name, suite.rules, absent.digest), absent.vectors
            self._filter.matched.update(absent.filters)
            self._matched.in_suite.setdefault(suite.name, set()).update(absent.gap_entries)
        for whole in suite.batches():
            cases = self._filter.apply(suite.name, whole)
            taken, total = taken + len(cases), total + len(whole)
            if is_first_reading:
                self._matched.see(suite.name, whole)
                if self._complete:
                    digests.add(whole, cases)
            yield cases
        self._shares[suite.name] = Share(taken, total)
        if is_first_reading and self._complete:
            self._suite_digests[suite.name] = digests.of_whole()
            if taken:
                self._task.include(digests.selected)

    def tasks(self) -> Iterator[Task]:
        for suite in self.suites:
            cases = [case for batch in self.selected(suite) for case in batch]
            for subject in self._judged_on(suite):
                yield from (Task(subject, suite, case) for case in cases)

    def _judged_on(self, suite: Suite) -> list[Subject]:
        reference = self._settings.selection.reference
        return [s for s in self.subjects if s.name != reference and s.spec.takes(suite.name)]

    def lane(self, suite: Suite, subject: Subject) -> Lane:
        """This starts the implementation, because its greeting decides which gaps apply."""
        if (key := (suite.name, subject.name)) not in self._lanes:
            subject.start()
            name, settings = subject.name, self._settings
            if name not in self._books:
                self._books[name] = GapBook(settings.gaps, name, subject.version, settings.platform)
            self._lanes[key] = Lane(suite, subject, self._books[name], settings, self._earlier)
            if subject.name != self._settings.selection.reference:
                self.ledger.rows.append(self._lanes[key].row)
        return self._lanes[key]

    def ask(
        self,
        lane: Lane,
        batches: Iterable[list[Case]],
        last: bool = False,
        unexpected: Callable[[Case], Observation | None] | None = None,
    ) -> Generator[Exchange]:
        """Put cases to the implementation. `last` says that it will be asked nothing after them.

        `unexpected` says what stands for the answer to a case that expects nothing, or gives None
        to send that case too. Without it, such a case is an error.
        """
        subject, fail_fast = lane.subject, self._settings.fail_fast
        most = _FAIL_FAST_BATCH if fail_fast else sys.maxsize

        def size() -> int:
            return BATCH if self._stopped else min(subject.batch_size(), most)

        def prepared() -> Iterator[tuple[Exchange, list[Request]]]:
            for cases in in_batches_of(size, batches):
                exchange = self._prepare(lane, cases, unexpected)
                yield exchange, exchange.requests

        with contextlib.closing(subject.feed(prepared(), last, fail_fast)) as fed:
            for exchange, answers in fed:
                lane.observe(answers, exchange.requests, exchange.sent)
                seen: Sequence[Any] = answers.observations
                if exchange.seen:
                    given = iter(seen)
                    seen = [settled or next(given) for settled in exchange.seen]
                exchange = exchange._replace(seen=seen, answers=answers)
                lane.watch_for_accepts(exchange.cases, seen)
                for watcher in self._watchers:
                    watcher.answered(exchange)
                yield exchange

    def _prepare(
        self, lane: Lane, cases: list[Case], unexpected: Callable[[Case], Observation | None] | None
    ) -> Exchange:
        """An exchange that has yet to be sent. `seen` holds the outcomes that are settled."""
        settled: dict[int, Any] = lane.skips(cases)
        for index in [i for i, case in enumerate(cases) if self._stopped or not case.expected]:
            if index not in settled:
                instead = _STOPPED if self._stopped else (unexpected or expectation)(cases[index])
                settled |= {index: instead} if instead else {}
        lane.operations.refuse_those_without(c for i, c in enumerate(cases) if i not in settled)
        first = self._requests_made[lane.subject.name] + 1
        self._requests_made[lane.subject.name] += len(cases)
        if not settled:
            requests = lane.requests_for(enumerate(cases, first))
            return Exchange(lane, cases, (), cases, requests, Answers())
        sent = {first + i: case for i, case in enumerate(cases) if i not in settled}
        seen: list[Any] = [settled.get(index) for index in range(len(cases))]
        requests = lane.requests_for(sent.items())
        return Exchange(lane, cases, seen, list(sent.values()), requests, Answers())

    def judge(self, exchange: Exchange) -> list[Result]:
        """Enter an exchange into the ledger. A complete session gives a result for each case."""
        lane, cases, ledger = exchange.lane, exchange.cases, self.ledger
        found = self._classify(exchange)
        if lane.terms.gaps.gaps:
            for case, result in zip(cases, found, strict=True):
                ledger.stale_gaps += lane.terms.gaps.stale(case.id, result)
        for case, result in zip(cases, found, strict=True) if any(found) else ():
            # Only a report file shows the vector behind a skip.
            if result and result.status != "pass" and (self._complete or result.status != "skip"):
                carry_vector(case, result)
        if self._complete:
            pairs = zip(cases, found, strict=True)
            kept = [result or result_of(case, "pass", lane.terms) for case, result in pairs]
        else:
            kept = [result for result in filter(None, found) if result.status != "pass"]
        if self._settings.selection.shard:
            positions = {case.id: self._positions.pop(case.id) for case in cases}
            for result in kept:
                result.position = positions[result.id]
        skipped_before = lane.row.counts.skip
        ledger.enter(lane.row, kept, len(cases) - len(kept))
        timing = Timing(len(cases), lane.row.counts.skip - skipped_before, exchange.answers.seconds)
        ledger.timings.setdefault((lane.row.suite, lane.row.implementation), []).append(timing)
        for watcher in self._watchers:
            watcher.judged(lane.row)
        return kept

    def _classify(self, exchange: Exchange) -> list[Result | None]:
        lane, cases, seen = exchange.lane, exchange.cases, exchange.seen
        if not self._settings.fail_fast:
            return lane.classify(cases, seen)
        # Answers that came after the first failure are set aside, so `--jobs` changes nothing.
        found: list[Result | None] = []
        for case, each in zip(cases, seen, strict=True):
            is_late = self._stopped and not isinstance(each, Skip)
            [result] = lane.classify([case], [_STOPPED if is_late else each])
            self._stopped |= result is not None and result.status == "fail"
            found.append(result)
        return found

    def run(self, reorder: Callable[[list[Case]], list[Case]] | None = None) -> Ledger:
        """Ask and judge every task. It raises VecrunError where a suite proves broken."""
        for number, suite in enumerate(self.suites):
            reference = self._reference_on(suite)
            for subject in self._judged_on(suite):
                selected = self.selected(suite)
                first = list(itertools.islice(selected, 1))  # It loads while the process starts.
                lane = self.lane(suite, subject)
                batches = self._in_shard(itertools.chain(first, selected), lane.row)
                if reorder:
                    batches = [reorder([case for cases in batches for case in cases])]
                if reference:
                    batches = map(reference.with_expectations, batches)
                last = not any(subject.spec.takes(s.name) for s in self.suites[number + 1 :])
                for exchange in self.ask(
                    lane, batches, last, reference and reference.in_place_of_answer
                ):
                    self.judge(exchange)
                    if self._stopped:
                        subject.abandon()
        return self.finish()

    def _in_shard(self, batches: Iterable[list[Case]], row: Row) -> Iterator[list[Case]]:
        shard = self._settings.selection.shard
        for cases in batches:
            first, row.selected = row.selected, row.selected + len(cases)
            if shard:
                held = {n: case for n, case in enumerate(cases, first) if shard.holds(case.id)}
                self._positions |= {case.id: position for position, case in held.items()}
                cases = list(held.values())
            yield cases

    def _reference_on(self, suite: Suite) -> Reference | None:
        """What the reference, if there is one, says to the cases that expect nothing."""
        name = self._settings.selection.reference
        for subject in (s for s in self.subjects if s.name == name and s.spec.takes(suite.name)):
            lane = self.lane(suite, subject)
            batches = self._in_shard(self.selected(suite), lane.row)
            open_cases = ([case for case in cases if not case.expected] for cases in batches)
            exchanges = self.ask(lane, open_cases, unexpected=lambda _: None)
            answers = (pair for e in exchanges for pair in zip(e.cases, e.seen, strict=True))
            return Reference(answers, lane.terms.accepts)
        return None

    def finish(self, gently: bool = True) -> Ledger:
        """End the processes, in good order if `gently`, and complete the ledger."""
        ledger, settings = self.ledger, self._settings
        with self:
            for subject in self.subjects if gently else ():
                subject.close()
        ledger.runtime_context = runtime_context_of(self.subjects, settings.wiring)
        for row in ledger.rows if settings.selection.shard else ():
            self._shares[row.suite] = Share(row.counts.total, self._shares[row.suite].of)
        ledger.shares = settings.unread.added_to(self._shares)
        ledger.task_id = self._task.hexdigest() if self._complete else None
        for lane in self._lanes.values():
            lane.row.suite_digest = self._suite_digests.get(lane.suite.name, UNSET)
            lane.row.suite_version = lane.suite.version or UNSET
            lane.row.suite_description = lane.suite.description or UNSET
            ledger.tried += lane.tried()
            if lane.undeclared:
                ledger.undeclared.setdefault(lane.subject.name, {}).update(lane.undeclared)
        for suite in self.suites:
            ledger.notes += suite.account.notes
            ledger.doubts += suite.doubts
            if suite.settled:
                ledger.settled[suite.name] = suite.settled
        for subject in self.subjects:
            scrub = settings.host.scrub
            ledger.run_errors += [e._replace(message=scrub(e.message)) for e in subject.errors()]
            ledger.notes += notes_on(subject)
            ledger.printed += printed_by(subject)
            if subject.program:
                ledger.programs[subject.name] = subject.program
        ledger.run_errors += self._filter.errors()
        for subject in (subject for subject in self.subjects if subject.name in self._books):
            judged = (suite for suite in self.suites if subject in self._judged_on(suite))
            if read := self._read.intersection(suite.name for suite in judged):
                unread = {*settings.all_suites} - read | {*settings.partial_suites}
                ledger.stale_gaps += self._matched.unmatched(
                    self._books[subject.name], read, unread
                )
        return ledger
