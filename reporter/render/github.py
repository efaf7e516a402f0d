"""GitHub Actions: annotations and the step summary, within what that service will show."""

import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import structs

from ...base.errors import counted
from ...base.text import cut, for_log
from ..grouping import Group, group_results, pooled
from ..report import Report
from ..results import NOT_RUN, Result
from .excerpts import BRIEF, FULL, LEAST
from .explanation import details_of, why_not_run
from .markdown import blocks
from .outcome import NOT_STRICT, error_lines, errors_for_ci, has_several, stale_groups
from .view import View, rerun_of

_MOST_OF_A_LEVEL = 10
_MOST_CAUSES = 7
_LONGEST_MESSAGE = 4000
"""The limit is in bytes, after escaping. GitHub cuts a message at 4,096 characters."""
_LARGEST_SUMMARY = 1024 * 1024
"""GitHub drops a larger step summary altogether."""
_CUT_SHORT = b"Some is left out, to keep within GitHub's limit; `--html` reports it all.\n\n"


def annotations(report: Report, view: View) -> str:
    """Errors for what fails the run, warnings for doubts and stale gaps, notices for known gaps."""
    asked = (result for result in report.results if result.cause != NOT_RUN)
    groups, not_run = group_results(asked, _MOST_OF_A_LEVEL), report.not_run.total()
    errors = list(itertools.islice(_errors(groups, report, view), _MOST_OF_A_LEVEL))
    warnings = (
        _command("warning", f"Stale gap {heading}", [*map(cut, entries[:10])])
        for heading, entries in stale_groups(report)
    )
    doubts = (_command("warning", "Doubt", [str(doubt)]) for doubt in report.doubts)
    notices = _gaps(groups, report, view)
    if (unshown := len(report.errors) + report.summary.fail - not_run - len(errors)) > 0:
        rest = f"{unshown} more failures or errors are in the log and the step summary"
        notices = itertools.chain([_command("notice", "vecrun", [rest])], notices)
    if report.part:
        lines = [f"This run holds {report.part.text}."]
        notices = itertools.chain([_command("notice", "A part of the whole", lines)], notices)
    if not report.strict:
        notices = itertools.chain([_command("notice", "vecrun", [NOT_STRICT])], notices)
    levels = (errors, itertools.chain(_not_run(report), doubts, warnings), notices)
    return "".join(line for level in levels for line in itertools.islice(level, _MOST_OF_A_LEVEL))


def _not_run(report: Report) -> Iterator[str]:
    results = (r for r in report.results if r.cause == NOT_RUN) if report.not_run else ()
    for group in group_results(results, 1):
        title = f"{counted(group.count, 'vector')} not run under {group.implementation}"
        yield _command("warning", title, [why_not_run(group.examples[0])])


def _errors(groups: list[Group], report: Report, view: View) -> Iterator[str]:
    for error in errors_for_ci(report):
        yield _command("error", "vecrun", error_lines(error, 12))
    # Each cause gets one annotation before any gets a second.
    failed = [
        [(group, result) for result in group.examples]
        for group in pooled(groups, _MOST_CAUSES)
        if group.status == "fail"
    ]
    for group, result in filter(None, itertools.chain(*itertools.zip_longest(*failed))):
        name = _name(result, report)
        yield _command("error", name, _message(group, result, report, view), _place(result, view))


def _message(group: Group, result: Result, report: Report, view: View) -> list[str]:
    """The explanation, with as much of each value as an annotation has room for."""
    alike = "of this kind" if group.is_pool else "with this cause"
    start = [_name(result, report) + f" (one of {group.count} {alike})" * (group.count > 1)]
    rerun = [f"rerun: {rerun_of([result], report, view)}"] if view.rerun else []
    attempts = ([*start, *details_of(result, room), *rerun] for room in (FULL, BRIEF))
    fitting = (lines for lines in attempts if _size(map(_escaped, lines)) <= _LONGEST_MESSAGE)
    return next(fitting, None) or [*start, *details_of(result, LEAST), *rerun]


def _size(escaped: Iterable[str]) -> int:
    return len("%0A".join(escaped).encode())


def _gaps(groups: list[Group], report: Report, view: View) -> Iterator[str]:
    for group in (group for group in groups if group.status == "known_interop_gap"):
        first = group.examples[0]
        title = f"Known gap {group.title} ({counted(group.count, 'vector')})"
        lines = [first.reason or "", *(_name(result, report) for result in group.examples)]
        yield _command("notice", title, lines, _place(first, view))


def _name(result: Result, report: Report) -> str:
    return cut(result.id + f" under {result.implementation}" * has_several(report))


def _place(result: Result, view: View) -> dict[str, str]:
    """GitHub wants a path from the repository's root, and can mark no file outside it."""
    file = view.locate(result)
    name = file and view.path_in_repository(file)
    if not name or for_log(name) != name:
        return {}
    return {"file": name, "line": str(result.line or 1)}


def _command(level: str, title: str, lines: list[str], place: dict[str, str] | None = None) -> str:
    properties = (place or {}) | {"title": cut(title)}
    listed = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    # A long message loses lines from its end, but keeps the last: the hint or the rerun command.
    kept = [_escaped(cut(line, 1000)) for line in lines]
    while len(kept) > 1 and _size(kept) > _LONGEST_MESSAGE:
        del kept[-2 if len(kept) > 2 else -1]
    return f"::{level} {listed}::{'%0A'.join(kept)}\n"


def _escaped(text: str) -> str:
    return for_log(text).replace("%", "%25").replace("\n", "%0A")


def append_step_summary(report: Report, view: View) -> str:
    """Add the step summary. No flag asked for it, so a failure only gives a warning to print."""
    if not (file := os.environ.get("GITHUB_STEP_SUMMARY")):
        return ""
    try:
        with Path(file).open("ab") as summary:
            # Earlier commands of the same step share the file, and so the limit.
            used = os.fstat(summary.fileno()).st_size
            parts = blocks(report, structs.replace(view, verbose=False))
            summary.write(_fitted(parts, _LARGEST_SUMMARY - used, bool(used)))
    except OSError as error:
        message = f"the step summary cannot be written to {file}: {error.strerror}"
        return _command("warning", "vecrun", [message])
    return ""


def _fitted(parts: Iterator[str], room: int, after_others: bool) -> bytes:
    """The summary, cut to half of `room`, so that a later run in this step still has some."""
    text = b"\n" * after_others + next(parts).encode()
    is_cut = False
    for part in map(str.encode, parts):
        if len(text) + len(part) <= room // 2:
            text += part
        else:
            is_cut = True  # A later block may be smaller, so one large block hides no other.
    text += _CUT_SHORT * is_cut
    return text if len(text) <= room else b""
