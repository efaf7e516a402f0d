"""JUnit XML. Gaps, skips and what was not run are `skipped`. A general error is an `error`."""

import contextlib
import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...base.errors import RunError, counted
from ...base.limits import MIB
from ...base.text import cut, markup, visible
from ...base.writing import FileKind, starts_with
from ...vectors.sources.pinned.source import describe_source
from ..grouping import cause_of
from ..report import Report, Timing
from ..results import NOT_RUN, Counts, Result, Row
from .excerpts import BRIEF, FULL
from .explanation import details_of, place_of, why_not_run
from .outcome import doubts_of, error_lines, errors_for_ci, stale_groups
from .view import ReportFormat, View, rerun_of

_NO_TIME = "0.000"
_MOST_CAUSES_LISTED, _MOST_CAUSES_COUNTED = 10, 5000
_LEFT_OUT = "(shortened, for the file's size)"
_FULLY_EXPLAINED, _EXPLAINED = 4 * MIB, 8 * MIB
"""Services refuse a large file. So past the first of these sizes an explanation is short, and past
the second a result keeps only its cause, unless it is the first with that cause."""


def _render(report: Report, view: View) -> Iterator[bytes]:
    yield b'<?xml version="1.0" encoding="UTF-8"?>\n'
    errors, not_run = errors_for_ci(report), report.not_run.total()
    totals = _totals(
        report.summary, len(errors), itertools.chain(*report.timings.values()), not_run
    )
    yield f'<testsuites name="vecrun" {totals}>\n'.encode()
    # The run's errors come first, because some services read only a limited number of cases.
    if errors or report.stale_gaps or report.doubts:
        yield "".join(_run_suite(errors, report)).encode()
    results, cases = iter(report.results), _Cases(report, view)
    of_run = {"exit_code": str(report.exit_code), "part": report.part and report.part.text}
    of_run["strict"] = None if report.strict else "false"
    for row in report.rows:
        timings = report.timings.get((row.suite, row.implementation), [])
        yield _suite_head(row, report, timings, of_run).encode()
        of_row = zip(itertools.islice(results, row.counts.total), _times(timings), strict=False)
        while chunk := list(itertools.islice(of_row, 1024)):
            yield "".join(cases.element(result, time) for result, time in chunk).encode()
        yield f"{cases.end_suite()}  </testsuite>\n".encode()
    yield b"</testsuites>\n"


def _times(timings: list[Timing]) -> Iterator[str]:
    """For each vector, an equal share of its batch's time. Where none was measured, it is 0."""
    for vectors, skipped, seconds in timings:
        yield from itertools.repeat(f"{seconds / max(vectors - skipped, 1):.3f}", vectors)
    yield from itertools.repeat(_NO_TIME)


def _totals(
    counts: Counts, errors: int = 0, timings: Iterable[Timing] = (), not_run: int = 0
) -> str:
    skipped = counts.skip + counts.known_interop_gap + not_run
    return (
        f'tests="{counts.total + errors}" failures="{counts.fail - not_run}" '
        f'errors="{errors}" skipped="{skipped}" time="{sum(t.seconds for t in timings):.3f}"'
    )


def _attribute(text: str) -> str:
    return '"' + markup(text).replace("\n", "&#10;").replace("\t", "&#9;") + '"'


def _outcome(tag: str, kind: str, message: str, lines: list[str]) -> str:
    """The end of a case. GitLab shows only the element's text, and others only its message."""
    attributes = f"type={_attribute(kind)} message={_attribute(message)}"
    text = markup("\n".join(lines))
    return f">\n      <{tag} {attributes}>{text}</{tag}>\n    </testcase>\n"


def _run_suite(errors: list[RunError], report: Report) -> Iterator[str]:
    yield f'  <testsuite name="vecrun" {_totals(Counts(), len(errors))}>\n'
    for number, error in enumerate(errors, 1):
        lines = error_lines(error, 40)
        yield f'    <testcase classname="vecrun" name="general error {number}" time="{_NO_TIME}"'
        yield _outcome("error", "run", cut(lines[0], 1000), lines)
    if report.stale_gaps or report.doubts:
        text = "".join(f"warning: {doubt}\n" for doubt in doubts_of(report))
        text += "\n".join(
            f"stale gap {heading}\n" + "\n".join(f"  {cut(entry)}" for entry in entries)
            for heading, entries in stale_groups(report)
        )
        yield f"    <system-out>{markup(text)}</system-out>\n"
    yield "  </testsuite>\n"


def _suite_head(
    row: Row, report: Report, timings: list[Timing], of_run: dict[str, str | None]
) -> str:
    context = report.runtime_context
    properties = of_run | {
        "source": describe_source(row.source) if row.source else None,
        "suite_version": cut(row.suite_version or ""),
        "suite_description": cut(row.suite_description or "", 1000),
        "version": context.version_of(row.implementation),
        "codes": "ignore" if context.ignores_codes(row.implementation) else None,
    }
    listed = "".join(
        f'      <property name="{name}" value={_attribute(value)}/>\n'
        for name, value in properties.items()
        if value
    )
    name = _attribute(f"{row.suite}.{row.implementation}")
    totals = _totals(row.counts, 0, timings, report.not_run[row.suite, row.implementation])
    return f"  <testsuite name={name} {totals}>\n    <properties>\n{listed}    </properties>\n"


def _name(vector: str) -> str:
    """A case's name. An escaped id gains a digest, as GitLab drops a case whose name repeats."""
    shown = vector if vector.isprintable() else visible(vector)
    if shown == vector:
        return vector
    return f"{shown} ({hashlib.sha256(vector.encode(errors='surrogatepass')).hexdigest()[:8]})"


class _Cases:
    def __init__(self, report: Report, view: View) -> None:
        self._report, self._view = report, view
        self._files: dict[tuple[str, str | None], str] = {}
        self._causes = Counter[str]()
        self._size = 0

    def end_suite(self) -> str:
        """The commonest causes of the failures since the last call, as an element."""
        commonest, self._causes = self._causes.most_common(_MOST_CAUSES_LISTED), Counter[str]()
        text = "".join(f"{counted(count, 'failure')}: {cause}\n" for cause, count in commonest)
        return f"    <system-out>{markup(text)}</system-out>\n" if text else ""

    def _explanation(self, result: Result, cause: str) -> list[str]:
        is_first = result.status == "fail" and cause not in self._causes
        if self._size > _EXPLAINED and not (is_first and len(self._causes) < _MOST_CAUSES_LISTED):
            return [cause, _LEFT_OUT]
        lines = details_of(result, FULL if self._size <= _FULLY_EXPLAINED else BRIEF)
        self._size += len(markup("\n".join(lines)).encode())
        return lines

    def _file_attribute(self, result: Result) -> str:
        """Without the files, as under `merge` in an empty folder, the report's own name is used."""
        if (key := (result.suite, result.file)) not in self._files:
            found = self._view.locate(result)
            name = self._view.path_in_repository(found) if found else result.file
            self._files[key] = f" file={_attribute(name)}" if name else ""
        return self._files[key]

    def element(self, result: Result, time: str) -> str:
        classname = _attribute(f"{result.suite}.{result.implementation}")
        head = f"    <testcase classname={classname} name={_attribute(_name(result.id))}"
        head += f' time="{_NO_TIME if result.status == "skip" else time}"'
        head += self._file_attribute(result)
        if result.status == "pass":
            return head + "/>\n"
        head += f' line="{result.line}"' if result.line else ""
        reason = cut(result.reason or "", 1000)
        if result.status == "skip":
            return head + _outcome("skipped", "skip", reason, [reason])
        if result.cause == NOT_RUN:
            return head + _outcome("skipped", "not_run", why := why_not_run(result), [why])
        cause = cut(cause_of(result), 400)
        lines = [*self._explanation(result, cause), cut(place_of(result))]
        if result.gap:
            message = f"known gap {cut(result.gap)}: {reason}"
            return head + _outcome("skipped", result.status, message, lines)
        if command := rerun_of([result], self._report, self._view):
            lines.append(f"rerun: {command}")
        if cause in self._causes or len(self._causes) < _MOST_CAUSES_COUNTED:
            self._causes[cause] += 1
        return head + _outcome("failure", cause, reason, lines)


def _is_junit(file: Path) -> bool:
    """Whether its root element is JUnit's, whichever tool wrote it."""
    from xml.etree import ElementTree

    with file.open("rb") as stream, contextlib.suppress(SyntaxError, ValueError, LookupError):
        for _, root in ElementTree.iterparse(stream, ["start"]):
            return root.tag in ("testsuites", "testsuite")
    return False


_is_own = starts_with(r'<\?xml .*\n<testsuites name="vecrun" ')
JUNIT = ReportFormat(FileKind("JUnit XML report", _is_own, b"&#91;", _is_junit), _render)
