"""One implementation's answers as the expectation, for vectors that have none."""

from collections.abc import Callable, Iterable

from msgspec import UNSET, structs

from ..adapters.model import Answer, Fault, Observation, Unsupported
from ..vectors.model import VALID, Case, Expected
from .judge.judging import Skip

# Verdicts that report a fault of the implementation rather than a judgement of the input.
_STRAY = ("", "ok", "error", "exception", "crash", "timeout", "panic", "unsupported")


def as_expectation(
    observation: Observation | Skip, accepts: Callable[[str], bool]
) -> Expected | Fault | Unsupported:
    """What a trusted answer says should be expected, or why it says nothing.

    `accepts` tells whether a verdict says yes.
    """
    if isinstance(observation, Skip):
        return Unsupported(observation.reason)
    if not isinstance(observation, Answer):
        return observation
    if observation.verdict.lower() in _STRAY:
        return Fault("protocol", f'"{observation.verdict}" is no verdict')
    has_output = observation.output is not UNSET
    if has_output and observation.verdict != VALID and accepts(observation.verdict):
        why = "only the output of `valid` is compared"
        return Fault("protocol", f'it accepts with "{observation.verdict}", but {why}')
    return Expected(
        observation.verdict, observation.output if observation.verdict == VALID else UNSET
    )


class Reference:
    """What the reference implementation said to the cases of a suite that expect nothing."""

    def __init__(
        self, answers: Iterable[tuple[Case, Observation | Skip]], accepts: Callable[[str], bool]
    ) -> None:
        self._said = {case.id: as_expectation(seen, accepts) for case, seen in answers}

    def with_expectations(self, cases: list[Case]) -> list[Case]:
        return [
            structs.replace(case, expected=said) if isinstance(said, Expected) else case
            for case in cases
            for said in [self._said.get(case.id)]
        ]

    def in_place_of_answer(self, case: Case) -> Observation:
        """What the other implementations are given where the reference gave no expectation."""
        said = self._said[case.id]
        assert not isinstance(said, Expected)
        if isinstance(said, Unsupported):
            return Unsupported(f"the reference skips it: {said.reason}")
        message = f"the reference gave no answer ({said.kind}: {said.message})"
        return Fault("not_run", message, said.stderr)
