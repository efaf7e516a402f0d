"""The config under which an exported file is judged as its suite is. A file holds no match rule."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from ...base.jsontext import builtins
from ...vectors.rules import RuleSpec, Tolerance
from .exporting import Export


def config_for(export: Export, path: str, tolerances: Mapping[str, Tolerance]) -> str | None:
    """As TOML, or None where the file needs no config."""
    suite = export.suite
    operations = (suite.spec.operations or {}).items()
    # A mapping may give an output to a rejected record, which in a native file raises a doubt.
    open_doubts = {doubt.id for doubt in suite.doubts}
    stated: dict[str, Any] = {
        "settled": [doubt.id for doubt in export.loaded.doubts if doubt.id not in open_doubts],
        "match": _rules(suite.spec.match),
        "operations": {n: {"match": _rules(o.match)} for n, o in operations if o.match is not None},
    }
    if not any(stated.values()):
        return None
    table = {"path": path} | {key: value for key, value in stated.items() if value}
    sections: dict[str, Any] = {
        "suites": {suite.name: table},
        "tolerances": {
            rule.tolerance: builtins(tolerances[rule.tolerance])
            for rule in suite.rules
            if rule.tolerance
        },
    }
    plugins = {rule.plugin.name: rule.plugin.target for rule in suite.rules if rule.plugin}
    needs = [f'# The comparator "{name}" is a plug-in: {code}\n' for name, code in plugins.items()]
    return tomlkit.dumps({name: s for name, s in sections.items() if s}) + "".join(needs)


def _rules(rules: list[RuleSpec]) -> Any:
    """Each rule on a line of its own."""
    array: Any = tomlkit.array()
    for rule in rules:
        table: Any = tomlkit.inline_table()
        table.update(builtins(rule))
        array.append(table)
    return array.multiline(bool(rules))
