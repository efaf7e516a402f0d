"""`vecrun lint`."""

from functools import partial
from typing import Any

import click

from ...authoring.lint.checks import lint_suite
from ...authoring.lint.findings import FAULTS, SCHEMA, LintReport
from ...base.errors import counted
from ...base.jsontext import pretty
from ...base.writing import json_kind
from ..guard.outputs import Outputs
from ..project.opening import Project
from . import flags as shared
from .parsing import guarded_outputs
from .printing import say_lines, verbose_flag


@click.command()
@shared.suite_flags
@click.option("--strict", is_flag=True, help="Exit 1 on any finding.")
@shared.output_flag("json", "JSON", json_kind("report of `vecrun lint`", SCHEMA))
@verbose_flag
def lint(**flags: Any) -> int:
    """Check suites for contradictions, duplicates, unused parts and weakness.

    Exits 1 on a contradiction or a requirement that no vector tests (with --strict, on any
    finding), 2 when a suite cannot be read, and otherwise 0.

    \b
    Example:
      vecrun lint vectors.json --strict
    """
    with guarded_outputs() as outputs:
        return _lint(flags, outputs)


def _lint(flags: shared.Flags, outputs: Outputs) -> int:
    project = Project(flags["config"])
    specs = project.choose_suites(flags["paths"], flags["format"], flags["suite"])
    suites = [project.open_suite(name, spec) for name, spec in specs.items()]
    outputs.clear(suites)
    lints = [
        lint_suite(s, partial(project.open_suite, s.name, s.spec), project.implementations)
        for s in suites
    ]
    kinds = [finding.kind for each in lints for finding in each.findings]
    faults = [kind for kind in kinds if kind in FAULTS]
    code = 1 if (kinds if flags["strict"] else faults) else 0
    for each in lints:
        for kind in dict.fromkeys(finding.kind for finding in each.findings):
            label = kind.upper() if kind in FAULTS else kind
            lines = [f"{label}  {each.suite}: {f.message}" for f in each.findings if f.kind == kind]
            say_lines(lines, flags["verbose"], outputs.uses_stdout)
    closing = [
        f"{each.suite}: accepting everything passes {each.accept_all_passes} of {each.judged}, "
        f"rejecting everything passes {each.reject_all_passes} of {each.judged}"
        for each in lints
    ]
    found = [counted(faults.count(k), name) for k, name in FAULTS.items() if k in faults]
    advice = counted(len(kinds) - len(faults), "piece")
    totals = f"{', '.join(found) or '0 contradictions'}, {advice} of advice"
    closing.append(f"{totals if kinds else 'nothing found'} (exit {code})")
    say_lines(closing, to_stderr=outputs.uses_stdout)
    outputs.write(lambda _: [pretty(LintReport(SCHEMA, code, lints)).encode()])
    return code
