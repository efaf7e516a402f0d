"""Separate runs as one table of implementations and suites. What does not fit is refused."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET, structs

from ...base.errors import VecrunError, counted, listing
from ...base.text import cut
from ...reporter.judge.causes import message_of
from ...reporter.render.outcome import has_several
from ...reporter.render.page import ShownRun
from ...reporter.render.view import View
from ...reporter.report import Report, without_host_paths
from ...reporter.results import Counts, Result, Results, Row, members_of, renamed
from ...reporter.settings import HostPaths
from ..scores import why_unscored

_UNNAMED = "default"


class GivenRun(NamedTuple):
    file: str
    report: Report
    name: str | None
    """The name of its implementation, where the user gave one."""
    sizes: dict[str, int]
    """Of its suites."""

    @staticmethod
    def of(file: str, report: Report, name: str | None) -> "GivenRun":
        return GivenRun(file, report, name, _sizes(report))

    def key_of(self, row: Row) -> tuple[str, str]:
        return renamed(row.implementation, self.name), row.suite


class Cell(NamedTuple):
    """One implementation on one suite."""

    run: ShownRun
    file: str
    row: Row
    suite_size: int

    @property
    def name(self) -> str:
        return renamed(self.row.implementation, self.run.name)

    @property
    def counts(self) -> Counts:
        return self.row.counts

    @property
    def extent(self) -> str:
        """With `then`, a score may be of a part of its suite, and must then say so."""
        total = self.counts.total
        return f" ({total} of {self.suite_size} vectors)" * (total < self.suite_size)

    @property
    def is_a_pair(self) -> bool:
        return self.run.report.runtime_context.is_a_pair(self.row.implementation)

    @property
    def version(self) -> str | None:
        return self.run.report.runtime_context.version_of(self.row.implementation)

    @property
    def ignores_codes(self) -> bool:
        return self.run.report.runtime_context.ignores_codes(self.row.implementation)

    @property
    def why_unscored(self) -> str | None:
        absent = self.run.report.runtime_context.verifiers_absent
        if any(name in absent for name in members_of(self.row.implementation)):
            return "it was not installed"
        why = why_unscored(self.counts, self.run.report)
        return why and why.replace(f'"{self.row.implementation}"', f'"{cut(self.name)}"', 1)


class Site(NamedTuple):
    runs: list[ShownRun]
    cells: dict[tuple[str, str], Cell]
    """By implementation and suite."""
    names: list[str]
    """The implementations, those with the most passes first."""
    suites: dict[str, Row]
    """For each suite, a row that describes it."""


def in_generations(given: Sequence[GivenRun]) -> list[list[GivenRun]]:
    """The runs, divided so that no list has an implementation twice on one suite. Oldest first.

    The last list has the last run of each, the one before it the last but one, and so on.
    """
    generations: dict[int, list[GivenRun]] = {}
    later = Counter[tuple[str, str]]()
    for run in reversed(given):
        try:
            _require_usable(run.report, run.name)
        except VecrunError as error:
            raise error.at(run.file) from None
        by_age: dict[int, list[Row]] = {}
        for row in run.report.rows:
            by_age.setdefault(later[run.key_of(row)], []).append(row)
            later[run.key_of(row)] += 1
        for age, rows in by_age.items():
            generations.setdefault(age, []).insert(0, with_only(run, rows))
    return [generations[age] for age in sorted(generations, reverse=True)]


def with_only(run: GivenRun, rows: list[Row]) -> GivenRun:
    if len(rows) == len(run.report.rows):
        return run
    kept = {(row.implementation, row.suite) for row in rows}
    results = Results(r for r in run.report.results if (r.implementation, r.suite) in kept)
    selection = run.report.selection
    if has_several(run.report):  # A rerun command must still choose among them.
        selection = structs.replace(selection, implementations=[*{name for name, _ in kept}])
    report = structs.replace(run.report, rows=rows, results=results, selection=selection)
    return run._replace(report=report)


def join_runs(given: Sequence[GivenRun]) -> Site:
    """`given` is one generation."""
    site = Site([], {}, [], {})
    first_on: dict[str, Cell] = {}
    for file, report, name, sizes in given:
        site.runs.append(run := ShownRun(_for_the_public(report), View(report.command), name))
        for cell in (Cell(run, file, row, sizes[row.suite]) for row in report.rows):
            suite = cell.row.suite
            _require_one_suite(first_on.setdefault(suite, cell), cell)
            site.cells[cell.name, suite] = cell
            site.suites[suite] = _described(site.suites.get(suite, cell.row), cell.row)
    passes = dict.fromkeys((name for name, _ in site.cells), 0)
    for cell in site.cells.values():
        passes[cell.name] += 0 if cell.why_unscored else cell.counts.passed
    site.names.extend(sorted(passes, key=lambda name: (-passes[name], name.casefold(), name)))
    return site


def _require_usable(report: Report, name: str | None) -> None:
    if report.crosscheck:
        raise VecrunError("it is a cross-check, which has no suite to score")
    if report.interrupted_by or not report.rows:
        raise VecrunError(f"its run was not completed: {listing(map(cut, report.errors), 1)}")
    members = {member for each in report.names_in_rows for member in members_of(each)}
    if name is not None and members_of(name)[1:] and report.rows_of_pairs:
        raise VecrunError(f'"{cut(name)}" is named like a pair', "give it another name")
    if name is not None and len(members) > 1:
        raise VecrunError(
            f'"{cut(name)}" can name only one implementation, and the run has several: '
            + listing(map(cut, sorted(members))),
            "run each by itself, with --implementation",
        )
    if name is None and _UNNAMED in members:
        hint = "put its name before the file, as in mylib=report.json"
        raise VecrunError(f'its implementation is only called "{_UNNAMED}"', hint)
    for row in (row for row in report.rows if not _is_whole(row, report)):
        size = share.of if (share := report.shares.get(row.suite)) else None
        whole = counted(size, "vector") if size else "the vectors"
        raise VecrunError(
            f'it holds {row.counts.total} of {whole} of suite "{cut(row.suite)}", '
            "and a score is of a whole suite",
            "run it without filters; `vecrun merge` joins shards",
        )
    # A run with errors is shown without a score, so it does not matter how much of it ran.
    may_have_stopped = report.summary.fail and not report.errors_against_a_score
    if count := may_have_stopped and report.not_run.total():
        raise VecrunError(
            f"{counted(count, 'vector')} of it never ran, and a score is of a whole suite",
            "run it again to its end, without --fail-fast",
        )


def _is_whole(row: Row, report: Report) -> bool:
    share = report.shares.get(row.suite)
    return share is not None and share.vectors == share.of and row.counts.total == row.selected


def _sizes(report: Report) -> dict[str, int]:
    """The number of vectors in each suite. With `then`, no one row need have them all."""
    ids = {row.suite: set[str]() for row in report.rows_of_pairs}
    for result in (r for r in (report.results if ids else ()) if r.suite in ids):
        ids[result.suite].add(result.id)
    return {row.suite: len(ids.get(row.suite, ())) or row.counts.total for row in report.rows}


def _require_one_suite(first: Cell, other: Cell) -> None:
    digests = {cell.row.suite_digest or None for cell in (first, other)}
    tasks = {cell.run.report.task_id for cell in (first, other)}
    if len(tasks) == 1 and None in digests:
        return
    files, suite = f"{first.file} and {other.file}", cut(first.row.suite)
    hint = "run every implementation on the same version of the suite, or give each version a name"
    if None in digests:
        message = f'{files} may not have the same suite "{suite}": one of them states no digest'
        raise VecrunError(message, "run it again with this release")
    if len(digests) > 1:
        raise VecrunError(f'{files} differ in the vectors or match rules of suite "{suite}"', hint)
    references = {cell.run.report.selection.reference for cell in (first, other)}
    if len(references) > 1:
        raise VecrunError(f'{files} judge suite "{suite}" by different references')


def _described(known: Row, other: Row) -> Row:
    """Runs of one suite may word it differently. The first that says anything is believed."""
    names = ("suite_version", "suite_description", "source")
    return structs.replace(known, **{n: getattr(known, n) or getattr(other, n) for n in names})


def _for_the_public(report: Report) -> Report:
    """Of all that an implementation printed, a site shows the line that says why it rejected."""

    def public(result: Result) -> Result:
        message = message_of(result.detail) or result.message or UNSET
        return structs.replace(result, stderr=None, detail=message)

    results = report.results.seen_through(public)
    return without_host_paths(
        structs.replace(report, results=results), HostPaths.around(Path.cwd()).scrub
    )
