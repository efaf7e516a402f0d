"""A plug-in's `same(expected, observed)`, as a comparator. It is given the whole value at `at`."""

from typing import Any

from ....base.jsontext import identical
from ....base.plugins import type_in_words
from ....base.values import ABSENT
from ....vectors.rules import Rule
from .interface import Comparator


class PluginComparator(Comparator):
    is_equivalence = holds_below = False

    def __init__(self, rule: Rule) -> None:
        super().__init__(rule)
        assert rule.plugin
        self._plugin = rule.plugin
        # Load it now, so that a broken plug-in shows even if it is never called.
        _ = self._plugin.function

    def applies(self, expected: Any, observed: Any) -> bool:
        return expected is not ABSENT and observed is not ABSENT

    def matches(self, expected: Any, observed: Any) -> bool:
        if identical(expected, observed):
            return True
        answer = self._plugin.call(expected, observed)
        if type(answer) is not bool:
            raise self._plugin.error(f"returned {type_in_words(answer)}, not True or False")
        return answer
