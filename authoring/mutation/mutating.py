"""`mutate` from top to bottom: survey the original, hunt each mutant, and write the vectors."""

import contextlib
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ...adapters.kinds.python_mutants import Mutants
from ...adapters.pool import Pool
from ...base.errors import VecrunError, counted, listing
from ...base.secrets import SECRETS
from ...reconstruct.suite import Suite
from ...reporter.settings import Settings
from ...vectors.model import Expected
from ..search.found import found_file, id_of, literal_vector
from ..search.panel import expectation_from
from ..search.starting import Ground
from .hunting import CopyHunter, Hunter, SourceHunter, passing_among
from .mutants import Mutant, Source, sources_in

_CAUTION = "The answer came from the implementation: check it against the specification."
_DESCRIPTION = (
    "Vectors that `vecrun mutate` found to be missing. Each expected answer came from the "
    "implementation, and must be checked against the specification."
)


class Mutation:
    """`show` is told how many mutants have been decided, and of how many."""

    def __init__(
        self, grounds: Sequence[Ground], runs: int, seed: int, show: Callable[[str, int, int], None]
    ) -> None:
        self.passing, self._search, self._show = passing_among(grounds), (runs, seed), show
        self.mutants: list[Mutant] = []
        self.sources: list[Source] = []
        if not self.passing:
            raise VecrunError("the original passes no vector", "`vecrun run` shows why")

    def of_copies(self, copies: Sequence[Pool], settings: Settings) -> None:
        mutants = [Mutant(copy) for copy in copies]
        self._hunt(mutants, [CopyHunter(self.passing, *self._search, settings)], lambda: None)

    def of_modules(self, original: Pool, modules: Sequence[str], jobs: int) -> None:
        with contextlib.ExitStack() as processes:

            def started() -> Mutants:
                processes.callback((connection := Mutants(original, modules)).stop)
                return connection

            survey = started().survey([each.question for each in self.passing])
            self.sources = [*sources_in(survey, modules)]

            def hunter() -> SourceHunter:
                return SourceHunter(self.passing, *self._search, survey, [started(), started()])

            # Importing other packages ahead of the adapter is only for speed, and may not suit it.
            if (first := hunter()).catcher(None, is_thorough=True):
                survey.installed.clear()
                if failed := (first := hunter()).catcher(None, is_thorough=True):
                    raise VecrunError(
                        f'the original does not always pass "{failed.seed.case.id}"',
                        "`vecrun run --repeat 3` shows what is unstable; --exclude leaves it out",
                    )
            mutants = [Mutant((s, change)) for s in self.sources for change in s.file.faults]
            others = [hunter() for _ in range(min(jobs, len(mutants)) - 1)]
            self._hunt(mutants, [first, *others], processes.close)
        if not any(mutant.status != "unproven" for mutant in mutants):
            raise VecrunError(
                f"{listing(modules)}: none of {counted(len(mutants), 'mutant')} changes any answer",
                "is this the module that does the work?",
            )

    def _hunt(
        self, mutants: list[Mutant], hunters: Sequence[Hunter], stop: Callable[[], None]
    ) -> None:
        idle: queue.SimpleQueue[Hunter] = queue.SimpleQueue()
        for hunter in hunters:
            idle.put(hunter)

        def hunt(mutant: Mutant) -> None:
            hunter = idle.get()
            try:
                if not proofs:
                    hunter.hunt(mutant)
                # One mutant's proof may well show another, for which its own search had no luck.
                for ground, trials in proofs.items():
                    if mutant.status == "unproven":
                        hunter.prove(mutant, ground, trials)
            finally:
                idle.put(hunter)

        proofs: dict[Ground, list[Any]] = {}
        threads = ThreadPoolExecutor(len(hunters))
        try:
            for done, _ in enumerate(threads.map(hunt, mutants), 1):
                self._show(f"{done} of {counted(len(mutants), 'mutant')}", done, len(mutants))
            for ground, finding in filter(None, (mutant.proof for mutant in mutants)):
                proofs.setdefault(ground, []).append(finding.trial)
            list(threads.map(hunt, [m for m in mutants if proofs and m.status == "unproven"]))
        except BaseException:
            stop()
            raise
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        self.mutants += mutants
        for mutant in (mutant for mutant in mutants if mutant.proof):
            mutant.vector = mutant.proof and id_of(mutant.proof[1].trial, "missing")

    @property
    def holes(self) -> list[list[Mutant]]:
        """The missed mutants, together where one new vector catches them."""
        by_vector: dict[object, list[Mutant]] = {}
        for mutant in self.mutants:
            if mutant.proof:
                by_vector.setdefault((mutant.proof[0].suite, mutant.vector), []).append(mutant)
        return [*by_vector.values()]

    def files(self) -> dict[str, bytes]:
        """By suite, a native file with the vectors that it lacks."""
        headers: dict[Suite, dict[str, Any]] = {}
        vectors: dict[Suite, list[dict[str, Any]]] = {}
        for hole in self.holes:
            assert hole[0].proof
            ground, finding = hole[0].proof
            header = headers.setdefault(ground.suite, {"description": _DESCRIPTION})
            if entry := finding.trial.seed.entry:
                header["profile"] = entry.file.profile_name
            vectors.setdefault(ground.suite, []).append(_vector_for(hole))
        headers = headers or {self.passing[0].ground.suite: {"description": _DESCRIPTION}}
        return {s.name: found_file(s, header, vectors.get(s, [])) for s, header in headers.items()}


def _vector_for(hole: list[Mutant]) -> dict[str, Any]:
    assert hole[0].proof and hole[0].vector
    (ground, (trial, seen, _)), reported = hole[0].proof, hole[0].reported()
    expected = expectation_from(ground.lanes[0], trial.case, seen[0])
    assert isinstance(expected, Expected)
    place = reported.file + f", line {reported.line}" * bool(reported.line)
    description = SECRETS.blank(f"It catches a fault in {place}. {_CAUTION}")
    vector = literal_vector(trial, ground.suite, hole[0].vector, description, expected)
    if not trial.seed.entry:
        return vector
    kept = {
        name: vector[name]
        for name in ("id", "description", "requires", "operation")
        if name in vector
    }
    change = {"inputs": {"based_on": trial.seed.entry.vector.id}, trial.member: trial.changes}
    return kept | change | {"expected": expected}
