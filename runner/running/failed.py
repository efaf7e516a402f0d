"""`--failed REPORT`: the failures of an earlier run."""

from collections.abc import Sequence
from pathlib import Path

from ...base.errors import VecrunError, listing
from ...base.paths import label_of
from ...base.patterns import SuiteNames
from ...reporter.render.json_report import read_report_file


def failures_in(file: Path, suites: Sequence[str]) -> dict[str, list[str]]:
    """By implementation, the ids that failed. If `suites` names any, only those count."""
    report, label = read_report_file(file), label_of(file)
    failed: dict[str, list[str]] = {}
    for result in report.results:
        if result.status == "fail":
            failed.setdefault(result.implementation, []).append(result.id)
    if not report.rows:
        # A rerun that could not be made has replaced the report, but has handed on its list.
        failed = report.selection.failed
    if not failed:
        why = f"its run had an error: {listing(report.errors, 1)}" if report.errors else None
        raise VecrunError(
            f"--failed: no vector failed in {label}, so there is nothing to run",
            why or "run without --failed to check every vector",
        )
    if not suites:
        return failed
    chosen = SuiteNames(suites)
    within = {name: [*filter(chosen.hold, ids)] for name, ids in failed.items()}
    if not any(within.values()):
        raise VecrunError(f"--failed: no vector of {listing(suites)} failed in {label}")
    return within
