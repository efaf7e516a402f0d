"""The HTML report: one file. The verdict is plain HTML, and a script builds the rest from data."""

from collections.abc import Iterator
from pathlib import Path

from ...base.text import cut, tail
from ...base.writing import FileKind, starts_with
from ..report import Report
from ..results import NOT_RUN
from .outcome import (
    TABLE_HEADINGS,
    doubts_of,
    error_lines,
    sources_of,
    stale_groups,
    status_of,
    suites_of,
    table_of,
    verdict_of,
)
from .requirements import requirement_tables
from .view import ReportFormat, View


def _render(report: Report, view: View) -> Iterator[bytes]:
    from .page import PageData, ShownRun, gaps_of, render_page, shown_grids

    run = ShownRun(report, view, shows_printed=True)
    names = list(dict.fromkeys(run.name_of(row.implementation) for row in report.rows))
    return render_page(
        Path(__file__).parent / "templates/report.html",
        report=report,
        verdict=verdict_of(report),
        outcome=status_of(report),
        about=[*suites_of(report.rows), *sources_of(report)],
        errors=["\n".join(error_lines(error, 40)) for error in report.run_errors],
        doubts=doubts_of(report),
        stale=[(heading, [*map(cut, entries)]) for heading, entries in stale_groups(report)],
        printed=[(cut(name), tail(text, 200)) for name, text, _ in report.printed],
        headings=(*TABLE_HEADINGS, *[NOT_RUN] * bool(report.not_run)),
        table=table_of(report),
        requirements=requirement_tables(report.rows),
        names=names,
        grids=shown_grids(report.rows_of_pairs),
        gaps=gaps_of([run]),
        data=PageData([run], names).blocks(),
    )


_is_own = starts_with(r'<!doctype html>\n<html lang="en">\n<head>\n(<meta .*\n)*<title>vecrun: ')
HTML = ReportFormat(FileKind("HTML report", _is_own, b"&#91;"), _render)
