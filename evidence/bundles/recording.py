"""Writing a live run's evidence as it goes."""

import operator
from collections.abc import Sequence

from ...adapters.pool import Pool
from ...adapters.subject import Subject
from ...base.jsontext import dump_lines, dumps
from ...base.limits import Limits
from ...reconstruct.suite import FileSuite
from ...reporter.session import Exchange, Watcher
from ...reporter.settings import Settings
from .manifest import SETTINGS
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
    StoredSettings,
    StoredSpec,
    StoredSuite,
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
            StoredSettings.of(settings),
            limits,
            [self._store_suite(suite) for suite in suites],
            [self._store_implementation(pool) for pool in self._pools],
            self._staging.copies,
            [[*map(self._store_implementation, pools)] for pools in self._earlier_rounds],
        )
        self._staging.write_json(SETTINGS, stored)

    def _store_suite(self, suite: FileSuite) -> StoredSuite:
        staging = self._staging
        for snapshot in suite.files.all():
            staging.copy(snapshot, staging.place("inputs/sources", suite.name))
        path = staging.place("inputs/cases", suite.name) + ".jsonl"
        staging.append(path, (dump_lines([*map(StoredCase.of, b)]) for b in suite.batches()))
        return StoredSuite(
            suite.name,
            path,
            [*map(StoredRule.of, suite.rules)],
            tuple(map(str, suite.doubts)),
            tuple(sorted(suite.account.verdicts_with_outputs)),
            suite.source,
            version=suite.version,
            description=suite.description,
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
        return StoredImplementation(pool.name, folder, StoredSpec.of(pool.spec))
