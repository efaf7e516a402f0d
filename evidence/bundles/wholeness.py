"""`analyze --whole`: whether a bundle is a complete run of some suites, as they are now."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ...base.errors import counted
from ...base.text import cut
from ...reconstruct.suite import Suite
from ...reporter.report import Report
from ...reporter.results import NOT_RUN, Row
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
    not_run = Counter((r.suite, r.implementation) for r in report.results if r.cause == NOT_RUN)
    for suite in suites:
        rows = [row for row in report.rows if row.suite == suite.name]
        lacking = report.names_in_rows - {row.implementation for row in rows}
        if not rows:
            yield f'it lacks suite "{cut(suite.name)}"'
            continue
        found = [f'"{cut(n)}" was not run on it' for n in sorted(lacking) if takes(n, suite.name)]
        found += _shortfalls_of_rows(rows, suite, not_run)
        yield from (f'suite "{cut(suite.name)}": {text}' for text in found)
    for name in sorted({row.suite for row in report.rows} - {suite.name for suite in suites}):
        yield f'it has suite "{cut(name)}", which the config does not'


def _shortfalls_of_rows(
    rows: list[Row], suite: Suite, not_run: Counter[tuple[str, str]]
) -> Iterator[str]:
    digest, size = TaskDigest(), 0
    digest.add_rules(suite.name, suite.rules)
    for cases in suite.batches():
        digest.add_cases(cases)
        size += len(cases)
    if rows[0].suite_digest != digest.hexdigest():
        yield "its vectors or match rules in the bundle are not the ones that it has now"
    elif (held := min(row.counts.total for row in rows)) < size:
        yield f"the run holds {held} of {counted(size, 'vector')}"
    elif all(row.counts.skip == size for row in rows):
        yield "every vector was skipped"
    for row in rows:
        if count := not_run[row.suite, row.implementation]:
            yield f'{counted(count, "vector")} of "{cut(row.implementation)}" never ran'
