"""The config under which an exported file is judged as its suite is. A file holds no match rule."""

from collections.abc import Mapping

from ...base.jsontext import builtins
from ...base.toml_text import toml_table
from ...vectors.rules import Tolerance
from .exporting import Export


def config_for(export: Export, path: str, tolerances: Mapping[str, Tolerance]) -> str | None:
    """As TOML, or None where the file needs no config."""
    suite = export.suite
    # A mapping may give an output to a rejected record, which in a native file raises a doubt.
    open_doubts = {doubt.id for doubt in suite.doubts}
    settled = [doubt.id for doubt in export.loaded.doubts if doubt.id not in open_doubts]
    stated = {"path": path, "settled": settled, "match": builtins(suite.spec.match)}
    tables = [toml_table(["suites", suite.name], {k: v for k, v in stated.items() if v})]
    for name, operation in (suite.spec.operations or {}).items():
        if operation.match is not None:
            steps = ["suites", suite.name, "operations", name]
            tables.append(toml_table(steps, {"match": builtins(operation.match)}))
    if not (settled or suite.spec.match or tables[1:]):
        return None
    for name in dict.fromkeys(rule.tolerance for rule in suite.rules if rule.tolerance):
        tables.append(toml_table(["tolerances", name], builtins(tolerances[name])))
    plugins = {rule.plugin.name: rule.plugin.target for rule in suite.rules if rule.plugin}
    needs = [f'# The comparator "{name}" is a plug-in: {code}\n' for name, code in plugins.items()]
    return "\n".join(tables) + "".join(needs)
