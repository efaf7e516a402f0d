"""Deciding a mutant's status: ask it the vectors, and else search for an input that shows it."""

import contextlib
import itertools
import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from msgspec import structs

from ...adapters.connection import Connection
from ...adapters.kinds.python_mutants import Mutants, Survey
from ...adapters.model import Fault, Observation, Question
from ...adapters.pool import Pool
from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...reporter.judge.judging import judge
from ...reporter.lane import Lane, was_not_run
from ...reporter.settings import Settings
from ...vectors.model import Case, Expected
from ..search.panel import Finding, Kind, Panel, are_plainly_alike, expectation_from, is_costly
from ..search.starting import Ground
from ..search.trials import Seed, Trial
from ..search.varying import Varier
from .mutants import BrokenCopy, Mutant, Proof, SourceMutant

M = TypeVar("M", bound=Mutant)
_INPUTS_AT_ONCE = 128
_MOST_FALSE_LEADS = 4
_TIMES_ASKED_AGAIN = 3
_SPARE_SECONDS, _MOST_SLOWDOWN = 3, 20
_SHARE_FOR_UNREACHED = 8
"""The search is this much shorter for a function that no vector enters."""


class Passing(NamedTuple):
    """A vector that the original passes."""

    ground: Ground
    seed: Seed
    question: Question
    seen: Observation

    def is_failed_by(self, seen: Observation) -> bool:
        if are_plainly_alike((self.seen, seen)):
            return False
        case = self.seed.case
        return judge(case, seen, self.ground.lanes[0].rules_for(case)).status == "fail"


def passing_among(grounds: Sequence[Ground]) -> list[Passing]:
    return [
        Passing(ground, trial.seed, lane.questions([case])[0], seen)
        for ground in grounds
        for lane in ground.lanes
        for trial, [seen] in ground.asked
        if (case := trial.seed.case).expected
        and judge(case, seen, lane.rules_for(case)).status == "pass"
    ]


class Duel(Panel):
    """The original and a mutant. A finding is an input whose vector the mutant would fail."""

    def kind_of(self, case: Case, seen: Sequence[Observation]) -> Kind | None:
        expected, other = expectation_from(self.lanes[0], case, seen[0]), seen[1]
        if not isinstance(expected, Expected):
            return None
        rules = self.lanes[1].rules_for(case)
        if judge(structs.replace(case, expected=expected), other, rules).status != "fail":
            return None
        how = other.kind if isinstance(other, Fault) else getattr(other, "verdict", "")
        return *expected.verdicts, how


class Hunter(Generic[M]):
    """Works on one mutant at a time. A subclass says how the two are reached."""

    def __init__(self, passing: Sequence[Passing], runs: int, seed: int) -> None:
        self._passing, self._runs, self._seed = passing, runs, seed
        grounds = {each.ground: None for each in passing}
        self._stated = {dumps(s.case.question()) for ground in grounds for s in ground.seeds}

    def catcher(self, mutant: M, is_thorough: bool) -> Passing | None:
        """The first vector that it fails twice. Unless `is_thorough`, only some may be asked."""
        raise NotImplementedError

    def duel(
        self, mutant: M, ground: Ground, is_patient: bool
    ) -> contextlib.AbstractContextManager[Duel]:
        """Both in new processes."""
        raise NotImplementedError

    def starts(self, mutant: M) -> tuple[Sequence[Passing], int]:
        """The vectors to vary, and how often."""
        return self._passing, self._runs

    def is_too_slow(self) -> bool:
        """Whether the mutant that is being searched has used up its time."""
        return False

    def hunt(self, mutant: M) -> None:
        if caught := self.catcher(mutant, is_thorough=False):
            mutant.caught_by = caught.seed.case.id
            return
        starts, runs = self.starts(mutant)
        varier = Varier(f"{self._seed} {mutant.key}", mutant.hints)
        for ground, some in itertools.groupby(starts, lambda each: each.ground):
            seeds = [each.seed for each in some]
            if share := math.ceil(runs * len(seeds) / len(starts)):
                varied = ground.trials.varied(seeds, varier)
                self.prove(mutant, ground, itertools.islice(varied, share))

    def prove(self, mutant: M, ground: Ground, trials: Iterable[Trial]) -> None:
        """Give it a status, if it has none and one of the inputs tells it from the original."""
        remaining = iter(trials)
        for _ in range(_MOST_FALSE_LEADS):
            if mutant.status != "unproven" or not (hit := self._hit(mutant, ground, remaining)):
                return
            # A mutant that is merely slow would cost a time-out at each step of the shrinking.
            if hit.is_costly and not self._proof(mutant, ground, hit):
                continue
            with self.duel(mutant, ground, is_patient=False) as duel:
                shrunk = duel.shrunk(ground.trials, hit)
            if proof := self._proof(mutant, ground, shrunk) or self._proof(mutant, ground, hit):
                # A line can be reached in ways that no trace shows, so a hole needs every vector.
                if caught := self.catcher(mutant, is_thorough=True):
                    mutant.caught_by = caught.seed.case.id
                else:
                    mutant.proof = proof

    def _hit(self, mutant: M, ground: Ground, trials: Iterator[Trial]) -> Finding | None:
        """The smallest among the first few. One that is costly ends the asking at once."""
        hits: list[Finding] = []
        with self.duel(mutant, ground, is_patient=False) as duel:
            while not hits and (some := [*itertools.islice(trials, _INPUTS_AT_ONCE)]):
                for hit in duel.findings(some):
                    hits += [hit] if hit else []
                    if hit and hit.is_costly:
                        break
                    if self.is_too_slow():
                        return next(iter(hits), None)
        return min(hits, key=lambda hit: hit.trial.size, default=None)

    def _proof(self, mutant: M, ground: Ground, finding: Finding) -> Proof | None:
        """The original must answer alike each time, and the mutant fail each time."""
        lane, case = ground.lanes[0], finding.trial.case
        first = expectation_from(lane, case, finding.seen[0])
        # If the suite has this input, the original fails it.
        if dumps(case.question()) in self._stated or not isinstance(first, Expected):
            return None
        with self.duel(mutant, ground, is_patient=True) as duel:
            for _ in range(1 if finding.is_costly else _TIMES_ASKED_AGAIN):
                again = duel.again(finding)
                said = again and expectation_from(lane, case, again.seen[0])
                if not isinstance(said, Expected) or said.verdict != first.verdict:
                    return None
                if duel.differ(case, first, said):
                    return None
        return Proof(ground, finding, first)


def _first_failure(
    connection: Connection, vectors: Sequence[Passing]
) -> tuple[int, Observation] | None:
    answers = connection.ask(each.question for each in vectors)
    for number, (vector, seen) in enumerate(zip(vectors, answers, strict=True)):
        if vector.is_failed_by(seen):
            return number, seen
    return None


class SourceHunter(Hunter[SourceMutant]):
    """For the faults that vecrun puts into Python."""

    def __init__(
        self, passing: Sequence[Passing], runs: int, seed: int, survey: Survey, pair: list[Mutants]
    ) -> None:
        super().__init__(passing, runs, seed)
        self._survey, self._pair = survey, pair
        self._stable: set[Seed] = set()

    def _as(self, mutant: SourceMutant | None, is_patient: bool = False, side: int = 0) -> Mutants:
        fault = (mutant.source.file, mutant.change) if mutant else None
        return self._pair[side].become(self._survey, fault, is_patient)

    def _reaching(self, mutant: SourceMutant) -> Iterator[Sequence[Passing]]:
        """The vectors that reach its statement, and then those of each statement around it."""
        for lines in mutant.change.reach:
            yield [self._passing[n] for n in mutant.source.reaching(lines, len(self._passing))]

    def require_passes(self, vectors: Sequence[Passing]) -> None:
        """A failure shows nothing of a mutant unless the original, in its place, passes."""
        if failure := _first_failure(self._as(None, is_patient=True), vectors):
            raise VecrunError(
                f'the original does not always pass "{vectors[failure[0]].seed.case.id}"',
                "it may depend on chance, or on the vectors before it; --exclude leaves it out",
            )

    def catcher(self, mutant: SourceMutant, is_thorough: bool) -> Passing | None:
        rest, false_leads = self._passing if is_thorough else next(self._reaching(mutant)), 0
        while rest and (is_thorough or false_leads < _MOST_FALSE_LEADS):
            connection = self._as(mutant, is_patient=bool(false_leads) and is_thorough)
            if not (failure := _first_failure(connection, rest)):
                break
            number, seen = failure
            vector = rest[number]
            is_caught = not is_costly(seen) and _first_failure(connection, [vector])
            if is_caught or self._fails_anew(mutant, rest[: number + 1]):
                if vector.seed not in self._stable:
                    self.require_passes([vector])
                    self._stable.add(vector.seed)
                return vector
            rest, false_leads = rest[number + 1 :], false_leads + 1
        return None

    def _fails_anew(self, mutant: SourceMutant, vectors: Sequence[Passing]) -> bool:
        """Whether the last fails in a new process, which has filled no cache and has more time."""
        *_, seen = self._as(mutant, is_patient=True).ask(each.question for each in vectors)
        return vectors[-1].is_failed_by(seen)

    def starts(self, mutant: SourceMutant) -> tuple[Sequence[Passing], int]:
        *inner, outermost = self._reaching(mutant)
        if nearest := next(filter(None, inner), None):
            return nearest, self._runs
        if not inner or 0 < len(outermost) < len(self._passing):
            return outermost or self._passing, self._runs
        return self._passing, math.ceil(self._runs / _SHARE_FOR_UNREACHED)

    def is_too_slow(self) -> bool:
        """One that has lost a cache may answer rightly, but a thousand times later."""
        mutant, original = self._pair
        return mutant.seconds > _SPARE_SECONDS + _MOST_SLOWDOWN * original.seconds

    @contextlib.contextmanager
    def duel(self, mutant: SourceMutant, ground: Ground, is_patient: bool) -> Generator[Duel]:
        # To confirm, the two change places, as each place has its own order of sets.
        original = self._as(None, is_patient, side=not is_patient)
        yield Duel([*ground.lanes] * 2, [original, self._as(mutant, is_patient, side=is_patient)])


class CopyHunter(Hunter[BrokenCopy]):
    """For the implementations with `mutant_of`, which are all asked every vector."""

    def __init__(
        self, passing: Sequence[Passing], runs: int, seed: int, settings: Settings
    ) -> None:
        super().__init__(passing, runs, seed)
        self._settings = settings

    def catcher(self, mutant: BrokenCopy, is_thorough: bool) -> Passing | None:
        name, caught, has_passed = mutant.name, None, False
        for ground, group in itertools.groupby(self._passing, lambda each: each.ground):
            if not mutant.pool.spec.takes(ground.suite.name):
                continue
            with _started(mutant.pool, ground.patient) as pool:
                lane, vectors = Lane(ground.suite, pool, self._settings), [*group]
                skipped = lane.skipping.skips([each.seed.case for each in vectors])
                vectors = [each for each in vectors if each.seed.case.id not in skipped]
                for vector, status in zip(vectors, _statuses(lane, vectors), strict=True):
                    has_passed |= status == "pass"
                    if not caught and status == "fail" and _statuses(lane, [vector]) == ["fail"]:
                        caught = vector
        if not has_passed:
            message = f'implementation "{name}" passes no vector, so it shows nothing'
            raise VecrunError(message, f"`vecrun run --implementation {name}` shows why")
        return caught

    @contextlib.contextmanager
    def duel(self, mutant: BrokenCopy, ground: Ground, is_patient: bool) -> Generator[Duel]:
        timeout, [lane] = ground.patient if is_patient else ground.hasty, ground.lanes
        with _started(lane.connection, timeout) as one, _started(mutant.pool, timeout) as other:
            yield Duel([lane, Lane(ground.suite, other, self._settings)], [one, other])

    def prove(self, mutant: BrokenCopy, ground: Ground, trials: Iterable[Trial]) -> None:
        if mutant.pool.spec.takes(ground.suite.name):
            super().prove(mutant, ground, trials)


def _statuses(lane: Lane, vectors: Sequence[Passing]) -> list[str]:
    cases = [each.seed.case for each in vectors]
    return [
        "not_run" if was_not_run(seen) else judge(case, seen, lane.rules_for(case)).status
        for case, seen in zip(cases, lane.connection.ask(lane.questions(cases)), strict=True)
    ]


@contextlib.contextmanager
def _started(connection: Connection, timeout: float) -> Generator[Pool]:
    assert isinstance(connection, Pool)
    pool = connection.with_timeout(timeout)
    try:
        pool.start()
        if pool.presence != "available":
            why = pool.processes[0].start_fault
            raise VecrunError(f'implementation "{pool.name}" cannot start: {why}')
        yield pool
    finally:
        pool.stop()
