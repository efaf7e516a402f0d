"""Writing a live run's evidence as it goes."""

import operator
from collections import Counter
from collections.abc import Iterator, Sequence

from ...adapters.pool import Pool
from ...adapters.subject import Subject
from ...base.jsontext import dump_lines, dumps
from ...base.limits import Limits
from ...reconstruct.suite import FileSuite, LeftOut
from ...reporter.gaps.book import MatchedEntries
from ...reporter.selection import Filter, TaskDigest
from ...reporter.session import Exchange, Watcher
from ...reporter.settings import Settings
from ...vectors.model import Case
from .manifest import SETTINGS, entry_of
from .staging import Staging
from .stored import (
    ANSWERS,
    PROCESSES,
    STDERR,
    StoredAttempt,
    StoredCase,
    StoredProcess,
    fingerprint,
    standard_errors,
)
from .stored_settings import (
    StoredImplementation,
    StoredRule,
    StoredRun,
    StoredSuite,
    stored_spec,
)


class _Chosen:
    """The vectors that a run's filters take. A bundle holds nothing that shows the others."""

    def __init__(self, suite: FileSuite, settings: Settings) -> None:
        self._suite, self._filter = suite, Filter(settings.selection)
        self._matched, self._others = MatchedEntries(settings.gaps), TaskDigest()
        self._files_taken: set[str] = set()
        self._others_in = Counter[str]()

    def batches(self) -> Iterator[list[Case]]:
        for whole in self._suite.batches():
            cases = self._filter.apply(self._suite.name, whole)
            self._matched.see(self._suite.name, whole)
            self._files_taken.update(case.origin.file for case in cases)
            if len(cases) < len(whole):
                ids = {case.id for case in cases}
                others = [case for case in whole if case.id not in ids]
                self._others.add_cases(others)
                self._others_in.update(case.origin.file for case in others)
            yield cases

    def may_show(self, file: str) -> bool:
        """A file with no vectors of its own, such as one of answers, may serve any vector."""
        return not self._others_in or (file in self._files_taken and file not in self._others_in)

    def left_out(self) -> LeftOut | None:
        if not self._others_in:
            return None
        return LeftOut(
            self._others_in.total(),
            str(self._others),
            sorted(self._matched.in_suite[self._suite.name]),
            sorted(self._filter.matched),
            sorted(self._suite.verdicts.expected),
            sorted(self._suite.verdicts.with_outputs),
        )


class Recorder(Watcher):
    def __init__(
        self, staging: Staging, pools: Sequence[Pool], earlier_rounds: Sequence[Sequence[Pool]] = ()
    ) -> None:
        self._staging, self._pools, self._earlier_rounds = staging, pools, earlier_rounds
        self._folders: dict[Subject, str] = {p: staging.place("raw", p.name) for p in pools}
        for number, earlier in enumerate(earlier_rounds, 1):
            self._folders |= {p: staging.place(f"rounds/{number}", p.name) for p in earlier}
        # The programs are hashed before the run, during which one could be rebuilt.
        programs = {found for pool in pools for found in pool.launcher.executables.values()}
        self._executables = {program: fingerprint(program) for program in programs}

    def answered(self, exchange: Exchange) -> None:
        sent = zip(exchange.requests, exchange.sent, strict=True)
        vectors = {request.id: case.id for request, case in sent}
        attempts = sorted(exchange.answers.attempts, key=operator.attrgetter("request"))
        lines = dump_lines([StoredAttempt.of(vectors[a.request], a) for a in attempts])
        self._staging.append(f"{self._folders[exchange.lane.subject]}/{ANSWERS}", [lines])

    def finish(self, settings: Settings, limits: Limits, suites: Sequence[FileSuite]) -> None:
        """Write all else that an analysis needs, once every process has ended."""
        stored = StoredRun(
            settings,
            limits,
            [self._store_suite(suite, settings) for suite in suites],
            [self._store_implementation(pool) for pool in self._pools],
            self._staging.copies,
            [[*map(self._store_implementation, pools)] for pools in self._earlier_rounds],
        )
        self._staging.write_json(SETTINGS, stored)

    def _store_suite(self, suite: FileSuite, settings: Settings) -> StoredSuite:
        staging, path = self._staging, self._staging.place("inputs/cases", suite.name) + ".jsonl"
        chosen = _Chosen(suite, settings)
        staging.append(path, (dump_lines([*map(StoredCase.of, b)]) for b in chosen.batches()))
        digests: dict[str, str] = {}
        for snapshot in suite.files.all():
            if chosen.may_show(snapshot.file):
                staging.copy(snapshot, staging.place("inputs/sources", suite.name))
            else:
                digests[snapshot.relative] = entry_of("", snapshot.blocks()).sha256
        return StoredSuite(
            suite.name,
            path,
            [*map(StoredRule.of, suite.rules)],
            tuple(suite.doubts),
            tuple(sorted(suite.account.verdicts_with_outputs)),
            suite.source,
            version=suite.version,
            description=suite.description,
            settled=suite.account.settled,
            own_settled=suite.settled,
            reject_codes=suite.reject_codes,
            left_out=chosen.left_out(),
            file_digests=digests,
        )

    def _store_implementation(self, pool: Pool) -> StoredImplementation:
        folder, executables = self._folders[pool], self._executables
        processes = (
            dumps(StoredProcess.of(p, executables.get(p.executable))) + b"\n"
            for p in pool.processes
        )
        self._staging.append(f"{folder}/{ANSWERS}", [])
        self._staging.append(f"{folder}/{PROCESSES}", processes)
        self._staging.append(f"{folder}/{STDERR}", standard_errors(pool.processes))
        return StoredImplementation(pool.name, folder, stored_spec(pool.spec), pool.program)
