"""`--out DIR`: a run that leaves its evidence as a bundle."""

from pathlib import Path

from msgspec import UNSET, structs

from ...evidence.bundles.analysis import summarize
from ...evidence.bundles.recording import Recorder
from ...evidence.bundles.staging import Staging
from ...reporter.conclusion import conclude
from ...reporter.report import Report
from ...reporter.run import Watcher
from .. import __version__
from .plan import Plan


def perform_and_seal(plan: Plan, out: Path, watcher: Watcher) -> Report:
    """Make the run and write its bundle. The report is rebuilt from that bundle's files."""
    with Staging(out) as staging:
        recorder = Recorder(staging, plan.settings, [*plan.earlier_rounds, plan.pools])
        with staging.timing("implementations"):
            live = conclude(plan.perform(False, watcher, recorder.choice))
        staging.copy_settings_files(plan.project.snapshot, plan.gaps_snapshot)
        recorder.finish(plan.project.limits, plan.suites, live)
        report = summarize(staging, "run", plan.project.parts.comparators)
        rows = [structs.replace(row, suite_digest=UNSET) for row in report.rows]
        if (rows, report.errors) != (live.rows, live.errors):
            raise RuntimeError("the recorded evidence does not give the run's own results")
        staging.publish("run", __version__)
    report.timings, report.printed = live.timings, live.printed
    report.notes = [*live.notes, f"the evidence is sealed in {staging.label}"]
    return report
