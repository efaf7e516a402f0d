"""Which of a suite's operations an implementation is sent."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from ..adapters.subject import Subject
from ..base.errors import VecrunError
from ..base.slips import is_slip
from ..reconstruct.suite import Suite
from ..vectors.model import Case
from .judge.classify import Skip


class Operations:
    def __init__(self, suite: Suite, subject: Subject) -> None:
        self._suite, self._subject = suite, subject
        self._skips: dict[object, Skip | None] = {}

    @cached_property
    def _declared(self) -> list[str]:
        try:
            return self._subject.spec.declared_operations(self._subject.greeting)
        except VecrunError as error:
            raise error.at(f'implementation "{self._subject.name}"') from None

    @cached_property
    def _in_the_suite(self) -> Counter[str]:
        """Counted in the implementation's spelling. This takes a pass over the suite."""
        names = (case.operation for case in self._suite.cases())
        return Counter(self._subject.spec.spelling_of(name) for name in names if name)

    def skip(self, case: Case) -> Skip | None:
        """Why the case's operation is not to be sent, if it is not."""
        if case.operation and case.operation not in self._skips:
            self._skips[case.operation] = self._decide(case.operation, case)
        return self._skips.get(case.operation)

    def _decide(self, operation: str, case: Case) -> Skip | None:
        spec, name = self._subject.spec, self._subject.spec.spelling_of(operation)
        is_left_out = spec.leaves_out(operation)
        # What could not start has declared nothing, and its vectors must fail as `not_run`.
        if name in self._declared or (self._subject.presence == "broken" and not is_left_out):
            return None
        for near in (near for near in self._declared if is_slip(name, near)):
            # Two operations may have like names, but a lone vector among many is a slip.
            counts = self._in_the_suite
            if not counts[near] or counts[name] == 1 < counts[near]:
                why = (
                    f'it skips, as {self._subject.name} has the operation "{near}" and not "{name}"'
                )
                place = case.origin.place_in_reports(case.anchor)
                self._suite.account.doubt("value", operation, place, why)
        why = f"the implementation does not declare the operation {operation}"
        if not (self._declared or is_left_out):
            why += f", or any other; {spec.how_to_declare_operations}"
        return Skip(why, None if is_left_out else self._declaration())

    def _declaration(self) -> tuple[str, list[str]]:
        """A list of operations lets the others skip. Where it would be empty, a pattern must."""
        if self._declared:
            return "operations", self._declared
        return "may_skip", [*(self._subject.spec.may_skip or ()), f"{self._suite.name}/*"]

    def refuse_those_without(self, cases: Iterable[Case]) -> None:
        """Raise an error for a case that has no operation, if the implementation needs one."""
        why = self._subject.spec.why_it_needs_an_operation
        if why and self._subject.presence == "available":
            for case in (case for case in cases if not case.operation):
                raise VecrunError(
                    f'{case.place}: vector "{case.id}" has no operation, so it cannot be sent to '
                    f'implementation "{self._subject.name}": {why}',
                    "an implementation's `suites` can keep such a suite from it",
                )
