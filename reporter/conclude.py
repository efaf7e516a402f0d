"""What can be said only of a whole run. A run, `merge` and the pytest plugin all end here."""

from ..vectors.errors import counted, listing
from .report import Report


def conclude(report: Report) -> None:
    """Add the errors that follow from the counts and the stale gaps."""
    report.stale_gaps = sorted(
        set(report.stale_gaps), key=lambda s: (s.gap, s.vector, s.implementation or "", s.cause)
    )
    if report.strict and report.stale_gaps:
        gaps = sorted({stale.gap for stale in report.stale_gaps})
        report.errors.append(
            f"strict: {counted(len(gaps), 'stale gap')}: {listing(gaps)}\n"
            "hint: `vecrun gaps prune` removes what is stale"
        )
    if report.selection.shard is None and not report.errors:
        report.errors += _nothing_judged(report)


def is_conclusion(error: str) -> bool:
    """Whether `conclude` would add this error again, to the merged shards."""
    return error.startswith("strict: ") and "stale gap" in error.partition("\n")[0]


def _nothing_judged(report: Report) -> list[str]:
    absent = report.runtime_context.verifiers_absent
    errors = [
        f'implementation "{row.implementation}" skipped all of suite "{row.suite}", so nothing was judged'
        for row in report.rows
        if 0 < row.counts.total == row.counts.skip and row.implementation not in absent
    ]
    summary = report.summary
    if not errors and summary.total == summary.skip:
        why = "no implementation is installed" if summary.total else "no vector was selected"
        return [f"nothing was judged: {why}"]
    return errors
