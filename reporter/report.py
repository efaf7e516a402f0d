"""A finished run, and the one function that finishes it. Every report is rendered from this."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from msgspec import UNSET, UnsetType

from ..base.errors import RunError, counted, listing
from .ledger import Ledger


class _TakesErrorTexts(Ledger, kw_only=True):
    """`Report(errors=[...])` is public since 1.0. Its texts are moved to `run_errors`."""

    errors: Sequence[str] = ()

    def __post_init__(self) -> None:
        argument = vars(_TakesErrorTexts)["errors"]  # `Report` hides it behind a property.
        if texts := argument.__get__(self):
            self.run_errors = [*self.run_errors, *map(RunError, texts)]
            argument.__set__(self, ())


class Report(_TakesErrorTexts, kw_only=True, dict=True):
    interrupted_by: int | None = None
    """The number of the signal that ended the run."""
    crosscheck: dict[str, Any] | UnsetType = UNSET
    """What a cross-check says beside its results."""

    @cached_property
    def names_in_rows(self) -> set[str]:
        """The implementations with a row. Renderers ask at each result, so it is kept."""
        return {row.implementation for row in self.rows}

    @property
    def errors(self) -> list[str]:  # pyright: ignore[reportIncompatibleVariableOverride]
        return [str(error) for error in self.run_errors]

    @property
    def error_stderr(self) -> dict[str, str]:
        """By an error's text, what the process printed. Programs written for 1.0 may read it."""
        return {str(error): error.stderr for error in self.run_errors if error.stderr}

    @property
    def errors_beside_stale_gaps(self) -> list[RunError]:
        """A stale gap says that the gaps file is out of date. It casts no doubt on the results."""
        others = [error for error in self.run_errors if error.kind != "stale_gaps"]
        if others or self.selection.shard:
            return others
        # `conclude` looks for these only in a run without any other error.
        return [RunError(message, kind="nothing_judged") for message in _nothing_judged(self)]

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
    report.run_errors = ledger.run_errors + (list(_strict_errors(ledger)) if ledger.strict else [])
    # A shard may well be empty: only the merged run can tell that nothing was judged.
    if ledger.selection.shard is None and not report.run_errors:
        report.run_errors += (RunError(m, kind="nothing_judged") for m in _nothing_judged(ledger))
    return report


def _strict_errors(ledger: Ledger) -> Iterator[RunError]:
    if gaps := sorted({stale.gap for stale in ledger.stale_gaps}):
        yield RunError(
            f"strict: {counted(len(gaps), 'stale gap')}: {listing(gaps)}",
            "`vecrun gaps prune` removes what is stale",
            kind="stale_gaps",
        )
    if ledger.doubts:
        yield RunError(
            f"strict: {counted(len(ledger.doubts), 'doubt')} that a vector or a check was lost",
            "correct each one, or settle it as its warning says",
            kind="doubts",
        )
    for name, vectors in ledger.unannounced.items():
        yield RunError(
            f'strict: implementation "{name}" skipped {counted(len(vectors), "vector")} that '
            f"the config does not let it skip: {listing(vectors, 3)}",
            "if that is intended, cover them with its `may_skip` patterns",
            kind="unannounced_skips",
        )


def _nothing_judged(ledger: Ledger) -> list[str]:
    absent = ledger.runtime_context.verifiers_absent
    errors = [
        f'implementation "{row.implementation}" skipped all of suite "{row.suite}"'
        for row in ledger.rows
        if 0 < row.counts.total == row.counts.skip and row.implementation not in absent
    ]
    summary = ledger.summary
    if not errors and summary.total == summary.skip:
        why = "no implementation is installed" if summary.total else "no vector was selected"
        return [f"nothing was judged: {why}"]
    return errors
