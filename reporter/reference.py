"""One implementation's answers as the expectation, for vectors that have none."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import UNSET, structs

from ..adapters.model import Answer, Fault, Observation, Unreadable, Unsupported
from ..reconstruct.suite import Suite
from ..vectors.model import VALID, Case, Expected
from .judge.classify import Skip

# Verdicts that report a fault of the implementation rather than a judgement of the input.
_STRAY = ("", "ok", "error", "exception", "crash", "timeout", "panic", "unsupported")


def as_expectation(observation: Observation | Skip) -> Expected | Fault | Unsupported:
    """What a trusted answer says should be expected, or why it says nothing."""
    if isinstance(observation, Skip):
        return Unsupported(observation.reason)
    if not isinstance(observation, Answer):
        return observation
    if observation.verdict.lower() in _STRAY:
        return Fault("protocol", f'"{observation.verdict}" is no verdict')
    if isinstance(observation.output, Unreadable):
        return Fault("protocol", observation.output.why)
    return Expected(
        observation.verdict, observation.output if observation.verdict == VALID else UNSET
    )


class Referenced(Suite):
    def __init__(self, suite: Suite, answers: Iterable[tuple[Case, Observation | Skip]]) -> None:
        super().__init__(suite.name, suite.rules)
        self._suite = suite
        self._expected: dict[str, Expected] = {}
        self.unanswered: dict[str, Observation] = {}
        """What stands for the others' answers where the reference gave none."""
        for case, observation in answers:
            found = as_expectation(observation)
            if isinstance(found, Expected):
                self._expected[case.id] = found
            elif isinstance(found, Fault):
                message = f"the reference gave no answer ({found.kind}: {found.message})"
                self.unanswered[case.id] = Fault("not_run", message, found.stderr)
            else:
                self.unanswered[case.id] = Unsupported(f"the reference skips it: {found.reason}")

    @cached_property
    def codes(self) -> frozenset[str]:
        """Only the written ones: the reference's would vary with the filters and the shard."""
        return self._suite.codes

    def batches(self) -> Iterator[list[Case]]:
        for cases in self._suite.batches():
            yield [structs.replace(c, expected=self._expected.get(c.id, c.expected)) for c in cases]

    def written(self, cases: list[Case]) -> list[Case]:
        """The cases as their suite has them: the task is the same whatever the reference says."""
        return [structs.replace(c, expected=UNSET) if c.id in self._expected else c for c in cases]
