"""Who is asked what, in a suite that has `then`."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from ..base.errors import RunError, VecrunError, listing
from ..reconstruct.suite import Suite
from ..vectors.model import Case
from .conclusion import MIXED_INPUTS
from .lane import Lane
from .pairs import Product
from .report import Sent
from .results import ARROW, members_of, pair_name
from .selection import Selection


class Cast:
    """An implementation takes the roles whose operations it declares. `lanes` has one for each."""

    def __init__(self, suite: Suite, lanes: Sequence[Lane], selection: Selection) -> None:
        assert suite.handover
        self._suite, self._selection, self._steps = suite, selection, suite.handover.steps
        self.lanes = {lane.connection.name: lane for lane in lanes}
        for name in (name for name in self.lanes if ARROW in name):
            raise VecrunError(f'implementation "{name}" is named like a pair', "rename it")
        self.operations: dict[str, set[str]] = {}
        """For each implementation and each pair that is judged, the operations of its vectors."""
        self.products: dict[str, dict[str, Product]] = {name: {} for name in self.lanes}
        self.held: set[str] | None = None
        """The ids that some lane has taken in its turn."""
        roles = {*self._steps, *(then.operation for then in self._steps.values())}
        direct = suite.handover.thens.keys() - self._steps.keys()
        is_offered = {name for name in direct if self._declaring(name)}
        for name, lane in self.lanes.items():
            declares = lane.skipping.declares
            if not any(map(declares, roles)):
                self._add(name, {*suite.handover.thens})  # It skips them, as in any other suite.
            elif any(declares(each) or each not in roles & is_offered for each in direct):
                self._add(name, direct)
        for (producer, making), (consumer, reading) in itertools.product(
            self.lanes.items(), repeat=2
        ):
            shared = {
                name
                for name, then in self._steps.items()
                if making.skipping.declares(name) and reading.skipping.declares(then.operation)
            }
            self._add(pair_name(producer, consumer), shared)
            if shared and not selection.takes(pair_name(producer, consumer)):
                making.ran_all = reading.ran_all = False

    def _add(self, name: str, operations: set[str]) -> None:
        if operations and self._selection.takes(name):
            self.operations[name] = operations

    def _declaring(self, operation: str) -> list[str]:
        return [
            name
            for name, lane in self.lanes.items()
            if lane.connection.presence != "absent" and lane.skipping.declares(operation)
        ]

    def in_turn(self, name: str, batches: Iterable[list[Case]]) -> Iterator[list[Case]]:
        """For a run that takes one lane after another, and so needs one producer's outputs."""
        for other in self.products.keys() - members_of(name)[:1]:
            self.products[other].clear()
        held = self.held = self.held or set()
        for cases in batches:
            held.update(case.id for case in cases)
            yield cases

    def require_roles(self, operations: Iterable[str]) -> None:
        """Each of these operations needs a producer and a consumer, unless only pairs are named."""
        named = self._selection.implementations
        if named and self.lanes.keys().isdisjoint(named):
            return
        for name in (name for name in operations if name in self._steps):
            for role, operation in (("producer", name), ("consumer", self._steps[name].operation)):
                if not self._declaring(operation):
                    raise VecrunError(
                        f'suite "{self._suite.name}" has no {role}: the operation "{operation}" is '
                        f"not declared by {listing(self._described(each) for each in self.lanes)}",
                        "add an --implementation that has it"
                        if named
                        else "a Python module declares its functions, a stream greets with "
                        "`operations`, and any kind can list `operations` in the config",
                    )

    def errors(self) -> Iterator[RunError]:
        assert self._suite.handover
        for operation, consumers in self._suite.handover.trusted.items():
            for name in sorted(name for name, is_trusted in consumers.items() if not is_trusted):
                yield RunError(
                    f'implementation "{name}" fails the vectors of {operation} that suite '
                    f'"{self._suite.name}" has itself, so what it reads back shows nothing',
                    f"correct it, or leave {operation} out of its `operations`",
                    kind="misbehaviour",
                )

    def sent(self) -> list[Sent]:
        assert self._suite.handover
        forms = [] if self._suite.account.settles(MIXED_INPUTS) else self._suite.handover.sent
        return [Sent(self._suite.name, *form) for form in forms]

    def _described(self, name: str) -> str:
        return f'"{name}"' + " (not installed)" * (self.lanes[name].connection.presence == "absent")
