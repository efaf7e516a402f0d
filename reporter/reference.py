"""One implementation's answers as the expectation, for vectors that have none."""

from collections.abc import Callable, Iterable

from msgspec import UNSET, structs

from ..adapters.model import Answer, Fault, Observation, Unsupported
from ..vectors.model import VALID, Case, Expected
from .judge.causes import message_of
from .judge.judging import Rules, Skip
from .results import Referred, Result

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

    def __init__(self, answers: Iterable[tuple[Case, Observation | Skip]], rules: Rules) -> None:
        self._name, self._scrub = rules.implementation, rules.scrub
        self._said: dict[str, Expected | Fault | Unsupported] = {}
        self._messages: dict[str, str] = {}
        for case, seen in answers:
            said = self._said[case.id] = as_expectation(seen, rules.accepts)
            if isinstance(said, Fault):
                self._messages[case.id] = f"{said.kind}: {said.message}"
            elif isinstance(seen, Answer) and seen.verdict != VALID:
                self._messages[case.id] = message_of(seen.detail)

    def name_in(self, result: Result) -> None:
        """Say in a result that its expectation is the reference's, if it is."""
        if result.id in self._said and result.status not in ("pass", "skip"):
            result.reference = Referred(
                self._name, self._scrub(self._messages.get(result.id, "")) or None
            )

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
        message = f'the reference "{self._name}" gave no answer ({said.kind}: {said.message})'
        return Fault("not_run", message, said.stderr)
