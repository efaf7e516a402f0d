"""`vecrun run` and `vecrun demo`."""

import contextlib
import functools
import os
import sys
from typing import Any

import click
from msgspec import structs

from ...adapters.process.interpreter import INTERPRETER_VARIABLE
from ...base.errors import VecrunError
from ...reporter.conclusion import conclude
from ...reporter.report import Report
from ..project.opening import BUILTIN, Project
from ..running.delivery import Delivery
from ..running.plan import Plan
from ..running.progress import RunProgress
from . import flags as shared
from .parsing import guarded_outputs
from .rerun import rerun_command

_DEMO = {"paths": (f"{BUILTIN}envelope",), "python": "vecrun.envelope:handle", "returns": "reply"}


@click.command()
@shared.suite_flags
@shared.implementation_flags
@click.option(
    "--reference",
    metavar="NAME",
    help="Expect this implementation's answer for each vector that has no expectation.",
)
@shared.filter_flags
@shared.gaps_flag
@shared.judging_flags
@shared.pace_flags
@click.option("--in-process", is_flag=True, help="Call --python in this process, for a debugger.")
@shared.report_flags()
@shared.out_flag
def run(**flags: Any) -> int:
    """Run test vectors against implementations, and report what fails.

    Without a PATH, the config's suites run. Exits 0 when every vector passed or was skipped, 2 when
    the only failures are known gaps, and 1 for anything else.

    \b
    Example:
      vecrun run cts.json --format jsonpath-cts --python adapter.py:find
    """
    return _run("run", flags, flags)


@click.command()
@shared.filter_flags
@shared.judging_flags
@shared.pace_flags
@shared.report_flags()
@shared.out_flag
def demo(**flags: Any) -> int:
    """Try vecrun on a built-in suite and library, with no set-up.

    \b
    Example:
      vecrun demo --html demo.html
    """
    os.environ[INTERPRETER_VARIABLE] = sys.executable  # The library under test is vecrun's own.
    return _run("demo", flags, flags | _DEMO)


def _refuse_beside_in_process(flags: shared.Flags) -> None:
    if flags["out"] is not None:
        raise VecrunError("--in-process seals no bundle", "run without it to make evidence")
    if (flags["repeat"] or 1) > 1:
        raise VecrunError("--repeat needs fresh processes, so it does not go with --in-process")


def _run(command: str, typed: shared.Flags, flags: shared.Flags) -> int:
    outputs = guarded_outputs()
    delivery = Delivery(outputs, flags["verbose"])
    delivery.rerun = rerun_command(command, typed)

    def make() -> Report:
        is_demo = command == "demo"
        options = shared.options_from(flags)
        delivery.failed = options.selection.failed
        if options.debugger:
            _refuse_beside_in_process(flags)
        project = Project(flags.get("config"), discover=not is_demo)
        delivery.project = project.root
        plan = Plan(project, options, gaps=[] if is_demo else None)
        delivery.roots = {suite.name: suite.files.root for suite in plan.suites}
        plan.settings = structs.replace(plan.settings, command=delivery.public_rerun())
        delivery.debuggable = functools.cache(plan.can_call_in_process)
        outputs.clear(plan.suites)
        keeps_passes = bool(outputs.destinations or options.selection.failed)
        if options.debugger:
            # Progress would write over the debugger's prompt, and a `print` would spoil a report.
            with contextlib.redirect_stdout(sys.stderr if outputs.uses_stdout else sys.stdout):
                return conclude(plan.perform(keeps_passes))
        with RunProgress(plan) as progress:
            if flags["out"] is None:
                return conclude(plan.perform(keeps_passes, progress.judged))
            from ..running.sealing import perform_and_seal

            return perform_and_seal(plan, flags["out"], progress.judged)

    return delivery.make_and_deliver(make, flags["shard"])
