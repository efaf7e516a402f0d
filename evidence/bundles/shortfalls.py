"""Whether a sealed run is the whole of the suites that a config has today."""

from collections.abc import Callable, Iterator, Sequence

from ...base.errors import counted
from ...base.text import cut
from ...reconstruct.suite import Suite
from ...reporter.render.grid import grids_of
from ...reporter.report import Report
from ...reporter.results import Row, members_of
from ...reporter.selection import TaskDigest


def shortfalls(
    report: Report, suites: Sequence[Suite], takes: Callable[[str, str], bool]
) -> Iterator[str]:
    """Each way in which the run falls short.

    `takes` says whether the config has an implementation of that name which takes that suite.
    """
    if report.crosscheck:
        yield "it is a cross-check, and no run of suites"
        return
    for suite in suites:
        rows = [row for row in report.rows if row.suite == suite.name]
        lacking = _members(report.rows) - _members(rows)
        if not rows:
            yield f'it lacks suite "{cut(suite.name)}"'
            continue
        found = [f'"{cut(n)}" was not run on it' for n in sorted(lacking) if takes(n, suite.name)]
        found += _shortfalls_of_rows(rows, suite, report)
        yield from (f'suite "{cut(suite.name)}": {text}' for text in found)
    for name in sorted({row.suite for row in report.rows} - {suite.name for suite in suites}):
        yield f'it has suite "{cut(name)}", which the config does not'


def _members(rows: list[Row]) -> set[str]:
    return {member for row in rows for member in members_of(row.implementation)}


def _shortfalls_of_rows(rows: list[Row], suite: Suite, report: Report) -> Iterator[str]:
    digest, size = TaskDigest(), 0
    digest.add_rules(suite.name, suite.rules)
    for cases in suite.batches():
        digest.add_cases(cases)
        size += len(cases)
    if rows[0].suite_digest != digest.hexdigest():
        yield "its vectors or match rules in the bundle are not the ones that it has now"
    elif (held := report.shares[suite.name].vectors) < size:
        yield f"the run holds {held} of {counted(size, 'vector')}"
    elif all(row.counts.skip == row.counts.total for row in rows):
        yield "every vector was skipped"
    if any(map(report.runtime_context.is_a_pair, report.selection.implementations)):
        for grid in grids_of(row for row in report.rows_of_pairs if row in rows):
            if any(None in grid.of(producer) for producer in grid.producers):
                yield "it was run on only some pairs of its producers and consumers"
    for row in rows:
        if count := report.not_run[row.suite, row.implementation]:
            yield f'{counted(count, "vector")} of "{cut(row.implementation)}" never ran'
