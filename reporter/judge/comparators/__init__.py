"""The match rules. Each is a `Comparator` in a file of this folder, with a row in this table."""

from ....base.table import Table
from ....vectors.rules import Rule
from .interface import Comparator
from .numbers import WithinTolerance
from .plugin import PluginComparator

COMPARATORS: Table[type[Comparator]] = Table.of_modules(
    "comparator",
    __package__,
    {
        "hex": "hex:Hex",
        "ignore": "ignore:Ignore",
        "unordered": "unordered:Unordered",
        "ordered": "ordered:Ordered",
        "subset": "partial:Subset",
        "null-is-any": "partial:NullIsAny",
        "number-text": "number_text:NumberText",
        "json-text": "json_text:JsonText",
        "html": "html_text:Html",
        "strict-numbers": "numbers:StrictNumbers",
        "toml-test": "toml_test:TomlTest",
    },
)


def comparator_of(rule: Rule) -> Comparator:
    if rule.plugin:
        return PluginComparator(rule)
    return COMPARATORS[rule.kind](rule) if rule.kind else WithinTolerance(rule)
