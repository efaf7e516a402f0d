"""The rules of judging that differ between releases."""

from collections.abc import Iterable

from ...adapters.kinds.interface import ImplementationSpec
from ...reconstruct.suite import Suite
from ...vectors.rules import Rule
from .comparators import comparator_of
from .comparators.interface import Comparator
from .vocabulary import Vocabulary


class Rulebook:
    """Today's rules. To check an older bundle, a subclass gives those that its release had."""

    fails_idle_comparisons = True
    """Whether it is a fault that an anchor or a candidate of a cross-check compares nothing."""

    def comparator(self, rule: Rule) -> Comparator:
        return comparator_of(rule)

    def vocabulary(self, suite: Suite, declared: Iterable[str]) -> Vocabulary:
        return Vocabulary(suite, declared)

    def decoder(self, spec: ImplementationSpec) -> ImplementationSpec:
        """The spec whose `decode` is to read this implementation's recorded replies."""
        return spec


TODAY = Rulebook()
