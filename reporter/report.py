"""The one table of a run's results. Every report is rendered from it."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import UNSET, Struct, UnsetType, field, structs

from ..adapters.connection import Connection
from ..base.errors import Doubt, ErrorKind, RunError
from ..base.secrets import SECRETS
from ..base.values import with_each_text
from .gaps.book import GapBook, StaleGap
from .gaps.file import Gap
from .part import Part, Share, part_of
from .results import NOT_RUN, Counts, Result, Results, Row, Status, members_of, pair_version
from .selection import Selection
from .settings import Settings, Wiring


class RuntimeContext(Struct):
    wiring: Wiring = "registry"
    registry_version: str | None = "1"
    verifiers_available: list[str] = field(default_factory=list[str])
    verifier_versions: dict[str, str | None] = field(default_factory=dict[str, str | None])
    verifiers_absent: list[str] = field(default_factory=list[str])
    codes_ignored: list[str] = field(default_factory=list[str])

    @staticmethod
    def of(connections: Sequence[Connection], wiring: Wiring) -> "RuntimeContext":
        available = [each for each in connections if each.presence == "available"]
        return RuntimeContext(
            wiring,
            "1" if wiring == "registry" else None,
            [each.name for each in available],
            {each.name: each.version for each in available},
            [each.name for each in connections if each.presence == "absent"],
            [each.name for each in connections if each.spec.codes == "ignore"],
        )

    def version_of(self, name: str) -> str | None:
        """Of an implementation or a pair."""
        version_of = self.verifier_versions.get
        if self.is_a_pair(name):
            return pair_version(*map(version_of, members_of(name)))
        return version_of(name)

    def is_a_pair(self, name: str) -> bool:
        """Outside the suites with `then`, an implementation may be named like one."""
        is_known = name in self.verifier_versions or name in self.verifiers_absent
        return not is_known and len(members_of(name)) > 1

    def ignores_codes(self, name: str) -> bool:
        return name in self.codes_ignored or members_of(name)[-1] in self.codes_ignored


class Timing(NamedTuple):
    """Vectors are asked in batches, so only the time of a whole batch is known."""

    vectors: int
    skipped: int
    seconds: float


class Printed(NamedTuple):
    """All that an implementation's processes printed. Of the report files, only the HTML has it."""

    implementation: str
    text: str
    is_apart_from_answers: bool
    """Whether no result shows any of it."""


class Tried(Struct, frozen=True):
    """Whether an implementation accepted any input of one operation of a suite."""

    suite: str
    implementation: str
    operation: str
    """It is empty for the vectors that have none."""
    accepted: bool | None
    """None where some of its vectors never ran."""


class Sent(Struct, frozen=True, order=True):
    """A form in which a pair's consumer, a command or a service, got an input."""

    suite: str
    pair: str
    operation: str
    is_bare_text: bool


class Report(Struct, kw_only=True, dict=True):
    """One run: a header, and a result for each implementation and vector.

    A live run, a bundle, a cross-check and the union of shards each give one of these.
    """

    results: Results = field(default_factory=Results)
    """It holds the passes only if the run was asked to keep them."""
    rows: list[Row] = field(default_factory=list[Row])
    not_run: Counter[tuple[str, str]] = field(default_factory=Counter[tuple[str, str]])
    """By suite and implementation, how many of the failures were never asked."""
    run_errors: list[RunError] = field(default_factory=list[RunError])
    doubts: list[Doubt] = field(default_factory=list[Doubt])
    stale_gaps: list[StaleGap] = field(default_factory=list[StaleGap])
    undeclared: dict[str, dict[str, list[str]]] = field(
        default_factory=dict[str, dict[str, list[str]]]
    )
    """For each implementation with skips that the config does not allow, the keys that would.

    `may_skip` has the patterns that the config holds already.
    """
    settled: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """Each suite's own `settled`, which a new line for the config must keep."""
    tried: list[Tried] = field(default_factory=list[Tried])
    sent: list[Sent] = field(default_factory=list[Sent])
    programs: dict[str, dict[str, str]] = field(default_factory=dict[str, dict[str, str]])
    """In a shard: for each implementation, the digests of what it is made of."""
    shares: dict[str, Share] = field(default_factory=dict[str, Share])
    """For each suite, read or not, how many of its vectors the run holds."""
    timings: dict[tuple[str, str], list[Timing]] = field(
        default_factory=dict[tuple[str, str], list[Timing]]
    )
    """By suite and implementation, its batches in order. Only a live run has them."""
    notes: list[str] = field(default_factory=list[str])
    printed: list[Printed] = field(default_factory=list[Printed])
    runtime_context: RuntimeContext = field(default_factory=RuntimeContext)
    task_id: str | None = None
    selection: Selection = field(default_factory=Selection)
    gaps: list[Gap] = field(default_factory=list[Gap])
    strict: bool = True
    allow_gaps: bool = False
    platform: str | None = None
    command: tuple[str, ...] = ()
    """As in `Settings`. A site shows it, and nothing runs it."""
    interrupted_by: int | None = None
    """The number of the signal that ended the run."""
    crosscheck: dict[str, Any] | UnsetType = UNSET
    """What a cross-check says beside its results."""
    endings: dict[str, dict[str, Any]] = field(default_factory=dict[str, dict[str, Any]])
    """For `compare`: how each implementation's long-lived processes failed to end cleanly."""

    @staticmethod
    def under(settings: Settings) -> "Report":
        return Report(
            selection=settings.selection,
            gaps=settings.gaps,
            strict=settings.strict,
            allow_gaps=settings.allow_gaps,
            platform=settings.platform,
            command=settings.command,
        )

    def enter(self, row: Row, results: list[Result], other_passes: int = 0) -> None:
        """Count and keep some results of a row. `other_passes` are only counted."""
        statuses = Counter[Status]([result.status for result in results])
        statuses["pass"] += other_passes
        for status, number in statuses.items():
            row.counts.add(status, number)
        self.not_run.update((r.suite, r.implementation) for r in results if r.cause == NOT_RUN)
        self.results.extend(results)

    def gap_book(self, name: str) -> GapBook:
        """The gaps that apply to an implementation or a pair, as this run found it."""
        return GapBook(self.gaps, name, self.runtime_context.version_of(name), self.platform)

    @property
    def summary(self) -> Counts:
        summary = Counts()
        for row in self.rows:
            summary.include(row.counts)
        return summary

    @property
    def part(self) -> Part | None:
        return part_of(self.shares)

    @property
    def rows_of_pairs(self) -> list[Row]:
        return [row for row in self.rows if self.runtime_context.is_a_pair(row.implementation)]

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
        return others if others or self.selection.shard else nothing_judged(self)

    @property
    def exit_code(self) -> int:
        if self.interrupted_by:
            return 128 + self.interrupted_by
        summary = self.summary
        if self.run_errors or summary.fail:
            return 1
        return 2 if summary.known_interop_gap and not self.allow_gaps else 0


def without_secrets(report: Report) -> Report:
    """Its results have none left, but vecrun's own messages may quote a setting."""
    if not SECRETS:
        return report
    blank = SECRETS.blank
    return structs.replace(
        report,
        run_errors=[e._replace(message=blank(e.message)) for e in report.run_errors],
        doubts=[doubt._replace(message=blank(doubt.message)) for doubt in report.doubts],
        notes=[*map(blank, report.notes)],
    )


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
        printed=[each._replace(text=scrub(each.text)) for each in report.printed],
    )


def nothing_judged(report: Report) -> list[RunError]:
    absent = set(report.runtime_context.verifiers_absent)
    in_pairs = {
        (row.suite, member)
        for row in report.rows
        for member in members_of(row.implementation)
        if member != row.implementation
    }
    errors = [
        RunError(
            f'implementation "{row.implementation}" skipped all of suite "{row.suite}"',
            "if the suite is not meant for it, list the others as its `suites` in the config",
            kind="nothing_judged",
        )
        for row in report.rows
        if 0 < row.counts.total == row.counts.skip
        and absent.isdisjoint((row.implementation, *members_of(row.implementation)))
        and (row.suite, row.implementation) not in in_pairs
    ]
    summary = report.summary
    if errors or summary.total != summary.skip:
        return errors
    why, hint = "no vector was selected", "`vecrun list` with the same filters shows what they take"
    if summary.total:
        why, hint = "no implementation is installed", "`vecrun doctor` says what each one lacks"
    return [RunError(f"nothing was judged: {why}", hint, kind="nothing_judged")]
