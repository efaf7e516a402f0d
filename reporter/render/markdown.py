"""Markdown, for a pull request or a step summary. Users' text appears only as code."""

from collections.abc import Iterator

from msgspec import structs

from ...base.errors import counted
from ...base.text import code_span, cut, markup
from ...base.writing import FileKind, starts_with
from ..grouping import Group, cause_of, group_results, pooled, title_of
from ..report import Report
from ..results import NOT_RUN, Status
from .excerpts import BRIEF, FULL
from .explanation import details_of, place_of
from .grid import grids_of
from .outcome import (
    doubts_of,
    drawn,
    drawn_grid,
    drawn_table,
    error_lines,
    has_several,
    sources_of,
    stale_groups,
    status_of,
    suites_of,
    table_of,
    verdict_of,
    web_link,
)
from .requirements import RequirementTable, requirement_tables
from .view import ReportFormat, View, rerun_of

_SECTIONS = {
    "fail": "Failures",
    NOT_RUN: "Not run",
    "known_interop_gap": "Known gaps",
    "skip": "Skipped",
}
_SIGNS: dict[Status, str] = {"pass": "✅", "known_interop_gap": "⚠️", "fail": "❌"}
_EXAMPLES = 10
_MOST_CAUSES = 25
_MOST_REQUIREMENTS = 50


def _render(report: Report, view: View) -> Iterator[bytes]:
    return (block.encode() for block in blocks(report, view))


def blocks(report: Report, view: View) -> Iterator[str]:
    """The report's blocks, the most important first. It can be cut after any of them."""
    yield f"## {_SIGNS[status_of(report)]} vecrun: {verdict_of(report)}\n\n"
    if report.rows:
        yield _table(report)
    for grid in grids_of(report.rows_of_pairs):
        table = drawn_grid(grid, "pipe", code_span)
        yield f"Suite {code_span(cut(grid.suite, 80))}, the passes of each pair:\n\n{table}\n\n"
    if about := [*suites_of(report.rows), *sources_of(report)]:
        yield _preformatted(about)
    if report.errors:
        yield "### Errors\n\n"
    for error in report.run_errors:
        first, *rest = error_lines(error, 20)
        yield _preformatted([f"error: {first}", *rest])
    most = None if view.verbose else _EXAMPLES
    if doubts := doubts_of(report)[:most]:
        yield "### Doubts\n\n" + _preformatted(doubts + _more(len(report.doubts) - len(doubts)))
    for table in requirement_tables(report.rows):
        yield _requirements(table, view)
    groups = group_results(report.results, most)
    groups = groups if view.verbose else pooled(groups, _MOST_CAUSES)
    for section, heading in _SECTIONS.items():
        if alike := [group for group in groups if _section_of(group) == section]:
            yield f"### {heading}\n\n"
            for group in alike:
                yield _title(group, report) + _preformatted(list(_body(group, report, view)))
    if report.stale_gaps:
        yield "### Stale gaps\n\n`vecrun gaps prune` removes them.\n\n"
    for heading, entries in stale_groups(report):
        shown = [cut(entry) for entry in entries[:most]]
        yield f"{code_span(heading)}\n\n" + _preformatted(shown + _more(len(entries) - len(shown)))


def _section_of(group: Group) -> str:
    return NOT_RUN if (group.status, group.title) == ("fail", NOT_RUN) else group.status


def _table(report: Report) -> str:
    rows = [
        [code_span(suite), code_span(name), *counts] for suite, name, *counts in table_of(report)
    ]
    return drawn(rows, "pipe") + "\n\n"


def _requirements(table: RequirementTable, view: View) -> str:
    lines = table.lines if view.verbose else table.first_and_rest(_MOST_REQUIREMENTS)[0]
    headings = ["requirement", "sentence", *(code_span(cut(name, 80)) for name in table.names)]
    rows = [[code_span(cut(x.tag, 80)), code_span(x.text(400)), *x.words] for x in lines]
    parts = ["### Requirements", code_span(table.summary)]
    parts += [drawn_table([headings, *rows], "pipe", 2)] if rows else []
    return "\n\n".join([*parts, *_more(len(table.lines) - len(lines)), ""])


def _title(group: Group, report: Report) -> str:
    under = f" under {code_span(cut(group.implementation))}" if has_several(report) else ""
    title = f"**{counted(group.count, 'vector')}**{under}: {code_span(cut(title_of(group), 400))}"
    if group.status == "known_interop_gap":
        title += f", {code_span(cut(group.examples[0].reason or '', 1000))}"
        if link := next((gap.link for gap in report.gaps if gap.id == group.title), None):
            href = web_link(link)
            title += f" ([link]({href}))" if href else f" ({code_span(cut(link, 400))})"
    return title + "\n\n"


def _body(group: Group, report: Report, view: View) -> Iterator[str]:
    """A cause has one example in full. Without -v, the others get less room and no stderr."""
    explained = group.status != "skip" and group.title != NOT_RUN
    if group.title == NOT_RUN:
        yield cut((group.examples[0].observed or {}).get("message", ""), 600)
    shown = group.examples if view.verbose else group.examples[:_EXAMPLES]
    for number, result in enumerate(shown):
        place = place_of(result) if explained else ""
        yield cut(result.id, 400) + (f"  ({cut(place)})" if place else "")
        if explained:
            is_in_full = view.verbose or number == 0
            result = result if is_in_full else structs.replace(result, stderr=None)
            cause, *lines = details_of(
                structs.replace(result, gap=None), FULL if is_in_full else BRIEF
            )
            lines = [cause] * (cause_of(result) != group.title) + lines
            yield from (f"  {line}" for line in lines)
    yield from _more(group.count - len(shown))
    if explained and (command := rerun_of(group.examples, report, view)):
        yield f"rerun: {command}"


def _more(number: int) -> list[str]:
    return [f"and {number} more"] if number else []


def _preformatted(lines: list[str]) -> str:
    text = markup("\n".join(lines))
    return f"<pre>\n{text}\n</pre>\n\n"


_is_own = starts_with(rf"## ({'|'.join(_SIGNS.values())}) vecrun: ")
MARKDOWN = ReportFormat(FileKind("Markdown report", _is_own, b"&#91;"), _render)
