"""The rules of judging that differ between releases."""

from collections.abc import Iterable
from typing import Any

from ...adapters.kinds.interface import ImplementationSpec
from ...reconstruct.suite import Suite
from ...vectors.rules import Rule
from .comparators import comparator_of
from .comparators.interface import Comparator
from .double_star import rules_as_meant
from .vocabulary import Vocabulary


class Rulebook:
    """Today's rules. To check an older bundle, a subclass gives those that its release had."""

    fails_idle_comparisons = True
    """Whether it is a fault that an anchor or a candidate of a cross-check compares nothing."""

    def comparator(self, rule: Rule) -> Comparator:
        return comparator_of(rule)

    def read_rules(self, rules: list[Rule], expected_outputs: Iterable[Any]) -> list[Rule]:
        """The rules as they are to be applied to these outputs."""
        return rules_as_meant(rules, expected_outputs)

    def rules_of(self, suite: Suite) -> list[Rule]:
        outputs = (each for c in suite.cases() if c.expected for each in c.expected.outputs)
        rules = self.read_rules(suite.rules, outputs)
        for rule in (rule for rule in rules if rule.is_literal and "**" in rule.steps):
            suite.account.note(
                f'suite "{suite.name}": in the match rule at "{rule.at}", ** is read as the name '
                "of a member, and not as a wildcard"
            )
        return rules

    def vocabulary(self, suite: Suite, declared: Iterable[str]) -> Vocabulary:
        return Vocabulary(suite, declared)

    def decoder(self, spec: ImplementationSpec) -> ImplementationSpec:
        """The spec whose `decode` is to read this implementation's recorded replies."""
        return spec


TODAY = Rulebook()
