"""How a run stands against the known gaps: what is new, what has changed, and what is fixed."""

from typing import Literal

from ..report import Report

Change = Literal["new", "changed", "expired", "fixed", "gone"]
CHANGES: tuple[Change, ...] = ("new", "changed", "expired", "fixed", "gone")


def standing(report: Report) -> dict[Change, list[str]]:
    """The ids under each kind of change that there is, once for each implementation.

    A run without known gaps has no standing.
    """
    if not report.gaps or not (report.stale_gaps or report.summary.fail):
        return {}
    books = {name: report.gap_book(name) for name in report.names_in_rows}
    found: dict[Change, dict[tuple[str | None, str], None]] = {change: {} for change in CHANGES}
    for result in report.results if report.summary.fail else ():
        if result.status == "fail" and result.pin:  # No gap can excuse a failure without one.
            listed = books[result.implementation].listing(result.id)
            has_expired = any(g.expires and g.excuses(result) for g in listed)
            change = "expired" if has_expired else "changed" if listed else "new"
            found[change][result.implementation, result.id] = None
    for stale in report.stale_gaps:
        if stale.cause != "changed":
            change = "fixed" if stale.cause == "passes" else "gone"
            found[change][stale.implementation, stale.vector] = None
    return {change: [vector for _, vector in some] for change, some in found.items() if some}
