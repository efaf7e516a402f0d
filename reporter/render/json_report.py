"""The JSON report: written a result a line, and read back by `merge`."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from ...base import jsontext
from ...base.errors import VecrunError
from ...base.shapes import convert
from ...base.values import is_object
from ..gaps.book import Gap, StaleGap
from ..report import SCHEMA, Counts, Report, Result, Results, Row, RuntimeContext
from ..selection import Selection
from . import View


class _Head(Struct):
    schema: str
    exit_code: int
    errors: list[str]
    stale_gaps: list[StaleGap]
    task_id: str | None
    summary: Counts
    runtime_context: RuntimeContext
    rows: list[Row]
    selection: Selection
    strict: bool
    allow_gaps: bool
    gaps: list[Gap]
    crosscheck: dict[str, Any] | UnsetType = UNSET


_COPIED = [name for name in _Head.__struct_fields__ if name in Report.__struct_fields__]


def render(report: Report, view: View) -> Iterator[bytes]:
    copied = {name: getattr(report, name) for name in _COPIED}
    head = _Head(SCHEMA, report.exit_code, summary=report.summary, **copied)
    yield jsontext.pretty(head).rstrip()[:-1].rstrip().encode() + b',\n  "results": ['
    separator = b"\n    "
    for lines in report.results.json_lines():
        yield separator + lines[:-1].replace(b"\n", b",\n    ")
        separator = b",\n    "
    yield b"\n  ]\n}\n"


def read_report(document: Any, place: str) -> Report:
    if not is_object(document) or document.get("schema") != SCHEMA:
        raise VecrunError(f"{place}: not a JSON report of vecrun's ({SCHEMA})")
    head = convert(document, _Head, place, "member")
    results = convert(document.get("results"), list[Result], f"{place}: results", "member")
    report = Report(Results(results), **{name: getattr(head, name) for name in _COPIED})
    counted = {(row.suite, row.implementation): Counts() for row in report.rows}
    for result in results:
        counted.setdefault((result.suite, result.implementation), Counts()).add(result.status)
    if head.exit_code > 128:
        report.interrupted_by = head.exit_code - 128
    consistent = list(counted.values()) == [row.counts for row in report.rows]
    if not consistent or (head.summary, head.exit_code) != (report.summary, report.exit_code):
        raise VecrunError(f"{place}: its results do not add up to its summary and exit code")
    return report
