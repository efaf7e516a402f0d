"""The JSON report. It has one result on each line, and `merge` reads it back."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType

from ...base import jsontext
from ...base.errors import Doubt, ErrorKind, RunError, VecrunError
from ...base.shapes import convert
from ...base.snapshot import Snapshot
from ...base.values import is_object
from ...base.writing import json_kind
from ...vectors.model import Expected
from ..gaps.book import StaleGap
from ..gaps.file import Gap
from ..judge.carrying import bounded_detail
from ..part import Part, Share
from ..report import Report, RuntimeContext, Sent, Tried
from ..results import WIDEST, Counts, Result, Row
from ..selection import Selection
from ..upgrading import upgraded_report
from .view import ReportFormat, View

SCHEMA = "vecrun.report/1"


class _Details(Struct, omit_defaults=True):
    """What `merge` needs to conclude the whole run, and what reports need to put it in words."""

    error_kinds: list[ErrorKind] = []
    """One for each of `errors`."""
    doubts: list[Doubt] = []
    settled: dict[str, list[str]] = {}
    undeclared: dict[str, dict[str, list[str]]] = {}
    tried: list[Tried] = []
    programs: dict[str, dict[str, str]] = {}
    said: list[tuple[int, Any]] = []
    """In a shard: the `detail` of each answer that has one, with the index of its result."""
    command: tuple[str, ...] = ()
    sent: list[Sent] = []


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
    doubts: list[str]
    details: _Details
    part: Part | UnsetType = UNSET
    platform: str | UnsetType = UNSET
    crosscheck: dict[str, Any] | UnsetType = UNSET


class _Observed(Struct):
    verdict: str = ""
    unsupported: str = ""
    error: str = ""
    message: str = ""


class _Clue(Struct):
    expected: str
    observed: str


class _Shapes(Struct):
    """What renderers rely on in those members of a result that `Result` leaves loosely typed."""

    expected: Expected | None = None
    observed: _Observed | None = None
    canonical_hex: _Clue | None = None


_COPIED = [name for name in _Head.__struct_fields__ if name in Report.__struct_fields__]
_COPIED.remove("doubts")  # The JSON holds them as texts.
_COPIED.remove("platform")  # The JSON leaves it out where there is none.


def _details_of_answers(report: Report) -> Iterator[tuple[int, Any]]:
    for index, result in enumerate(report.results):
        if result.detail:
            yield index, bounded_detail(result.detail)


def _render(report: Report, view: View) -> Iterator[bytes]:
    copied = {name: getattr(report, name) for name in _COPIED}
    head = _Head(
        SCHEMA,
        report.exit_code,
        report.errors,
        summary=report.summary,
        doubts=[*map(str, report.doubts)],
        details=_Details(
            [error.kind for error in report.run_errors],
            report.doubts,
            report.settled,
            report.undeclared,
            report.tried if report.selection.shard else [],
            report.programs,
            [*_details_of_answers(report)] if report.selection.shard else [],
            report.command,
            report.sent if report.selection.shard else [],
        ),
        part=report.part or UNSET,
        platform=report.platform or UNSET,
        **copied,
    )
    return jsontext.with_long_list(head, "results", report.results.json_lines())


def read_report_file(path: Path) -> Report:
    WIDEST.make_room()
    snapshot = Snapshot(path, WIDEST)
    try:
        document = jsontext.loads(snapshot.utf8(), WIDEST)
    except VecrunError as error:
        raise error.at(snapshot.label) from None
    return report_of(document, snapshot.label)


def report_of(document: Any, place: str) -> Report:
    if not is_object(document) or document.get("schema") != SCHEMA:
        raise VecrunError(f"{place}: not a JSON report of vecrun's ({SCHEMA})")
    head = convert(upgraded_report(document), _Head, place, "member")
    results = convert(document.get("results"), list[Result], f"{place}: results", "member")
    convert(document["results"], list[_Shapes], f"{place}: results", "member")
    report = Report(**{name: getattr(head, name) for name in _COPIED})
    details = head.details
    if len(details.error_kinds) != len(head.errors):
        raise VecrunError(f"{place}: its details do not fit its errors")
    said = dict(details.said)
    for index, result in enumerate(results if said else ()):
        result.detail = said.get(index, UNSET)
    errors = zip(head.errors, details.error_kinds, strict=True)
    report.run_errors = [RunError(text, kind=kind) for text, kind in errors]
    report.doubts, report.settled, report.tried = details.doubts, details.settled, details.tried
    report.undeclared, report.programs = details.undeclared, details.programs
    report.sent = details.sent
    report.platform, report.command = head.platform or None, details.command
    whole = {row.suite: Share(row.counts.total, row.selected) for row in head.rows}
    report.shares = head.part.suites if head.part else whole
    counted = {(row.suite, row.implementation): row.emptied() for row in head.rows}
    books = {name: report.gap_book(name) for name in {r.implementation for r in results}}
    for key, group in itertools.groupby(results, lambda r: (r.suite, r.implementation)):
        book = books[key[1]]
        for result in (some := list(group)):
            result.remark = book.why_not_excused(result) if result.status == "fail" else None
        report.enter(counted.setdefault(key, Row(*key)), some)
        counted[key].count_by_requirement(some, some)
    if head.exit_code > 128:
        report.interrupted_by = head.exit_code - 128
    consistent = [*counted.values()] == report.rows
    if not consistent or (head.summary, head.exit_code) != (report.summary, report.exit_code):
        raise VecrunError(f"{place}: its results do not add up to its summary and exit code")
    return report


def is_of_a_shard(file: Path) -> bool:
    """Only the members before the results are read, because the results can be very many."""
    with file.open("rb") as stream:
        head = itertools.takewhile(lambda line: not line.startswith(b'  "results": ['), stream)
        return re.search(rb'"shard":\s*\{\s*"index"', b"".join(head)) is not None


JSON = ReportFormat(json_kind("JSON report", SCHEMA), _render)
