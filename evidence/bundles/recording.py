"""Writing a live run's evidence as it goes."""

import operator
from collections.abc import Sequence
from functools import partial

from msgspec import structs

from ...adapters.connection import Exchange
from ...adapters.pool import Pool
from ...base.jsontext import dump_lines, dumps
from ...base.limits import Limits
from ...reconstruct.suite import FileSuite, Suite
from ...reporter.choice import Choice
from ...reporter.report import Report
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
    StoredImplementation,
    StoredRule,
    StoredRun,
    StoredSuite,
    fingerprint,
    standard_errors,
    stored_process,
    stored_spec,
)


class Recorder:
    """Listens to the pools of each round. The run must take its cases through `choice`."""

    def __init__(
        self, staging: Staging, settings: Settings, rounds: Sequence[Sequence[Pool]]
    ) -> None:
        self._staging, self._settings, self._rounds = staging, settings, rounds
        self.choice = Choice(settings, digests=False, on_taken=self._store_cases)
        self._folders: dict[Pool, str] = {}
        for number, pools in enumerate(rounds, 1):
            for pool in pools:
                above = "raw" if number == len(rounds) else f"rounds/{number}"
                folder = self._folders[pool] = staging.place(above, pool.name)
                pool.listener = partial(self._store_answers, folder)
        # The programs are hashed before the run, during which one could be rebuilt.
        programs = {found for pool in rounds[-1] for found in pool.launcher.executables.values()}
        self._executables = {program: fingerprint(program) for program in programs}

    def _path_of_cases(self, suite: Suite) -> str:
        return self._staging.place("inputs/cases", suite.name) + ".jsonl"

    def _store_cases(self, suite: Suite, cases: list[Case]) -> None:
        self._staging.append(self._path_of_cases(suite), [dump_lines([*map(StoredCase.of, cases)])])

    def _store_answers(self, folder: str, exchange: Exchange) -> None:
        sent = zip(exchange.requests, exchange.questions, strict=True)
        asked = {request.id: (q.case.id, q.producer) for request, q in sent if q.case}
        attempts = sorted(exchange.answers.attempts, key=operator.attrgetter("request"))
        lines = dump_lines(
            [StoredAttempt.of(key[0], a, key[1]) for a in attempts if (key := asked.get(a.request))]
        )
        self._staging.append(f"{folder}/{ANSWERS}", [lines])

    def finish(self, limits: Limits, suites: Sequence[FileSuite], live: Report) -> None:
        """Write all else that an analysis needs, once every process has ended."""
        stored_suites = [self._store_suite(suite) for suite in suites]
        *earlier, last = ([*map(self._store_implementation, pools)] for pools in self._rounds)
        # The other excerpts may show vectors that the filters left out.
        shown = {result.was for result in live.results} if self._settings.pinned_answers else ()
        answers = {pin: was for pin, was in self._settings.pinned_answers.items() if was in shown}
        settings = structs.replace(self._settings, pinned_answers=answers)
        stored = StoredRun(settings, limits, stored_suites, last, self._staging.copies, earlier)
        self._staging.write_json(SETTINGS, stored)

    def _store_suite(self, suite: FileSuite) -> StoredSuite:
        """It holds nothing that shows a vector which the filters left out."""
        reading, digests = self.choice.readings[suite.name], dict[str, str]()
        # A file with no vectors of its own, such as one of answers, may serve any vector.
        wholly_taken = reading.files_taken - reading.others_in.keys()
        for snapshot in suite.files.all():
            if not reading.others_in or snapshot.file in wholly_taken:
                self._staging.copy(snapshot, self._staging.place("inputs/sources", suite.name))
            else:
                digests[snapshot.relative] = entry_of("", snapshot.blocks()).sha256
        return StoredSuite(
            suite.name,
            self._path_of_cases(suite),
            [*map(StoredRule.of, suite.rules)],
            tuple(suite.doubts),
            tuple(sorted(suite.account.verdicts_with_outputs)),
            suite.source,
            version=suite.version,
            description=suite.description,
            requirements=suite.requirements,
            settled=suite.account.settled,
            own_settled=suite.settled,
            reject_codes=suite.reject_codes,
            left_out=self.choice.left_out(suite),
            file_digests=digests,
            handover=suite.handover,
        )

    def _store_implementation(self, pool: Pool) -> StoredImplementation:
        folder, executables = self._folders[pool], self._executables
        processes = (stored_process(p, executables.get(p.executable)) for p in pool.processes)
        self._staging.append(f"{folder}/{ANSWERS}", [])
        self._staging.append(f"{folder}/{PROCESSES}", (dumps(each) + b"\n" for each in processes))
        self._staging.append(f"{folder}/{STDERR}", standard_errors(pool.processes))
        return StoredImplementation(pool.name, folder, stored_spec(pool.spec), pool.program)
