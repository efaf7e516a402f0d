"""Who is asked what in a run: the implementations and pairs of each suite, and their lanes."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from ..adapters.connection import Connection
from ..base.errors import VecrunError
from ..reconstruct.suite import Suite
from ..vectors.model import Case
from .asking import Batches
from .casting import Cast
from .choice import Choice
from .judge.carrying import OutputAllowance
from .lane import Lane
from .pairs import Pair, PairLane
from .results import members_of
from .settings import Settings


class Roster:
    """Each lane and cast is made when it is first needed, because that starts implementations."""

    def __init__(
        self,
        settings: Settings,
        suites: Sequence[Suite],
        connections: Sequence[Connection],
        choice: Choice,
    ) -> None:
        self.settings, self.suites, self.connections = settings, suites, connections
        self.choice, self._allowance = choice, OutputAllowance()
        self.lanes: dict[tuple[str, str], Lane] = {}
        """By suite and implementation."""
        self.casts: dict[str, Cast] = {}
        """Of each suite that has `then`."""
        self.pairs: dict[str, Pair] = {}

    def judged_on(self, suite: Suite) -> list[Connection]:
        """With `then`, this has pairs, and starts the implementations to learn their roles."""
        if not (cast := self.cast(suite)):
            return [c for c in self._takers(suite) if self.settings.selection.takes(c.name)]
        found: list[Connection] = []
        for name in cast.operations:
            first, *second = (cast.lanes[member].connection for member in members_of(name))
            found.append(self.pairs.setdefault(name, Pair(first, *second)) if second else first)
        return found

    def _takers(self, suite: Suite) -> list[Connection]:
        reference = self.settings.selection.reference
        return [c for c in self.connections if c.name != reference and c.spec.takes(suite.name)]

    def cast(self, suite: Suite) -> Cast | None:
        if suite.handover and suite.name not in self.casts:
            lanes = [self.lane(suite, connection) for connection in self._takers(suite)]
            self.casts[suite.name] = Cast(suite, lanes, self.settings.selection)
        return self.casts.get(suite.name)

    def require_roles(self, suite: Suite, cases: Iterable[Case] | None = None) -> None:
        """The `cases`, by default the chosen ones, must have a producer and a consumer."""
        if cast := self.cast(suite):
            chosen = cases or itertools.chain.from_iterable(self.choice.batches(suite))
            cast.require_roles({case.operation or "": None for case in chosen})

    def require_named_pairs(self) -> None:
        known = {c.name for c in self.connections}.union(
            *(c.operations for c in self.casts.values())
        )
        for name in (name for name in self.settings.selection.implementations if name not in known):
            raise VecrunError(
                f'there is no pair "{name}" in the suites of this run',
                "the producer comes first, and each of the two must declare its operation",
            )

    def taken_by(
        self, suite: Suite, connection: Connection, batches: Batches
    ) -> Iterator[list[Case]]:
        """With `then`, a pair or an implementation has only the vectors of its own operations."""
        if not (cast := self.cast(suite)):
            return iter(batches)
        own = cast.operations[connection.name]
        return ([case for case in cases if (case.operation or "") in own] for cases in batches)

    def lane(self, suite: Suite, connection: Connection) -> Lane:
        if (key := (suite.name, connection.name)) in self.lanes:
            return self.lanes[key]
        if isinstance(connection, Pair):
            cast, producer = self.casts[suite.name], connection.producer.name
            sides = cast.lanes[producer], cast.lanes[connection.consumer.name]
            lane = PairLane(
                connection, *sides, cast.products[producer], self.settings, self._allowance
            )
        else:
            lane = Lane(suite, connection, self.settings, self._allowance)
            lane.is_shared = any(s.handover and connection.spec.takes(s.name) for s in self.suites)
        return self.lanes.setdefault(key, lane)
