"""GitHub Actions: annotations and the step summary, within what that service will show."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import counted
from ...base.text import cut, for_log
from ..report import Report
from ..results import Result
from .grouping import NOT_RUN, Group, details_of, group_results
from .markdown import blocks
from .outcome import error_lines, has_several, stale_groups
from .rerun import rerun_of
from .view import View

_MOST_OF_A_LEVEL = 10
_LONGEST_MESSAGE = 4000
"""The limit is in bytes, after escaping. GitHub cuts a message at 4,096 characters."""
_LARGEST_SUMMARY = 1024 * 1024
"""GitHub drops a larger step summary altogether."""
_CUT_SHORT = b"The rest is left out, to keep within GitHub's limit; `--html` reports it all.\n\n"


def annotations(report: Report, view: View) -> str:
    """Errors for what fails the run, warnings for doubts and stale gaps, notices for known gaps."""
    groups = group_results(report.results, _MOST_OF_A_LEVEL)
    errors = list(itertools.islice(_errors(groups, report, view), _MOST_OF_A_LEVEL))
    warnings = (
        _command("warning", f"Stale gap {heading}", [*map(cut, entries[:10])])
        for heading, entries in stale_groups(report)
    )
    doubts = (_command("warning", "Doubt", [str(doubt)]) for doubt in report.doubts)
    notices = _gaps(groups, report, view)
    if (unshown := len(report.errors) + report.summary.fail - len(errors)) > 0:
        rest = f"{unshown} more failures or errors are in the log and the step summary"
        notices = itertools.chain([_command("notice", "vecrun", [rest])], notices)
    if report.part:
        lines = [f"This run holds {report.part.text}."]
        notices = itertools.chain([_command("notice", "A part of the whole", lines)], notices)
    levels = (errors, itertools.chain(doubts, warnings), notices)
    return "".join(line for level in levels for line in itertools.islice(level, _MOST_OF_A_LEVEL))


def _errors(groups: list[Group], report: Report, view: View) -> Iterator[str]:
    for error in report.run_errors:
        yield _command("error", "vecrun", error_lines(error, 12))
    # Each kind of failure is shown once before any is shown twice. "Not run" is shown only once.
    failed = [g.examples[: 1 if g.title == NOT_RUN else None] for g in groups if g.status == "fail"]
    for result in itertools.chain.from_iterable(itertools.zip_longest(*failed)):
        if result:
            rerun = [f"rerun: {rerun_of([result], report, view)}"] if view.rerun else []
            name = _name(result, report)
            yield _command("error", name, [name, *details_of(result), *rerun], _place(result, view))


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
    while len(kept) > 1 and len("%0A".join(kept).encode()) > _LONGEST_MESSAGE:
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
            summary.write(_fitted(blocks(report, view), _LARGEST_SUMMARY - used, bool(used)))
    except OSError as error:
        message = f"the step summary cannot be written to {file}: {error.strerror}"
        return _command("warning", "vecrun", [message])
    return ""


def _fitted(parts: Iterator[str], room: int, after_others: bool) -> bytes:
    """The summary, cut to half of `room`, so that a later run in this step still has some."""
    text = b"\n" * after_others + next(parts).encode()
    for part in map(str.encode, parts):
        if len(text) + len(part) > room // 2:
            text += _CUT_SHORT
            break
        text += part
    return text if len(text) <= room else b""
