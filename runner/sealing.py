"""`--out DIR`: a run that leaves its evidence as a bundle."""

from collections.abc import Sequence
from pathlib import Path

from ..base.errors import VecrunError
from ..base.paths import label_of
from ..evidence.bundles.analysis import summarize
from ..evidence.bundles.reading import enclosing_bundle
from ..evidence.bundles.recording import Recorder
from ..evidence.bundles.staging import Staging
from ..reporter.report import Report, conclude
from ..reporter.session import Watcher
from . import __version__
from .output import STDOUT, Output
from .plan import Plan


def perform_and_seal(plan: Plan, out: Path, watchers: Sequence[Watcher] = ()) -> Report:
    """The report is the bundle's own summary."""
    refuse_inside(out)
    with Staging(out) as staging:
        recorder = Recorder(staging, plan.subjects)
        with staging.timing("implementations"):
            live = conclude(plan.perform(complete=False, watchers=[*watchers, recorder]))
        staging.copy_settings_files(plan.project.snapshot, plan.gaps_snapshot)
        recorder.finish(plan.settings, plan.project.limits, plan.suites)
        report = summarize(staging, "run", plan.project.parts.comparators)
        if (report.rows, report.errors) != (live.rows, live.errors):
            raise RuntimeError("the recorded evidence does not give the run's own results")
        staging.publish("run", __version__)
    report.notes = [*live.notes, f"the evidence is sealed in {staging.label}"]
    return report


def refuse_inside(file: str | Path, *bundles: Path) -> None:
    """Refuse a place in any sealed bundle, and in `bundles`, which may be broken or yet to come."""
    if file == STDOUT:
        return
    place = Path(file).resolve()
    named = (bundle for bundle in bundles if place.is_relative_to(bundle.resolve()))
    if bundle := next(named, None) or enclosing_bundle(place):
        message = f"writing {file} would alter the bundle {label_of(bundle)}"
        raise VecrunError(message, "name a place outside it")


def keep_reports_out(output: Output, *bundles: Path) -> None:
    """Refuse reports inside a bundle, and see to it that not even the refusal is written there."""
    refusals: list[VecrunError] = []
    for name, file in list(output.files.items()):
        try:
            refuse_inside(file, *bundles)
        except VecrunError as error:
            del output.files[name]
            refusals.append(error)
    if refusals:
        raise refusals[0]
