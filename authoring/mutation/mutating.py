"""`mutate` from top to bottom: survey the original, hunt each mutant, and write the vectors."""

import contextlib
import queue
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from ...adapters.kinds.python_mutants import Mutants
from ...adapters.pool import Pool
from ...base.errors import VecrunError, counted, listing
from ...reporter.settings import Settings
from ..search.found import Found, literal_vector
from ..search.starting import Ground
from ..search.trials import Trial
from .hunting import CopyHunter, Hunter, M, SourceHunter, passing_among
from .mutants import BrokenCopy, Mutant, Proof, Source, SourceMutant, sources_in

_KEPT_IN_AN_EDIT = ("id", "description", "requires", "operation")
_CAUTION = "The answer came from the implementation: check it against the specification."
_DESCRIPTION = (
    "Vectors that `vecrun mutate` found to be missing. Each expected answer came from the "
    "implementation, and must be checked against the specification."
)


class Hole(NamedTuple):
    """The missed mutants that one new vector catches."""

    proof: Proof
    mutants: list[Mutant]


class Mutation:
    """`show` is told how many mutants have been decided, and of how many."""

    def __init__(
        self, grounds: Sequence[Ground], runs: int, seed: int, show: Callable[[str, int, int], None]
    ) -> None:
        self.passing, self._search, self._show = passing_among(grounds), (runs, seed), show
        self.copies: list[BrokenCopy] = []
        self.mutants: list[Mutant] = []
        self.sources: list[Source] = []
        self.untouched: list[str] = []
        """The modules of the packages that have no source, or that no vector imports."""
        if not self.passing:
            raise VecrunError("the original passes no vector", "`vecrun run` shows why")

    def of_copies(self, pools: Sequence[Pool], settings: Settings) -> None:
        self.copies = [*map(BrokenCopy, pools)]
        self._hunt(self.copies, [CopyHunter(self.passing, *self._search, settings)])

    def of_modules(self, original: Pool, modules: Sequence[str], jobs: int) -> None:
        with contextlib.ExitStack() as processes:

            def started() -> Mutants:
                processes.callback((connection := Mutants(original, modules)).stop)
                return connection

            def hunter() -> SourceHunter:
                return SourceHunter(self.passing, *self._search, survey, [started(), started()])

            survey = started().survey([each.question for each in self.passing])
            self.sources = [*sources_in(survey, modules)]
            others = {name for source in self.sources for name in source.neighbours()}
            self.untouched = sorted(others - {source.module for source in self.sources})
            try:
                (first := hunter()).require_passes(self.passing)
            except VecrunError:  # Importing other packages ahead of the adapter may not suit it.
                survey.installed.clear()
                (first := hunter()).require_passes(self.passing)
            mutants = [SourceMutant(s, change) for s in self.sources for change in s.file.faults]
            self._hunt(mutants, [first, *(hunter() for _ in range(min(jobs, len(mutants)) - 1))])
        is_called = mutants and any(source.file.reach for source in self.sources)
        if not is_called and all(mutant.status == "unproven" for mutant in mutants):
            raise VecrunError(
                f"{listing(modules)}: none of {counted(len(mutants), 'mutant')} changes any answer",
                "is this the module that does the work?",
            )

    def _hunt(self, mutants: Sequence[M], hunters: Sequence[Hunter[M]]) -> None:
        self._each(mutants, hunters, "mutant", lambda hunter, mutant: hunter.hunt(mutant))
        proofs: dict[Ground, list[Trial]] = {}
        for proof in filter(None, (mutant.proof for mutant in mutants)):
            trial = proof.finding.trial
            proofs.setdefault(proof.ground, []).extend([trial, *proof.ground.trials.beside(trial)])

        def try_proofs(hunter: Hunter[M], mutant: M) -> None:
            """One mutant's proof may well show another, for which its own search had no luck."""
            for ground, trials in proofs.items():
                hunter.prove(mutant, ground, trials)

        left = [mutant for mutant in mutants if proofs and mutant.status == "unproven"]
        self._each(left, hunters, "unproven mutant", try_proofs)
        self.mutants += mutants

    def _each(
        self,
        mutants: Sequence[M],
        hunters: Sequence[Hunter[M]],
        noun: str,
        work: Callable[[Hunter[M], M], None],
    ) -> None:
        idle: queue.SimpleQueue[Hunter[M]] = queue.SimpleQueue()
        for hunter in hunters:
            idle.put(hunter)

        def with_a_hunter(mutant: M) -> None:
            hunter = idle.get()
            try:
                work(hunter, mutant)
            finally:
                idle.put(hunter)

        threads = ThreadPoolExecutor(len(hunters))
        # Only in this thread does Ctrl-C stop the processes that a hunter starts as it goes.
        ends = threads.map(with_a_hunter, mutants) if hunters[1:] else map(with_a_hunter, mutants)
        try:
            for done, _ in enumerate(ends, 1):
                self._show(f"{done} of {counted(len(mutants), noun)}", done, len(mutants))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    @property
    def holes(self) -> list[Hole]:
        by_vector: dict[object, Hole] = {}
        for mutant in self.mutants:
            if proof := mutant.proof:
                key = proof.ground.suite, proof.vector
                by_vector.setdefault(key, Hole(proof, [])).mutants.append(mutant)
        return [*by_vector.values()]

    def found(self) -> list[Found]:
        """For each suite, the vectors that it lacks."""
        holes = self.holes
        grounds = [hole.proof.ground for hole in holes] or [self.passing[0].ground]
        found = {g.suite: Found(g.suite, {"description": _DESCRIPTION}, []) for g in grounds}
        for proof, mutants in holes:
            _, header, vectors = found[proof.ground.suite]
            if entry := proof.finding.trial.seed.entry:
                header["profile"] = entry.file.profile_name
            vectors.append(_vector_for(proof, mutants[0].place))
        return [*found.values()]


def _vector_for(proof: Proof, place: str) -> dict[str, Any]:
    trial, description = proof.finding.trial, f"It catches a fault in {place}. {_CAUTION}"
    vector = literal_vector(trial, proof.ground.suite, proof.vector, description, proof.expected)
    if not trial.seed.entry:
        return vector
    kept = {name: vector[name] for name in _KEPT_IN_AN_EDIT if name in vector}
    change = {"inputs": {"based_on": trial.seed.entry.vector.id}, trial.member: trial.changes}
    return kept | change | {"expected": proof.expected}
