"""One self-contained page. The verdict is plain HTML; a script builds the rest from data."""

import base64
import hashlib
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

from ...base.file_kinds import FileKind, starts_with
from ...base.jsontext import dumps
from ...base.text import cut, markup, one_line
from ..grouping import cause_of
from ..report import Report
from ..results import STATUSES, Result
from .excerpts import FULL
from .explanation import answer_lines, vector_lines
from .outcome import (
    TABLE_HEADINGS,
    error_lines,
    implementation_label,
    sources_of,
    stale_groups,
    status_of,
    table_of,
    verdict_of,
)
from .rerun import command_for, word_for
from .view import ReportFormat, View


def _render(report: Report, view: View) -> Iterator[bytes]:
    import jinja2

    folder = Path(__file__).parent / "templates"
    page, style, script = (
        (folder / f"report.{suffix}").read_text(encoding="utf-8")
        for suffix in ("html", "css", "js")
    )
    environment = jinja2.Environment(
        finalize=_escaped,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    parts = environment.from_string(page).generate(
        report=report,
        verdict=verdict_of(report),
        outcome=status_of(report),
        errors=["\n".join(error_lines(error, 40)) for error in report.run_errors],
        doubts=[cut(str(doubt), 1500) for doubt in report.doubts],
        stale=[(heading, [*map(cut, entries)]) for heading, entries in stale_groups(report)],
        sources=sources_of(report),
        headings=TABLE_HEADINGS,
        table=table_of(report),
        data=_Data(report, view).blocks(),
        style=_Verbatim(style),
        script=_Verbatim(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return (part.encode() for part in parts)


class _Verbatim(str):
    """Text that the template inserts as it is. It escapes every other value."""


def _escaped(value: object) -> str:
    return value if isinstance(value, _Verbatim) else markup(str(value))


class _Numbered(dict[Hashable, int]):
    """Numbers each value in the order in which it is first seen."""

    def __missing__(self, value: Hashable) -> int:
        self[value] = len(self)
        return self[value]


class _Data:
    """The data for report.js: blocks of results, and last the tables that they refer to."""

    def __init__(self, report: Report, view: View) -> None:
        self._report, self._view = report, view
        self._rows = {(row.suite, row.implementation): n for n, row in enumerate(report.rows)}
        self._files, self._tags, self._kinds = _Numbered(), _Numbered(), _Numbered()

    def blocks(self) -> Iterator[_Verbatim]:
        for chunk in self._report.results.chunks():
            yield _embedded([self._record(result) for result in chunk])
        yield _embedded(self._tables())

    def _record(self, result: Result) -> list[Any]:
        record: list[Any] = [
            result.id,
            self._rows[result.suite, result.implementation],
            STATUSES.index(result.status),
            self._files[result.file or ""],
            self._tags[result.tags],
        ]
        if result.status == "pass" and not result.reason:
            return record
        lines = [*vector_lines(result, FULL), *answer_lines(result, FULL)]
        if result.gap:
            lines.insert(0, cut(cause_of(result), 1000))
            title = f"{result.gap}: {result.reason}"
        else:
            title = cause_of(result)
        word = word_for(result.id, self._view)
        return [
            *record,
            self._kinds[title, result.gap],
            result.line,
            "\n".join(lines),
            (result.pin or "")[:12],  # For one vector, equal pins mean equal answers.
            None if word == result.id else word,
        ]

    def _tables(self) -> dict[str, Any]:
        report, view = self._report, self._view
        names = list(dict.fromkeys(row.implementation for row in report.rows))
        links = {gap.id: gap.link for gap in report.gaps}
        kinds: list[Any] = list(self._kinds)
        return {
            "implementations": [implementation_label(report, name) for name in names],
            "rows": [
                {
                    "suite": one_line(row.suite),
                    "implementation": names.index(row.implementation),
                    "rerun": command_for(row.suite, row.implementation, report, view)
                    if view.rerun
                    else None,
                }
                for row in report.rows
            ],
            "files": list(self._files),
            "tags": list(self._tags),
            "kinds": [{"title": cut(title, 1000), "link": links.get(gap)} for title, gap in kinds],
        }


def _embedded(value: Any) -> _Verbatim:
    """JSON that is escaped so that it holds neither an HTML tag nor a CI service's command."""
    text = dumps(value).decode().replace("<", "\\u003c").replace("##", "#\\u0023")
    return _Verbatim(text)


_is_own = starts_with(r'<!doctype html>\n<html lang="en">\n<head>\n(<meta .*\n)*<title>vecrun: ')
HTML = ReportFormat(FileKind("HTML report", _is_own, b"&#91;"), _render)
