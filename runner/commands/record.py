"""`vecrun record`."""

from typing import Any

import click

from ...authoring.diff.changes import SuiteDiff
from ...authoring.diff.render import as_text
from ...authoring.diff.summary import Diff
from ...authoring.record.recording import Recording
from ...authoring.record.rewrite import rewrite
from ...authoring.replacement import Journal, Replacement
from ...base.errors import VecrunError, counted, listing
from ...reconstruct.suite import FileSuite
from ...reporter.conclusion import unaccepting
from ..console import say
from ..project.opening import Project
from ..running.plan import Plan
from . import flags as shared
from .printing import refuse_doubts, say_doubts, say_lines, say_notes, say_written, verbose_flag


@click.command()
@shared.suite_flags
@shared.implementation_flags
@click.option(
    "--update", is_flag=True, help="Also rewrite the expectations of the vectors that fail."
)
@click.option("--partial", is_flag=True, help="If some vectors give errors, record the others.")
@shared.filter_flags
@shared.gaps_flag
@shared.strict_flag
@shared.jobs_flag
@verbose_flag
def record(**flags: Any) -> int:
    """Write a trusted implementation's answers into your vectors.

    It fills in the vectors that have no `expected`, and leaves the rest of each file as it was. An
    error is never recorded. Exits 0 when written or when there is nothing to write, and 2 when
    it could not, in which case nothing has changed.

    \b
    Example:
      vecrun record --implementation reference --update
    """
    project, verbose = Project(flags["config"]), flags["verbose"]
    plan = Plan(project, shared.options_from(flags))
    if len(plan.pools) != 1 or not (flags["implementation"] or plan.options.implementations):
        hint = f"pass --implementation with one of: {listing(project.implementations)}"
        raise VecrunError("name the one implementation to trust", hint)
    suites = _native_suites(plan)
    recording = Recording()
    plan.suites = suites
    with plan.run() as run:
        recording.ask(run, flags["update"])
    for suite in suites:
        suite.account.refuse_unread()
    say_notes(dict.fromkeys(run.report.notes))
    # What accepts no input would have a rejection recorded for every vector.
    has_shown_all = recording.asked_all and not recording.faults
    doubts = [*run.report.doubts, *(unaccepting(run.report) if has_shown_all else ())]
    say_doubts(doubts)
    refuse_doubts(project, flags["strict"], doubts, "nothing is written")
    _report_unrecorded(recording, flags["partial"], verbose)
    if not recording.expectations:
        met = f"it meets {counted(recording.confirmed, 'expectation')}"
        part = run.report.part
        extent = f" in {part.text}" if part else " in what was read" * bool(run.report.doubts)
        say(f"nothing to record{extent}: {met if flags['update'] else 'no expectation is missing'}")
        return 0
    files, diffs = Replacement(), list[SuiteDiff]()
    for suite in suites:
        if any(vector.startswith(f"{suite.name}/") for vector in recording.expectations):
            new = rewrite(suite, recording.expectations, project.root, project.open_suite, files)
            diffs.append(SuiteDiff(suite, new))
            if suite.spec.generate:
                say(f'note: `vecrun regenerate` will overwrite suite "{suite.name}"')
    say(as_text(Diff(diffs, plan.settings.gaps), verbose))
    files.carry_out(Journal(project.root if project.snapshot else suites[0].files.root))
    closing = f"recorded {counted(len(recording.expectations), 'expectation')}"
    say_written(files.lines(), closing, verbose)
    return 0


def _native_suites(plan: Plan) -> list[FileSuite]:
    native = [
        s for s in plan.suites if not (s.spec.reader.is_mapped or s.spec.source or s.spec.has_then)
    ]
    if others := [f'"{suite.name}"' for suite in plan.suites if suite not in native]:
        has_then = any(suite.spec.has_then for suite in plan.suites)
        lacking = "a `source`" + " or a `then`" * has_then
        message = (
            f"only a native suite without {lacking} can be recorded into, not {listing(others)}"
        )
        if not native or plan.options.selection.suites:
            hint = "`vecrun run --reference NAME` compares without recording"
            raise VecrunError(message, None if has_then else hint)
        say(f"note: {message}")
    return native


def _report_unrecorded(recording: Recording, partial: bool, verbose: bool) -> None:
    """Say which vectors got no usable answer. Without `partial`, a fault stops the command."""
    unrecorded = recording.faults | recording.left
    say_lines([f"not recorded  {vector}: {why}" for vector, why in unrecorded.items()], verbose)
    if unrecorded and not (recording.expectations or recording.confirmed):
        raise VecrunError(
            "the implementation gave no answer to record, so nothing is written",
            'record from another, or write the answer by hand, as in "expected": {"output": 3}',
        )
    if recording.faults and not partial:
        raise VecrunError(
            f"the implementation erred on {counted(len(recording.faults), 'vector')}, so nothing "
            "is written",
            "--partial records the others; if an exception is a rejection, name it in `rejects`",
        )
