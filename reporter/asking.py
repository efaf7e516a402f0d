"""Putting a lane's cases to its implementation, and matching each with what came of it."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from msgspec import UNSET

from ..adapters.model import Observation, Question
from ..vectors.model import Case
from .judge.judging import Skip, expectation
from .lane import Lane

Batches = Iterable[list[Case]]
Seen = Observation | Skip
StandIn = Callable[[Case], Observation | None]
"""For a case that expects nothing: what stands for its answer, or None to ask it all the same."""


class Answered(NamedTuple):
    """A batch of cases, each with its observation, or with the reason why it was not sent."""

    cases: list[Case]
    seen: list[Seen]


def answers(
    lane: Lane, batches: Batches, last: bool = False, stand_in: StandIn | None = None
) -> Iterator[Answered]:
    """Ask the implementation. Without `stand_in`, a case that expects nothing is an error."""
    connection, waiting, unsent = lane.connection, list[Case](), dict[str, Seen]()

    def questions_of(cases: list[Case]) -> list[Question]:
        waiting.extend(cases)
        reasons = lane.unsent(cases)
        for case in [case for case in cases if case.expected is UNSET and case.id not in reasons]:
            if not stand_in:
                expectation(case)  # This raises the error.
            elif instead := stand_in(case):
                reasons[case.id] = instead
        unsent.update(reasons)
        return lane.questions([c for c in cases if c.id not in reasons] if reasons else cases)

    questions = itertools.chain.from_iterable(map(questions_of, batches))
    observations = connection.ask(questions, last and not lane.is_shared)
    while seen := list[Seen](itertools.islice(observations, connection.batch_size())):
        if unsent:
            seen = [*_with_unsent(seen, waiting, unsent)]
        yield Answered(waiting[: len(seen)], seen)
        del waiting[: len(seen)]
    if waiting:
        yield Answered(waiting, [unsent[case.id] for case in waiting])


def unjudged_answers(lane: Lane, batches: Batches) -> Iterator[tuple[Case, Seen]]:
    """Each case with its answer, for `record` and a reference, whose cases may expect nothing."""
    for cases, seen in answers(lane, batches, stand_in=lambda _: None):
        lane.watch_for_accepts(cases, seen)
        yield from zip(cases, seen, strict=True)


def _with_unsent(seen: list[Seen], cases: list[Case], unsent: dict[str, Seen]) -> Iterator[Seen]:
    """The observations of the first cases that were sent, and between them the others' reasons."""
    remaining = iter(cases)
    for observation in seen:
        while reason := unsent.pop(next(remaining).id, None):
            yield reason
        yield observation
