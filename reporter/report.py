"""A finished run, and the one function that finishes it. Every report is rendered from this."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from msgspec import UNSET, UnsetType, structs

from ..base.errors import ErrorKind, RunError
from ..base.values import with_each_text
from .ledger import Ledger
from .results import Result
from .strictness import strict_errors, unaccepting

CONCLUDED = ("stale_gaps", "undeclared_skips", "doubts", "nothing_judged")
"""The kinds of error that `conclude` finds, and so can find again in a merged run."""


class Report(Ledger, kw_only=True, dict=True):
    interrupted_by: int | None = None
    """The number of the signal that ended the run."""
    crosscheck: dict[str, Any] | UnsetType = UNSET
    """What a cross-check says beside its results."""

    @cached_property
    def names_in_rows(self) -> set[str]:
        """The implementations with a row. Renderers ask at each result, so it is kept."""
        return {row.implementation for row in self.rows}

    @property
    def errors(self) -> list[str]:
        return [str(error) for error in self.run_errors]

    @property
    def errors_beside_stale_gaps(self) -> list[RunError]:
        """A stale gap says that the gaps file is out of date. It casts no doubt on the results."""
        return self._errors_beside("stale_gaps")

    @property
    def errors_against_a_score(self) -> list[RunError]:
        """A skip is no pass, so it cannot flatter a score, whether it is declared or not."""
        return self._errors_beside("stale_gaps", "undeclared_skips")

    def _errors_beside(self, *kinds: ErrorKind) -> list[RunError]:
        others = [error for error in self.run_errors if error.kind not in kinds]
        # `conclude` looks for what was not judged only in a run without any other error.
        return others if others or self.selection.shard else _nothing_judged(self)

    @property
    def exit_code(self) -> int:
        if self.interrupted_by:
            return 128 + self.interrupted_by
        summary = self.summary
        if self.run_errors or summary.fail:
            return 1
        return 2 if summary.known_interop_gap and not self.allow_gaps else 0


def conclude(ledger: Ledger) -> Report:
    """The ledger, with the errors that follow from it as a whole. The ledger is not changed."""
    report = Report(**{name: getattr(ledger, name) for name in Ledger.__struct_fields__})
    report.stale_gaps = sorted(
        set(ledger.stale_gaps), key=lambda s: (s.gap, s.vector, s.implementation or "", s.cause)
    )
    # An implementation with failures is red already, and must not be told to settle anything.
    doubts = (
        *ledger.doubts,
        *unaccepting(ledger, {r.implementation for r in ledger.rows if r.counts.fail}),
    )
    report.doubts = list({str(doubt): doubt for doubt in doubts}.values())
    report.run_errors = [*ledger.run_errors, *(strict_errors(report) if ledger.strict else ())]
    # A shard may well be empty: only the merged run can tell that nothing was judged.
    if ledger.selection.shard is None and not report.run_errors:
        report.run_errors = _nothing_judged(ledger)
    return report


def without_host_paths(report: Report, scrub: Callable[[str], str]) -> Report:
    """The report as a file may hold it. What implementations printed is full of such paths."""

    def of_result(result: Result) -> Result:
        texts = {name: getattr(result, name) for name in ("stderr", "printed", "detail")}
        return structs.replace(result, **with_each_text(texts, scrub))

    return structs.replace(
        report,
        results=report.results.seen_through(of_result),
        rows=[structs.replace(r, source=with_each_text(r.source, scrub)) for r in report.rows],
        run_errors=[
            e._replace(
                message=scrub(e.message), hint=e.hint and scrub(e.hint), stderr=scrub(e.stderr)
            )
            for e in report.run_errors
        ],
        doubts=[doubt._replace(message=scrub(doubt.message)) for doubt in report.doubts],
        notes=[],
    )


def _nothing_judged(ledger: Ledger) -> list[RunError]:
    absent = ledger.runtime_context.verifiers_absent
    errors = [
        RunError(
            f'implementation "{row.implementation}" skipped all of suite "{row.suite}"',
            "if the suite is not meant for it, list the others as its `suites` in the config",
            kind="nothing_judged",
        )
        for row in ledger.rows
        if 0 < row.counts.total == row.counts.skip and row.implementation not in absent
    ]
    summary = ledger.summary
    if errors or summary.total != summary.skip:
        return errors
    why, hint = "no vector was selected", "`vecrun list` with the same filters shows what they take"
    if summary.total:
        why, hint = "no implementation is installed", "`vecrun doctor` says what each one lacks"
    return [RunError(f"nothing was judged: {why}", hint, kind="nothing_judged")]
