"""Which vectors an implementation is not sent, because it lacks a verdict, feature or operation."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from ..adapters.connection import Connection
from ..base.errors import VecrunError, listing
from ..base.slips import is_slip, slip_among
from ..reconstruct.suite import Suite
from ..vectors.model import INVALID, VALID, Case
from .judge.judging import Skip


class Skipping:
    """`accepts` tells whether a verdict says yes."""

    def __init__(
        self, suite: Suite, connection: Connection, accepts: Callable[[str], bool]
    ) -> None:
        self._suite, self._connection, self._accepts = suite, connection, accepts
        self._spec, self._greeting = connection.spec, connection.greeting
        self._is_absent = connection.presence == "absent"
        self._has_verdicts = (self._spec.verdicts, self._greeting.verdicts) != (None, None)
        self._decided: dict[object, Skip | None] = {}

    def skips(self, cases: list[Case]) -> dict[str, Skip]:
        """By id, the cases that are not to be sent."""
        if not (self._is_absent or self._has_verdicts):
            cases = [case for case in cases if case.skip or case.requires or case.operation]
        return {case.id: skip for case in cases if (skip := self._skip(case))}

    def _skip(self, case: Case) -> Skip | None:
        if case.skip or self._is_absent:
            return Skip(case.skip or "the optional implementation is not installed")
        verdicts = case.expected.verdicts if case.expected else (VALID,)
        if (key := (case.operation, case.requires, verdicts)) not in self._decided:
            found = (
                self.for_operation(case),
                self._for_features(case),
                *self._for_verdicts(case, verdicts),
            )
            # Of several reasons, one that the config declares is enough.
            self._decided[key] = min(
                filter(None, found), key=lambda s: bool(s.undeclared), default=None
            )
        return self._decided[key]

    def _for_verdicts(self, case: Case, verdicts: tuple[str, ...]) -> Iterable[Skip]:
        for declared in (self._spec.verdicts, self._greeting.verdicts):
            known = {VALID, INVALID, *(declared or ())}
            # Only a rejection code can be lacking. Skipping the vectors that expect a word such as
            # "success" would let an implementation pass by rejecting everything.
            if (
                declared is not None
                and known.isdisjoint(verdicts)
                and not any(map(self._accepts, verdicts))
            ):
                self._doubt_slips(case, "verdict", verdicts, known)
                why = f"the implementation does not declare the verdict {listing(verdicts)}"
                yield Skip(why, None if declared is self._spec.verdicts else ("verdicts", declared))

    def _for_features(self, case: Case) -> Skip | None:
        features = {*(self._spec.features or ()), *(self._greeting.features or ())}
        if not (lacking := [name for name in case.requires if name not in features]):
            return None
        self._doubt_slips(case, "feature", lacking, features)
        why = f"requires {listing(lacking)}, which the implementation does not declare"
        return Skip(why, ("features", sorted(features)) if self._spec.features is None else None)

    def declares(self, operation: str) -> bool:
        # What could not start has declared nothing, and its vectors must fail as `not_run`.
        if self._connection.presence == "broken":
            return not self._spec.leaves_out(operation)
        return self._spec.spelling_of(operation) in self._operations

    def for_operation(self, case: Case) -> Skip | None:
        if not (operation := case.operation) or self.declares(operation):
            return None
        spec, declared = self._spec, self._operations
        name, is_left_out = spec.spelling_of(operation), spec.leaves_out(operation)
        for near in (near for near in declared if is_slip(name, near)):
            # Two operations may have like names, but a lone vector among many is a slip.
            counts = self._operations_in_the_suite
            if not counts[near] or counts[name] == 1 < counts[near]:
                self._doubt(case, "operation", operation, f'"{near}" and not "{name}"')
        why = f"the implementation does not declare the operation {operation}"
        if is_left_out:
            return Skip(why)
        if declared:
            return Skip(why, ("operations", declared))
        # An empty list of operations would skip everything, so only a pattern can allow this.
        patterns = [*(spec.may_skip or ()), f"{self._suite.name}/*"]
        return Skip(
            f"{why}, or any other; {spec.how_to_declare_operations}", ("may_skip", patterns)
        )

    @cached_property
    def _operations(self) -> list[str]:
        try:
            return self._spec.declared_operations(self._greeting)
        except VecrunError as error:
            raise error.at(f'implementation "{self._connection.name}"') from None

    @cached_property
    def _operations_in_the_suite(self) -> Counter[str]:
        """Counted in the implementation's spelling. This takes a pass over the suite."""
        names = (case.operation for case in self._suite.cases())
        return Counter(self._spec.spelling_of(name) for name in names if name)

    def _doubt_slips(self, case: Case, noun: str, wanted: Iterable[str], known: set[str]) -> None:
        """A declaration lets every other word skip, and so also a misspelt one."""
        for word in wanted:
            if near := slip_among(word, sorted(known)):
                self._doubt(case, noun, word, f'"{near}" and not "{word}"')

    def _doubt(self, case: Case, noun: str, word: str, instead: str) -> None:
        why = f"it skips, as {self._connection.name} has the {noun} {instead}"
        self._suite.account.doubt("value", word, case.origin.place_in_reports(case.anchor), why)
