"""Writing a live run's evidence as it goes."""

import operator
from collections.abc import Sequence

from msgspec import structs

from ...adapters.model import Answers, Request
from ...adapters.pool import Pool
from ...adapters.subject import Subject
from ...base.jsontext import dump_lines, dumps
from ...base.limits import Limits
from ...reconstruct.suite import FileSuite
from ...reporter.feed import Watcher
from ...reporter.settings import Settings
from ...vectors.model import Case
from .manifest import SETTINGS
from .staging import Staging
from .stored import (
    ANSWERS,
    PROCESSES,
    STDERR,
    StoredAttempt,
    StoredCase,
    StoredImplementation,
    StoredProcess,
    StoredRun,
    StoredSuite,
    fingerprint,
    standard_errors,
)


class Recorder(Watcher):
    def __init__(self, staging: Staging, pools: Sequence[Pool]) -> None:
        self._staging, self._pools = staging, pools
        self._folders = {pool.name: staging.place("raw", pool.name) for pool in pools}
        # Before the run, in which a program could be rebuilt.
        programs = {pool.launcher.executable for pool in pools}
        self._executables = {program: fingerprint(program) for program in programs}

    def answered(
        self, subject: Subject, cases: list[Case], requests: list[Request], answers: Answers
    ) -> None:
        vectors = {request.id: case.id for request, case in zip(requests, cases, strict=True)}
        attempts = sorted(answers.attempts, key=operator.attrgetter("request"))
        lines = dump_lines([StoredAttempt.of(vectors[a.request], a) for a in attempts])
        self._staging.append(f"{self._folders[subject.name]}/{ANSWERS}", [lines])

    def finish(self, settings: Settings, limits: Limits, suites: Sequence[FileSuite]) -> None:
        """Write all else that an analysis needs, once every process has ended."""
        stored = StoredRun(
            settings,
            limits,
            [self._store_suite(suite) for suite in suites],
            [self._store_implementation(pool) for pool in self._pools],
            self._staging.copies,
        )
        self._staging.write_json(SETTINGS, stored)

    def _store_suite(self, suite: FileSuite) -> StoredSuite:
        staging = self._staging
        for snapshot in suite.files.all():
            staging.copy(snapshot, staging.place("inputs/sources", suite.name))
        path = staging.place("inputs/cases", suite.name) + ".jsonl"
        staging.append(path, (dump_lines([*map(StoredCase.of, b)]) for b in suite.batches()))
        return StoredSuite(suite.name, path, suite.rules)

    def _store_implementation(self, pool: Pool) -> StoredImplementation:
        folder, executable = self._folders[pool.name], self._executables[pool.launcher.executable]
        processes = (dumps(StoredProcess.of(p, executable)) + b"\n" for p in pool.processes)
        self._staging.append(f"{folder}/{ANSWERS}", [])
        self._staging.append(f"{folder}/{PROCESSES}", processes)
        self._staging.append(f"{folder}/{STDERR}", standard_errors(pool.processes))
        return StoredImplementation(pool.name, folder, structs.replace(pool.spec, env=None))
