"""The match rules. Each is a `Comparator` in a file of this folder, with a row in this table."""

from typing import Any

from ....base.jsontext import identical
from ....base.plugins import type_in_words
from ....base.table import Table
from ....base.values import ABSENT
from ....vectors.rules import Rule
from .interface import Comparator
from .spellings import WithinTolerance

COMPARATORS: Table[type[Comparator]] = Table.of_modules(
    "comparator",
    __package__,
    {
        "hex": "spellings:Hex",
        "ignore": "partial:Ignore",
        "unordered": "unordered:Unordered",
        "ordered": "unordered:Ordered",
        "subset": "partial:Subset",
        "null-is-any": "partial:NullIsAny",
        "number-text": "spellings:NumberText",
        "double": "spellings:Double",
        "json-text": "spellings:JsonText",
        "html": "html_text:Html",
        "strict-numbers": "spellings:StrictNumbers",
        "toml-test": "toml_test:TomlTest",
    },
)


def comparator_of(rule: Rule) -> Comparator:
    if rule.plugin:
        return PluginComparator(rule)
    return COMPARATORS[rule.kind](rule) if rule.kind else WithinTolerance(rule)


class PluginComparator(Comparator):
    """A plug-in's `same(expected, observed)`. It is given the whole value at `at`."""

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
