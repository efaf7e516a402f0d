"""Deciding a mutant's status: ask it the vectors, and else search for an input that shows it."""

import contextlib
import itertools
from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from ...adapters.connection import Connection
from ...adapters.kinds.python_mutants import Mutants, Survey
from ...adapters.model import Fault, Observation, Question
from ...adapters.pool import Pool
from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...reporter.judge.judging import judge
from ...reporter.lane import Lane
from ...reporter.settings import Settings
from ...vectors.model import Case, Expected
from ..search.panel import Finding, Kind, Panel, are_plainly_alike, expectation_from
from ..search.starting import Ground
from ..search.trials import Seed, Trial
from ..search.varying import Varier
from .mutants import Mutant

_INPUTS_AT_ONCE = 128
_MOST_FALSE_LEADS = 4
_TIMES_ASKED_AGAIN = 3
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


class Hunter:
    """Works on one mutant at a time. A subclass says how the two are reached."""

    def __init__(self, passing: Sequence[Passing], runs: int, seed: int) -> None:
        self._passing, self._runs, self._seed = passing, runs, seed
        grounds = {each.ground: None for each in passing}
        self._stated = {dumps(s.case.question()) for ground in grounds for s in ground.seeds}

    def catcher(self, mutant: Mutant, is_thorough: bool) -> Passing | None:
        """The first vector that it fails. Unless `is_thorough`, only some may have been asked."""
        raise NotImplementedError

    def duel(
        self, mutant: Mutant, ground: Ground, is_patient: bool
    ) -> contextlib.AbstractContextManager[Duel]:
        """Both in new processes."""
        raise NotImplementedError

    def starts(self, mutant: Mutant) -> tuple[Sequence[Passing], int]:
        """The vectors to vary, and how often."""
        return self._passing, self._runs

    def hunt(self, mutant: Mutant) -> None:
        if caught := self.catcher(mutant, is_thorough=False):
            mutant.status, mutant.vector = "caught", caught.seed.case.id
            return
        starts, runs = self.starts(mutant)
        varier = Varier(f"{self._seed} {mutant.reported().diff or mutant.name}", mutant.hints)
        for ground, some in itertools.groupby(starts, lambda each: each.ground):
            seeds = [each.seed for each in some]
            share = -(-runs * len(seeds) // len(starts))
            varied = itertools.islice(ground.trials.varied(seeds, varier), share)
            if share and self.prove(mutant, ground, filter(None, varied)):
                return

    def prove(self, mutant: Mutant, ground: Ground, trials: Iterable[Trial]) -> bool:
        """Whether one of the inputs tells it from the original, which then gives it its status."""
        remaining = iter(trials)
        for _ in range(_MOST_FALSE_LEADS):
            with self.duel(mutant, ground, is_patient=False) as duel:
                hits: list[Finding] = []
                while not hits and (some := [*itertools.islice(remaining, _INPUTS_AT_ONCE)]):
                    hits = [*filter(None, duel.findings(some))]
                if not hits:
                    return False
                hit = min(hits, key=lambda hit: hit.trial.size)
                shrunk = duel.shrunk(ground.trials, hit)
            for finding in (each for each in (shrunk, hit) if self._is_sound(mutant, ground, each)):
                # A line can be reached in ways that no trace shows, so a hole needs every vector.
                if caught := self.catcher(mutant, is_thorough=True):
                    mutant.status, mutant.vector = "caught", caught.seed.case.id
                else:
                    mutant.status, mutant.proof = "missed", (ground, finding)
                return True
        return False

    def _is_sound(self, mutant: Mutant, ground: Ground, finding: Finding) -> bool:
        """The original must answer alike each time, and the mutant fail each time."""
        lane, case = ground.lanes[0], finding.trial.case
        if dumps(case.question()) in self._stated:
            return False  # The suite has this input, and the original fails it.
        first = expectation_from(lane, case, finding.seen[0])
        with self.duel(mutant, ground, is_patient=True) as duel:
            for _ in range(1 if finding.is_costly else _TIMES_ASKED_AGAIN):
                again = duel.again(finding)
                said = again and expectation_from(lane, case, again.seen[0])
                if not (isinstance(said, Expected) and isinstance(first, Expected)):
                    return False
                if said.verdict != first.verdict or duel.differ(case, first, said):
                    return False
        return True


def _is_a_timeout(seen: Observation) -> bool:
    return isinstance(seen, Fault) and seen.kind == "timeout"


class SourceHunter(Hunter):
    """For the faults that vecrun puts into Python."""

    def __init__(
        self, passing: Sequence[Passing], runs: int, seed: int, survey: Survey, pair: list[Mutants]
    ) -> None:
        super().__init__(passing, runs, seed)
        self._survey, self._pair = survey, pair

    def _as(self, side: int, mutant: Mutant | None, is_patient: bool = False) -> Mutants:
        fault = mutant and mutant.fault
        assert not isinstance(fault, Pool)
        return self._pair[side].become(
            self._survey, fault and (fault[0].file, fault[1]), is_patient
        )

    def _reaching(self, mutant: Mutant) -> Iterable[Sequence[Passing]]:
        """The vectors that reach its statement, and then those of each statement around it."""
        assert not isinstance(mutant.fault, Pool)
        source, change = mutant.fault
        numbers = (source.reaching(lines, len(self._passing)) for lines in change.reach)
        return ([self._passing[number] for number in some] for some in numbers)

    def catcher(self, mutant: Mutant | None, is_thorough: bool) -> Passing | None:
        rest = self._passing if is_thorough or not mutant else next(iter(self._reaching(mutant)))
        while rest:
            answers = self._as(0, mutant).ask(each.question for each in rest)
            numbered = enumerate(zip(rest, answers, strict=True))
            failures = ((n, each, seen) for n, (each, seen) in numbered if each.is_failed_by(seen))
            if not (failure := next(failures, None)):
                break
            number, vector, seen = failure
            if _is_a_timeout(seen):
                [seen] = self._as(0, mutant, is_patient=True).ask([vector.question])
            if vector.is_failed_by(seen):
                return vector
            rest = rest[number + 1 :]
        return None

    def starts(self, mutant: Mutant) -> tuple[Sequence[Passing], int]:
        nearest = next(filter(None, reaching := [*self._reaching(mutant)]), self._passing)
        is_far = not reaching[0] and len(nearest) == len(self._passing) and not any(reaching[:-1])
        return nearest, -(-self._runs // _SHARE_FOR_UNREACHED) if is_far else self._runs

    @contextlib.contextmanager
    def duel(self, mutant: Mutant, ground: Ground, is_patient: bool) -> Generator[Duel]:
        # To confirm, the two change places, as each place has its own order of sets.
        original, other = (
            self._as(not is_patient, None, is_patient),
            self._as(is_patient, mutant, is_patient),
        )
        yield Duel([*ground.lanes] * 2, [original, other])


class CopyHunter(Hunter):
    """For the implementations with `mutant_of`, which are all asked every vector."""

    def __init__(
        self, passing: Sequence[Passing], runs: int, seed: int, settings: Settings
    ) -> None:
        super().__init__(passing, runs, seed)
        self._settings = settings

    @contextlib.contextmanager
    def _started(self, connection: Connection, timeout: float) -> Generator[Pool]:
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

    def catcher(self, mutant: Mutant, is_thorough: bool) -> Passing | None:
        assert isinstance(mutant.fault, Pool)
        copy, caught, has_passed = mutant.fault, None, False
        for ground, group in itertools.groupby(self._passing, lambda each: each.ground):
            if not copy.spec.takes(ground.suite.name):
                continue
            with self._started(copy, ground.patient) as pool:
                lane, some = Lane(ground.suite, pool, self._settings), [*group]
                skipped = lane.skipping.skips([each.seed.case for each in some])
                some = [each for each in some if each.seed.case.id not in skipped]
                cases = [each.seed.case for each in some]
                for vector, seen in zip(some, [*pool.ask(lane.questions(cases))], strict=True):
                    case = vector.seed.case
                    if _is_a_timeout(seen) and not caught:
                        [seen] = pool.ask(lane.questions([case]))
                    if isinstance(seen, Fault) and seen.kind == "not_run":
                        continue
                    status = judge(case, seen, lane.rules_for(case)).status
                    has_passed |= status == "pass"
                    caught = caught or (vector if status == "fail" else None)
        if not has_passed:
            message = f'implementation "{copy.name}" passes no vector, so it shows nothing'
            raise VecrunError(message, f"`vecrun run --implementation {copy.name}` shows why")
        return caught

    @contextlib.contextmanager
    def duel(self, mutant: Mutant, ground: Ground, is_patient: bool) -> Generator[Duel]:
        assert isinstance(mutant.fault, Pool)
        timeout, [lane] = ground.patient if is_patient else ground.hasty, ground.lanes
        with (
            self._started(lane.connection, timeout) as one,
            self._started(mutant.fault, timeout) as other,
        ):
            yield Duel([lane, Lane(ground.suite, other, self._settings)], [one, other])

    def prove(self, mutant: Mutant, ground: Ground, trials: Iterable[Trial]) -> bool:
        assert isinstance(mutant.fault, Pool)
        return mutant.fault.spec.takes(ground.suite.name) and super().prove(mutant, ground, trials)
