"""The JSON report. It has one result on each line, and `merge` reads it back."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET, Struct, UnsetType, field, structs

from ...base import jsontext
from ...base.errors import Doubt, RunError, VecrunError
from ...base.file_kinds import json_kind
from ...base.shapes import convert
from ...base.snapshot import Snapshot
from ...base.values import is_object
from ...vectors.model import Expected
from ..gaps.book import GapBook, StaleGap
from ..gaps.file import Gap
from ..ledger import RuntimeContext
from ..part import Part, Share
from ..report import Report, conclude
from ..results import WIDEST, Counts, Result, Row
from ..selection import Selection
from .view import ReportFormat, View

SCHEMA = "vecrun.report/1"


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
    doubts: list[str] = field(default_factory=list[str])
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
_COPIED.remove("errors")  # The JSON holds errors and doubts as texts.
_COPIED.remove("doubts")
_COPIED.remove("platform")  # The JSON leaves it out where there is none.


def _render(report: Report, view: View) -> Iterator[bytes]:
    copied = {name: getattr(report, name) for name in _COPIED}
    head = _Head(
        SCHEMA,
        report.exit_code,
        report.errors,
        summary=report.summary,
        doubts=[*map(str, report.doubts)],
        part=report.part or UNSET,
        platform=report.platform or UNSET,
        **copied,
    )
    yield jsontext.pretty(head).rstrip()[:-1].rstrip().encode() + b',\n  "results": ['
    separator = b"\n    "
    for lines in report.results.json_lines():
        yield separator + lines[:-1].replace(b"\n", b",\n    ")
        separator = b",\n    "
    yield b"\n  ]\n}\n"


def read_report_file(path: Path) -> Report:
    WIDEST.make_room()
    snapshot = Snapshot(path, WIDEST)
    try:
        document = jsontext.loads(snapshot.utf8(), WIDEST)
    except VecrunError as error:
        raise error.at(snapshot.label) from None
    return _read_report(document, snapshot.label)


def _read_report(document: Any, place: str) -> Report:
    if not is_object(document) or document.get("schema") != SCHEMA:
        raise VecrunError(f"{place}: not a JSON report of vecrun's ({SCHEMA})")
    head = convert(document, _Head, place, "member")
    results = convert(document.get("results"), list[Result], f"{place}: results", "member")
    convert(document["results"], list[_Shapes], f"{place}: results", "member")
    report = Report(**{name: getattr(head, name) for name in _COPIED})
    report.run_errors = [RunError(text) for text in head.errors]
    report.platform = head.platform or None
    report.doubts = [Doubt(text) for text in head.doubts]
    report.shares = _shares(head, is_first_release="doubts" not in document)
    counted = {
        (row.suite, row.implementation): Row(row.suite, row.implementation) for row in head.rows
    }
    versions = head.runtime_context.verifier_versions
    names = {result.implementation for result in results}
    books = {n: GapBook(head.gaps, n, versions.get(n), report.platform) for n in names}
    for key, some in itertools.groupby(results, lambda r: (r.suite, r.implementation)):
        book = books[key[1]]
        for result in (some := list(some)):
            result.remark = book.why_not_excused(result) if result.status == "fail" else None
        report.enter(counted.setdefault(key, Row(*key)), some)
    # The JSON has errors as texts. Those that a conclusion gives are known by their text again.
    concluded = {str(e): e for e in conclude(structs.replace(report, run_errors=[])).run_errors}
    report.run_errors = [concluded.get(str(error), error) for error in report.run_errors]
    if head.exit_code > 128:
        report.interrupted_by = head.exit_code - 128
    consistent = [row.counts for row in counted.values()] == [row.counts for row in report.rows]
    if not consistent or (head.summary, head.exit_code) != (report.summary, report.exit_code):
        raise VecrunError(f"{place}: its results do not add up to its summary and exit code")
    return report


def _shares(head: _Head, is_first_release: bool) -> dict[str, Share]:
    """The first release did not count the vectors that a filter left out."""
    if head.part is not UNSET:
        return head.part.suites
    selection = head.selection
    is_unknown = is_first_release and (selection.only or selection.tags or selection.suites)
    return {r.suite: Share(r.counts.total, None if is_unknown else r.selected) for r in head.rows}


def is_of_a_shard(file: Path) -> bool:
    """Only the members before the results are read, because the results can be very many."""
    with file.open("rb") as stream:
        head = itertools.takewhile(lambda line: not line.startswith(b'  "results": ['), stream)
        return re.search(rb'"shard":\s*\{\s*"index"', b"".join(head)) is not None


JSON = ReportFormat(json_kind("JSON report", SCHEMA), _render)
