"""What can be said only of a whole run. A run, `merge` and the pytest plugin all end here."""

from collections.abc import Iterable

from ..base.errors import counted, listing
from .report import Report, Result


def conclude(report: Report, unannounced: Iterable[Result] = ()) -> None:
    """Add the errors that follow from the counts, the stale gaps and the unannounced skips."""
    report.stale_gaps = sorted(
        set(report.stale_gaps), key=lambda s: (s.gap, s.vector, s.implementation or "", s.cause)
    )
    if report.strict and report.stale_gaps:
        gaps = sorted({stale.gap for stale in report.stale_gaps})
        report.errors.append(
            f"strict: {counted(len(gaps), 'stale gap')}: {listing(gaps)}\n"
            "hint: `vecrun gaps prune` removes what is stale"
        )
    skipped: dict[str, list[str]] = {}
    for result in unannounced if report.strict else ():
        skipped.setdefault(result.implementation, []).append(result.id)
    for name, vectors in skipped.items():
        report.errors.append(
            f'strict: implementation "{name}" skipped {counted(len(vectors), "vector")} that '
            f"the config does not let it skip: {listing(vectors, 3)}\n"
            "hint: if that is intended, cover them with its `may_skip` patterns"
        )
    if report.selection.shard is None and not report.errors:
        report.errors += _nothing_judged(report)


def is_conclusion(error: str) -> bool:
    """Whether `conclude` would add this error again, to the merged shards."""
    return error.startswith("strict: ")


def _nothing_judged(report: Report) -> list[str]:
    absent = report.runtime_context.verifiers_absent
    errors = [
        f'implementation "{row.implementation}" skipped all of suite "{row.suite}"'
        for row in report.rows
        if 0 < row.counts.total == row.counts.skip and row.implementation not in absent
    ]
    summary = report.summary
    if not errors and summary.total == summary.skip:
        why = "no implementation is installed" if summary.total else "no vector was selected"
        return [f"nothing was judged: {why}"]
    return errors
