"""The log."""

from ..report import STATUSES, Report
from . import View
from .text import for_log, one_line


def render_log(report: Report, view: View) -> str:
    """The whole log, ready to print: safe, and coloured if the view says so."""
    from tabulate import tabulate

    lines = [f"note: {note}" for note in report.notes]
    lines += [
        f"{r.status} {one_line(r.id)}: {r.reason}" for r in report.results if r.status != "pass"
    ]
    lines += [f"error: {error}" for error in report.errors]
    rows = [[r.suite, r.implementation, *map(r.counts.of, STATUSES)] for r in report.rows]
    lines.append(tabulate(rows, ["suite", "implementation", *STATUSES], tablefmt="plain"))
    return for_log("\n".join([*lines, f"(exit {report.exit_code})"])) + "\n"
