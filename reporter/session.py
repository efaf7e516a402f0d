"""The run itself: each suite's selected cases go to each implementation, and are counted."""

from collections.abc import Iterator, Sequence

from msgspec import UNSET

from ..adapters.model import Observation, Unsupported
from ..adapters.subject import Subject
from ..base.patterns import matches_any
from ..reconstruct.suite import Suite
from ..vectors.model import Case
from .conclude import conclude
from .feed import STOPPED, Batch, Feeder, Watcher, takes
from .gaps.book import GapBook
from .judge.classify import Skip, Terms, classify, result_of
from .judge.matching import Matcher
from .reference import Referenced
from .report import Report, Result, Row, RuntimeContext
from .selection import Filter, TaskDigest
from .settings import Settings, Wiring

REGISTRY_VERSION = "1"


class Run:
    """`complete` keeps a result for each pass and works out the task's id, as report files need."""

    def __init__(
        self, settings: Settings, complete: bool = True, watchers: Sequence[Watcher] = ()
    ) -> None:
        self.settings, self._complete, self._watchers = settings, complete, watchers
        self.report = Report(
            selection=settings.selection,
            gaps=settings.gaps,
            strict=settings.strict,
            allow_gaps=settings.allow_gaps,
        )
        self._filter = Filter(settings.selection)
        self._task = TaskDigest()
        self._digested: set[str] = set()
        self._books: dict[str, GapBook] = {}
        self._unannounced: list[Result] = []
        self.feeder = Feeder(settings, watchers)

    def perform(self, suites: Sequence[Suite], subjects: Sequence[Subject]) -> Report:
        """Raises VecrunError where a suite proves broken. It leaves no process either way."""
        reference = next((s for s in subjects if s.name == self.settings.selection.reference), None)
        judged = [subject for subject in subjects if subject is not reference]
        try:
            for number, suite in enumerate(suites):
                if reference and takes(reference, suite.name):
                    suite = Referenced(suite, self._answers_of(reference, suite))
                for subject in (s for s in judged if takes(s, suite.name)):
                    last = not any(takes(subject, later.name) for later in suites[number + 1 :])
                    self._feed(suite, subject, last)
            for subject in subjects:
                subject.close()
        finally:
            for subject in subjects:
                subject.stop()
        return self.finish(suites, subjects)

    def terms(self, suite: Suite, subject: Subject) -> Terms:
        subject.start()
        if subject.name not in self._books:
            self._books[subject.name] = GapBook(self.settings.gaps, subject.name, subject.version)
        return Terms(
            suite,
            subject.name,
            subject.spec,
            subject.greeting,
            subject.presence == "absent",
            Matcher(suite.rules),
            self._books[subject.name],
            self.settings.today,
        )

    def _feed(self, suite: Suite, subject: Subject, last: bool) -> None:
        terms = self.terms(suite, subject)
        self.report.rows.append(row := Row(suite.name, subject.name))
        for batch, observations in self.feeder.observe(
            self._selected(terms, row), subject, terms, last
        ):
            self.report.results.extend(self.judge(batch, observations, terms, row))
            if self.feeder.stopped:
                subject.abandon()

    def _selected(self, terms: Terms, row: Row) -> Iterator[tuple[list[Case], Sequence[int]]]:
        """The cases of this run and shard, with their places among the selected."""
        suite, shard = terms.suite, self.settings.selection.shard
        digest = self._complete and suite.name not in self._digested
        self._digested.add(suite.name)
        for whole in suite.batches():
            terms.gaps.see(whole)
            cases = self._filter.apply(whole)
            if digest and cases:
                self._task.add_cases(
                    suite.written(cases) if isinstance(suite, Referenced) else cases
                )
            positions: Sequence[int] = range(row.selected, row.selected + len(cases))
            row.selected += len(cases)
            if shard:
                held = [index for index, case in enumerate(cases) if shard.holds(case.id)]
                cases, positions = [cases[i] for i in held], [positions[i] for i in held]
            yield cases, positions
        if digest and row.selected:
            self._task.add_rules(suite.name, suite.rules)

    def _answers_of(
        self, reference: Subject, suite: Suite
    ) -> Iterator[tuple[Case, Observation | Skip]]:
        """What the reference says to the selected cases that expect nothing."""
        terms, shard = self.terms(suite, reference), self.settings.selection.shard
        open_cases = (
            [
                c
                for c in self._filter.apply(cases)
                if c.expected is UNSET and (not shard or shard.holds(c.id))
            ]
            for cases in suite.batches()
        )
        selected = ((cases, range(len(cases))) for cases in open_cases)
        for batch, observations in self.feeder.observe(selected, reference, terms, last=False):
            yield from zip(batch.cases, observations, strict=True)

    def judge(
        self, batch: Batch, observations: Sequence[Observation | Skip], terms: Terms, row: Row
    ) -> list[Result]:
        """Classify and count a batch. Returns the results that are to be kept."""
        pairs = zip(batch.cases, observations, strict=True)
        if self.settings.fail_fast:
            found = [self._classify_until_failure(*pair, terms) for pair in pairs]
        else:
            found = [classify(case, observation, terms) for case, observation in pairs]
        plain_passes = found.count(None)
        row.counts.add("pass", plain_passes)
        kept: list[Result] = []
        if self._complete or terms.gaps.gaps or plain_passes < len(found):
            for index, (case, result) in enumerate(zip(batch.cases, found, strict=True)):
                if result:
                    self._note(result, observations[index], terms, row)
                if terms.gaps.gaps:
                    status, pin = (result.status, result.pin) if result else ("pass", None)
                    self.report.stale_gaps += terms.gaps.stale(case.id, status, pin)
                if self._complete or (result and result.status != "pass"):
                    kept.append(result := result or result_of(case, "pass", terms))
                    if self.settings.selection.shard:
                        result.position = batch.positions[index]
        for watcher in self._watchers:
            watcher.judged(row)
        return kept

    def _classify_until_failure(
        self, case: Case, seen: Observation | Skip, terms: Terms
    ) -> Result | None:
        """Answers that came after the first failure are set aside, so `--jobs` changes nothing."""
        result = classify(
            case, STOPPED if self.feeder.stopped and not isinstance(seen, Skip) else seen, terms
        )
        self.feeder.stopped |= result is not None and result.status == "fail"
        return result

    def _note(self, result: Result, seen: Observation | Skip, terms: Terms, row: Row) -> None:
        row.counts.add(result.status)
        if result.observed and not result.mismatch:
            scrub = self.settings.host.scrub
            for name in result.observed.keys() & {"message", "unsupported"}:
                result.observed[name] = scrub(result.observed[name])
                result.reason = result.reason if result.gap else scrub(result.reason or "")
        unannounced = isinstance(seen, Unsupported) or (
            isinstance(seen, Skip) and not seen.announced
        )
        asked_for = result.status == "skip" and unannounced
        if asked_for and not matches_any(terms.spec.may_skip or (), result.id):
            result.unannounced = True
            if self.settings.strict:
                self._unannounced.append(result)

    def finish(self, suites: Sequence[Suite], subjects: Sequence[Subject]) -> Report:
        report, settings = self.report, self.settings
        report.runtime_context = runtime_context(subjects, settings.wiring)
        report.task_id = self._task.hexdigest() if self._complete else None
        report.notes += [note for suite in suites for note in suite.notes]
        for subject in subjects:
            for error, stderr in subject.errors().items():
                report.errors.append(settings.host.scrub(error))
                report.error_stderr[report.errors[-1]] = stderr
            if subject.presence == "absent":
                why = subject.processes[0].start_fault
                report.notes.append(f'optional implementation "{subject.name}" is absent: {why}')
            if subject.spec.codes == "ignore":
                report.notes.append(
                    f'"{subject.name}": rejection codes are not compared (codes = "ignore")'
                )
        report.errors += self._filter.errors()
        for name, book in self._books.items():
            read = {row.suite for row in report.rows if row.implementation == name}
            if read:
                unread = {*settings.all_suites} - read | {*settings.partial_suites}
                report.stale_gaps += book.unmatched(unread)
        conclude(report, self._unannounced)
        return report


def runtime_context(subjects: Sequence[Subject], wiring: Wiring) -> RuntimeContext:
    available = [subject for subject in subjects if subject.presence == "available"]
    return RuntimeContext(
        wiring,
        REGISTRY_VERSION if wiring == "registry" else None,
        [subject.name for subject in available],
        {subject.name: subject.version for subject in available},
        [subject.name for subject in subjects if subject.presence == "absent"],
        [subject.name for subject in subjects if subject.spec.codes == "ignore"],
    )
