"""Whether an implementation could pass a suite by giving the same answer to every vector."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any

from msgspec import structs

from ...adapters.connection import Connection
from ...adapters.kinds.interface import ImplementationSpec
from ...adapters.model import Answer
from ...base.errors import counted
from ...base.limits import Limits
from ...base.plugins import PluginError
from ...reconstruct.suite import Suite
from ...reporter.judge.judging import judge
from ...reporter.judge.matching import Matcher
from ...reporter.lane import Lane
from ...reporter.settings import Settings, today
from ...vectors.model import INVALID, Case, Expected
from .findings import Finding

_ARBITRARY_OUTPUT = "an output that has nothing to do with the input"


class Weakness:
    """Puts constant answers through the judge of a real run, without starting anything.

    Vectors that such an answer cannot tell apart are judged once, and counted together.
    """

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._examples: dict[Hashable, Case] = {}
        self._outputs: dict[Hashable, Any] = {}
        """The output that stands for a constant one, for each of the examples."""
        self._counts = Counter[Hashable]()

    def add(self, case: Case, expected: Expected, matcher: Matcher) -> None:
        output, is_checked = self._constant_output(expected.outputs, matcher)
        key = expected.verdict, case.requires, case.operation, is_checked
        if key not in self._examples:
            self._examples[key], self._outputs[key] = case, output
        self._counts[key] += 1

    def _constant_output(self, outputs: list[Any], matcher: Matcher) -> tuple[Any, bool]:
        """An output that tells nothing of the input, and whether the vector would refuse it."""
        if not (outputs and self._suite.rules):
            return _ARBITRARY_OUTPUT, bool(outputs)
        for output in outputs:
            # Such as {} under `subset`: it asks for a shape, and for nothing in it.
            if not matcher.place().checks_anything(output):
                return output, False
        try:
            return _ARBITRARY_OUTPUT, matcher.mismatch(outputs, _ARBITRARY_OUTPUT) is not None
        except PluginError:  # In a run, that fails the vector.
            return _ARBITRARY_OUTPUT, True

    def passes(self, verdict: str) -> int:
        """How many vectors pass with this verdict, under the default settings."""
        lane = self._lane("", ImplementationSpec())
        return sum(self._counts[key] for key in self._examples if self._meets(key, verdict, lane))

    def findings(self, implementations: Mapping[str, ImplementationSpec]) -> Iterator[Finding]:
        """Those of the default settings, and then those that an implementation's settings add."""
        verbs = self._passing_ways(self._lane("", ImplementationSpec()), list(self._examples))
        for verb in verbs:
            yield Finding(
                "weak", f"an implementation that {verb} everything passes the whole suite"
            )
        for name, spec in implementations.items():
            lane = self._lane(name, spec)
            skips = lane.skipping.skips(list(self._examples.values()))
            sent = [key for key, skip in zip(self._examples, skips, strict=True) if not skip]
            total = sum(self._counts[key] for key in sent)
            what = f"the {counted(total, 'vector')} that it is sent"
            for verb in (verb for verb in self._passing_ways(lane, sent) if verb not in verbs):
                yield Finding(
                    "weak",
                    f'with the settings of "{name}", an implementation that {verb} everything '
                    f"passes {what if any(skips) else 'the whole suite'}",
                )

    def _lane(self, name: str, spec: ImplementationSpec) -> Lane:
        if spec.features is None:
            # It may only skip what its config says, so it is taken to have them all.
            required = {feature for case in self._examples.values() for feature in case.requires}
            spec = structs.replace(spec, features=sorted(required))
        if spec.operations is None and spec.greets_with_operations:
            named = {case.operation for case in self._examples.values()}
            spec = structs.replace(spec, operations=[name for name in named if name])
        return Lane(self._suite, Connection(name, spec, Limits()), Settings(today()))

    def _passing_ways(self, lane: Lane, keys: list[Hashable]) -> list[str]:
        """Which of "accepts" and "rejects" passes all of these vectors."""
        if not keys or not (first := self._examples[keys[0]].expected):
            return []
        ways: dict[str, Iterable[str]] = {
            "accepts": filter(lane.rules.accepts, first.verdicts),
            "rejects": filter(lane.rules.rejects, [INVALID, *lane.connection.spec.declared_codes]),
        }
        return [
            verb
            for verb, verdicts in ways.items()
            if any(all(self._meets(key, verdict, lane) for key in keys) for verdict in verdicts)
        ]

    def _meets(self, key: Hashable, verdict: str, lane: Lane) -> bool:
        case, answer = self._examples[key], Answer(0, verdict, self._outputs[key])
        return judge(case, answer, lane.rules_for(case)).status == "pass"
